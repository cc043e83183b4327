"""The controls of a figure's style."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from engine.io.export.figures import DPI, FONT_POINTS, MM_PER_INCH, SIDE_MM, SIZES, FigureStyle

from ...plots.chart import Chart
from ...widgets.controls import Choice, Number, checkbox, described, quietly
from ...widgets.layouts import row

_UNITS = {1.0: "mm", MM_PER_INCH: "inches"}
_LONGEST_TEXT = 300


class FigureForm(QWidget):
    changed = Signal()

    def __init__(self, style: FigureStyle) -> None:
        super().__init__()
        self.figure_style, self._unit = style, 1.0
        tip = "Common widths in journals and slides, each with a font size to suit. Check your journal's own guide."
        self.preset = Choice("Size", tip, self._choose_preset, {name: name for name in [*SIZES, "Custom"]})
        self.width_box, self.height_box = (
            Number(name, f"The figure's {name.lower()} on the page.", SIDE_MM, partial(self._resize, field), 2)
            for name, field in (("Width", "width_mm"), ("Height", "height_mm"))
        )
        self.unit = Choice("Unit", "Measure the figure in millimetres or inches.", self._choose_unit, _UNITS)
        tip = "Dots per inch of a PNG, and of dense points in any format. Journals ask for 300 to 600."
        self.dpi = Number("Resolution", tip, DPI, lambda dpi: self._set("dpi", int(dpi)))
        self.dpi.setSuffix(" dpi")
        families = {"": "Default"} | {name: name for name in QFontDatabase.families()}
        self.family = Choice("Font", "The typeface of all the text.", partial(self._set, "font_family"), families)
        tip = "The size of the axes' titles on the page. Lines and markers grow with it."
        self.points = Number("Font size", tip, FONT_POINTS, partial(self._set, "font_points"), 1)
        self.points.setSuffix(" pt")
        self.title = self._text("Title", "A heading above the plot. Journals usually want none.", "title")
        self.x_label = self._text("X label", "The title of the horizontal axis.", "x_label")
        self.y_label = self._text("Y label", "The title of the vertical axis.", "y_label")
        self.layers = described(QListWidget(), "Layers", "Untick what the figure should leave out.")
        self.layers.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.layers.itemChanged.connect(self._choose_layers)
        self.legend = checkbox("Legend", "The key to colours and markers.", partial(self._set, "legend"))
        tip = "The line that says how to read the plot. Without it, say the same in your caption."
        self.note = checkbox("Note", tip, partial(self._set, "note"))
        self.dark = checkbox("Dark", "Light on a dark ground, for dark slides.", partial(self._set, "dark"))

        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.addRow("Size", self.preset)
        self.rows.addRow("", row(self.width_box, "×", self.height_box, self.unit, spacing=4))
        self.rows.addRow("Resolution", self.dpi)
        self.rows.addRow("Font", row(self.family, self.points, spacing=4))
        for widget in (self.title, self.x_label, self.y_label, self.layers):
            self.rows.addRow(widget.accessibleName(), widget)
        self.rows.addRow("", row(self.legend, self.note, self.dark, None))
        self._show_style()

    def offer(self, chart: Chart, layers: Sequence[str]) -> None:
        """Start on another plot, whose own labels and layers these are."""
        self.figure_style = replace(self.figure_style, title="", x_label=None, y_label=None, hidden=frozenset())
        for field, text in ((self.title, ""), (self.x_label, chart.x_axis.title), (self.y_label, chart.y_axis.title)):
            field.setText(text)
            field.setCursorPosition(0)
        self.note.setEnabled(bool(chart.note))
        self.legend.setEnabled(bool(chart.keys))
        with quietly(self.layers):
            self.layers.clear()
            for name in layers:
                QListWidgetItem(name, self.layers).setCheckState(Qt.CheckState.Checked)

    def _text(self, name: str, tip: str, field: str) -> QLineEdit:
        edit = described(QLineEdit(maxLength=_LONGEST_TEXT), name, tip)
        edit.textEdited.connect(partial(self._set, field))
        return edit

    def _set(self, field: str, value: Any) -> None:
        self._restyle(replace(self.figure_style, **{field: value}))

    def _resize(self, field: str, length: float) -> None:
        self._set(field, min(max(round(length * self._unit, 2), SIDE_MM[0]), SIDE_MM[1]))

    def _choose_preset(self, name: str) -> None:
        if name in SIZES:
            width, height, points = SIZES[name]
            self._restyle(replace(self.figure_style, width_mm=width, height_mm=height, font_points=points))

    def _choose_unit(self, millimetres: float) -> None:
        self._unit = millimetres
        self._show_style()

    def _choose_layers(self) -> None:
        items = map(self.layers.item, range(self.layers.count()))
        self._set("hidden", frozenset(item.text() for item in items if item.checkState() == Qt.CheckState.Unchecked))

    def _restyle(self, style: FigureStyle) -> None:
        self.figure_style = style
        self._show_style()
        self.changed.emit()

    def _show_style(self) -> None:
        style = self.figure_style
        size = style.width_mm, style.height_mm
        self.preset.show_value(next((name for name, own in SIZES.items() if own[:2] == size), "Custom"))
        for box, length in zip((self.width_box, self.height_box), size, strict=True):
            with quietly(box):
                box.setRange(SIDE_MM[0] / self._unit, SIDE_MM[1] / self._unit)
                box.setSingleStep(1 if self._unit == 1 else 0.1)
            box.show_value(length / self._unit)
        self.dpi.show_value(style.dpi)
        self.points.show_value(style.font_points)
        self.family.show_value(style.font_family)
        for tick, value in ((self.legend, style.legend), (self.note, style.note), (self.dark, style.dark)):
            tick.setChecked(value)
