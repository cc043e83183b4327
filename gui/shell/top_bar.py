"""The bar over every page: what is being predicted, work in progress, undo, Present and Export."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from ..state.document import Document
from ..state.runner import Runner
from ..widgets.controls import Line, Text, button, menu_button, tool_button
from ..widgets.progress import ProgressStrip
from ..widgets.theme import GAP, PAD, TIGHT, sized
from .menus import Menus

_REPORT_MS = 12_000


class TopBar(QFrame):
    def __init__(
        self, document: Document, tabs: QWidget, menus: Menus, present: QAction, file_runner: Runner, simulator: Runner
    ) -> None:
        super().__init__()
        self._document = document
        self.title, self.status = Line(), Text(muted=True)
        self.title.setFont(sized("heading"))
        self.status.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._fading = QTimer(self, singleShot=True, interval=_REPORT_MS)
        self._fading.timeout.connect(self.status.clear)
        self.fitting = ProgressStrip(document.runner, "Fitting", document.cancel)
        self.filing = ProgressStrip(file_runner, "Reading or writing")
        simulating = ProgressStrip(simulator, "Simulating")
        self.undo_button = tool_button(menus.undo, "undo")
        self.redo_button = tool_button(menus.redo, "redo")
        tip = "Fill the screen with this fit, in larger text and lines. (F5)"
        self.present_button = button("Present", tip, present.trigger, "present")
        tip = "A report, a figure, tables or a script, to hand over."
        self.export_button = menu_button("Export", tip, menus.export, "export")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(PAD, TIGHT, GAP, TIGHT)
        layout.setSpacing(GAP)
        layout.addWidget(self.title)
        layout.addWidget(tabs)
        layout.addWidget(self.status, 100)
        layout.addStretch(1)
        for widget in (self.fitting, self.filing, simulating, self.undo_button, self.redo_button):
            layout.addWidget(widget)
        layout.addWidget(self.present_button)
        layout.addWidget(self.export_button)
        self.setFixedHeight(2 * self.fontMetrics().height() + 3 * TIGHT)
        for signal in (document.analysed, document.previewed):
            signal.connect(self.fitting.restart)
        document.paced.connect(self._retitle)
        self._retitle()

    def report(self, text: str) -> None:
        self.status.say(text)
        self._fading.start()

    def _retitle(self) -> None:
        project = self._document.project
        self.title.setText(project.source.name if project.other_tabs else f"{project.source.name}  ▸  {project.target}")
