"""Recording plots for export, without holding the window up."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from ...plots.plot import Plot

if TYPE_CHECKING:
    from .figure import Figure

Plots = Callable[[], Mapping[str, Plot]]
_TURN_MS = 10


class Gatherer(QObject):
    """Plots are drawn on the GUI thread, so it takes one a turn. A view behind another tab is worked out first."""

    def __init__(self, plots: Plots, parent: QObject) -> None:
        super().__init__(parent)
        self._plots = plots
        self._steps: Iterator[bool] = iter(())
        self._timer = QTimer(self, interval=_TURN_MS)
        self._timer.timeout.connect(self._step)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def gather(self, titles: Sequence[str], light: bool, then: Callable[[list["Figure"]], None]) -> None:
        """A plot with nothing to show is left out."""
        self._steps = self._recording(titles, light, then)
        self._timer.start()

    def _step(self) -> None:
        if not next(self._steps, False):
            self._timer.stop()

    def _recording(self, titles: Sequence[str], light: bool, then: Callable[[list["Figure"]], None]) -> Iterator[bool]:
        from ...pages.explain.view import View
        from .figure import figure_of

        figures = []
        for title in titles:
            yield True
            if (plot := self._plots().get(title)) is None:
                continue
            if isinstance(view := plot.parentWidget(), View):
                view.refresh(even_if_hidden=True)
                while view.busy:
                    yield True
            if plot.layers:
                figures.append(figure_of(title, plot, light))
        self._timer.stop()
        then(figures)
