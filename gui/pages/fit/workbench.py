"""The layout of the working page: inputs, plots and result."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QSplitter, QVBoxLayout, QWidget

from ...plots.fit_plot import FitPlot
from ...plots.split_strip import SplitStrip
from ...state.document import Document
from ...widgets.layouts import column
from ...widgets.theme import Appearance
from ..explain.tabs import ViewTabs
from .data import DataPanel
from .fit_bar import FitBar
from .model import ModelPanel
from .result import ResultPanel
from .validation import ValidationPanel

_LAYOUT_MS = 30
_SIDE_LINES = 19  # a side panel's least width, in line heights


class _Side(QScrollArea):
    """Scrolls up and down only."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setWidget(content)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._widen()

    def scroll_to(self, widget: QWidget) -> None:
        """Once it has been laid out."""
        QTimer.singleShot(_LAYOUT_MS, widget, lambda: self.ensureWidgetVisible(widget))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._widen()
        return super().eventFilter(watched, event)

    def _widen(self) -> None:
        content = self.widget()
        needed = content.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width() if content else 0
        self.setMinimumWidth(max(needed, _SIDE_LINES * self.fontMetrics().height()))


class Workbench(QSplitter):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(childrenCollapsible=False)
        self.data = DataPanel(document, appearance)
        self.model = ModelPanel(document, appearance)
        self.validation = ValidationPanel(document, appearance)
        self.fit_plot = FitPlot(document, appearance)
        self.fit_bar = FitBar(self.fit_plot)
        self.strip = SplitStrip(document, appearance)
        self.views = ViewTabs(document, appearance)
        self.result = ResultPanel(document, appearance)

        inputs = QWidget()
        layout = QVBoxLayout(inputs)
        layout.setContentsMargins(8, 8, 6, 8)
        layout.addWidget(self.data, 1)
        for panel in (self.model, self.validation):
            layout.addWidget(QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken))
            layout.addWidget(panel)
        self.plots = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.plots.addWidget(column(self.fit_bar, self.fit_plot, self.strip, spacing=0))
        self.plots.addWidget(self.views)
        self.plots.setStretchFactor(0, 3)
        self.plots.setStretchFactor(1, 2)
        self.plots.setSizes([400, 270])
        left = _Side(inputs)
        for section in (self.data, self.model, self.validation):
            section.problem_shown.connect(left.scroll_to)
        for widget in (left, self.plots, _Side(self.result)):
            self.addWidget(widget)
        self.setStretchFactor(1, 1)
        self.setSizes([300, 690, 290])

        self.result.pinned.connect(lambda: self.views.open_view("compare"))
        self.result.form.table_requested.connect(self.views.predict_file)

    @property
    def busy(self) -> bool:
        parts = self.data.generator.runner, self.data.table.runner, self.views, self.result.form
        return any(part.busy for part in parts)

    def shut_down(self) -> None:
        self.data.generator.runner.close()
        self.data.table.runner.close()
        self.views.shut_down()
        self.result.form.shut_down()
