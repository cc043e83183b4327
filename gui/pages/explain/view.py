"""What every view shares: it computes only while visible, and never leaves an old result on show."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.base.problems import InputError
from engine.base.progress import Progress

from ...plots.plot import Plot
from ...state.document import Document
from ...widgets.controls import Text, button
from ...widgets.task import Task
from ...widgets.theme import GAP, Appearance

T = TypeVar("T")
Work = Callable[[Progress], Iterable[T]]
# An outdated result stays this long, so that a quick new one replaces it without a flicker.
_GRACE_MS = 250


class View(QWidget, Generic[T]):
    """A body over a line that says how to read it. Subclasses give `work`, `present` and `explain`."""

    reading = ""
    hint_lines = 2
    live = False  # follow every step of a drag, not only a few a second

    def __init__(self, document: Document, body: QWidget) -> None:
        super().__init__()
        self.document = document
        self.hint = Text(self.reading, muted=True)
        self.task = Task("Working")
        self.again_button = button("Start again", "Work this view out after all.", self.start_again)
        self.footer = QHBoxLayout(foot := QWidget())
        self.footer.setContentsMargins(0, 0, 0, 0)
        foot.setFixedHeight(self.hint_lines * self.fontMetrics().lineSpacing() + GAP)  # so that no hint moves the body
        self.footer.addWidget(self.hint, 1)
        self.footer.addWidget(self.task)
        self.footer.addWidget(self.again_button)
        self.hint.show()  # even if it starts empty
        self.again_button.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(body, 1)
        layout.addWidget(foot)
        self._asked: Hashable = None
        self._shown: tuple[Hashable, T] | None = None
        self._grace = QTimer(self, singleShot=True, interval=_GRACE_MS)
        self._grace.timeout.connect(self._show_waiting)
        self.task.cancel_button.clicked.connect(self._cancelled)
        document.paced.connect(self.refresh)
        if self.live:
            document.analysed.connect(self.refresh)

    def subject(self, analysis: Analysis) -> Hashable:
        """What the result depends on."""
        return analysis.study, analysis.complexity

    def work(self, analysis: Analysis) -> Work[T]:
        """The job for the worker thread, which must not hold this widget."""
        raise NotImplementedError

    def present(self, result: T, analysis: Analysis) -> None:
        raise NotImplementedError

    def explain(self, reason: str) -> None:
        """Show this in place of a result."""
        raise NotImplementedError

    @property
    def busy(self) -> bool:
        return self.task.runner.busy

    def close(self) -> bool:
        self.task.runner.close()
        return super().close()

    def refresh(self, *, even_if_hidden: bool = False) -> None:
        analysis, problem = self.document.analysis, self.document.problem
        if problem or analysis is None:
            self._forget(f"There is no fitted model to show. {problem}" if problem else "Fitting…")
        elif (subject := self.subject(analysis)) == self._asked:
            if self._shown and self._shown[0] == subject:
                self.present(self._shown[1], analysis)
        elif not (self.isVisible() or even_if_hidden):
            self._forget("This view is worked out when its tab is shown.")
        else:
            self._asked = subject
            self.again_button.hide()
            if self._shown is None:
                self._show_waiting()
            elif not self._grace.isActive():
                self._grace.start()
            self.task.start(
                self.work(analysis), partial(self._received, subject, analysis), partial(self._refused, subject)
            )

    def start_again(self) -> None:
        self._asked = None
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.task.runner.busy and not event.spontaneous():
            self._forget("This view is worked out when its tab is shown.")

    def _received(self, subject: Hashable, analysis: Analysis, result: T) -> None:
        self._shown = subject, result
        latest = self.document.analysis
        if latest and self.subject(latest) == subject:
            analysis = latest
        if subject == self._asked:
            self._grace.stop()
        else:
            self._grace.start()
        self.present(result, analysis)

    def _refused(self, subject: Hashable, problem: InputError) -> None:
        if subject == self._asked:
            self._blank(str(problem))

    def _cancelled(self) -> None:
        self.again_button.show()
        if self._shown is None:
            self._blank("Cancelled.")

    def _show_waiting(self) -> None:
        self._blank("Working…")

    def _forget(self, reason: str) -> None:
        self.task.stop()
        self.again_button.hide()
        self._asked = None
        self._blank(reason)

    def _blank(self, reason: str) -> None:
        self._grace.stop()
        self._shown = None
        self.hint.setText(self.reading)
        self.explain(reason)


class PlotView(View[T]):
    def __init__(self, document: Document, appearance: Appearance, plot: Plot | None = None) -> None:
        self.plot = plot or Plot(appearance)
        super().__init__(document, self.plot)

    def explain(self, reason: str) -> None:
        for axis in (self.plot.x_axis, self.plot.y_axis):
            axis.describe("", "category")
        self.plot.explain(reason)
