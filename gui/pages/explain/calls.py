"""Hits and misses, with a slider for the threshold."""

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSlider, QVBoxLayout

from engine.base.settings import declared
from engine.project.project import Project
from engine.sections.calls import Calls

from ...state.document import Document
from ...widgets.controls import described, quietly
from ...widgets.layouts import filling, row
from ...widgets.theme import GAP, Appearance
from .section_view import SectionView


class CallsView(SectionView):
    live = True

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance, Calls())
        setting = declared(Project)["threshold"]
        self.slider = described(QSlider(Qt.Orientation.Horizontal), setting.label, setting.help)
        self.slider.setRange(1, 99)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderReleased.connect(document.end_gesture)
        self.value = QLabel()
        self.value.setFixedWidth(self.fontMetrics().horizontalAdvance("100%0"))
        line = row(setting.label, self.value, filling(self.slider))
        line.setContentsMargins(0, 0, 0, GAP)
        line.setFixedHeight(self.slider.sizeHint().height() + 2 * GAP)
        layout = self.layout()
        assert isinstance(layout, QVBoxLayout)
        layout.insertWidget(0, line)
        document.project_changed.connect(self._show_threshold)
        self._show_threshold()

    def _slid(self, percent: int) -> None:
        project = replace(self.document.project, threshold=percent / 100)
        self.document.edit(project, "threshold", "threshold" if self.slider.isSliderDown() else None)

    def _show_threshold(self) -> None:
        with quietly(self.slider):
            self.slider.setValue(round(100 * self.document.project.threshold))
        self.value.setText(f"{self.slider.value()}%")
