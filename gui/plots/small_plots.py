"""A small plot for each of many groups, a page at a time."""

import math
from collections.abc import Callable, Sequence

from msgspec.structs import replace
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from ..widgets.controls import Choice
from ..widgets.theme import TIGHT, Appearance
from .chart import Chart
from .plot import Plot

_LEAST_LINES = 10, 7.5  # a plot's width and height, in line heights
_MOST_PLOTS = 16


class SmallPlots(QWidget):
    """Its owner lays out `pages`, which shows itself when they do not all fit."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.plots: list[Plot] = []
        self.pages = Choice("Groups on show", "The groups are in order of size, the largest first.", self._turn_to)
        self.pages.setFixedWidth(9 * self.fontMetrics().height())
        self.pages.hide()
        self._appearance, self._first = appearance, 0
        self._makers: Sequence[Callable[[], Chart]] = ()
        self._holder = QWidget(self)  # in no layout, so that the plots do not set this widget's least size
        self._grid = QGridLayout(self._holder)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(TIGHT)

    def show_charts(self, makers: Sequence[Callable[[], Chart]]) -> None:
        """Only those on the page are made."""
        self._makers = makers
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._holder.resize(event.size())
        self._arrange()

    def showEvent(self, event: QShowEvent) -> None:
        self._arrange()

    def hideEvent(self, event: QHideEvent) -> None:
        self.pages.hide()

    def _turn_to(self, first: int) -> None:
        self._first = first
        self._arrange()

    def _arrange(self) -> None:
        count, line = len(self._makers), self.fontMetrics().height()
        across, down = (
            max(int(room / line / least), 1)
            for room, least in zip((self.width(), self.height()), _LEAST_LINES, strict=True)
        )
        size = max(min(across * down, count, _MOST_PLOTS), 1)
        columns = math.ceil(size / math.ceil(size / across))
        self._first = min(self._first, max(count - 1, 0)) // size * size
        self.pages.offer(
            {first: f"{first + 1} to {min(first + size, count)} of {count}" for first in range(0, count, size)}
        )
        self.pages.show_value(self._first)
        self.pages.setVisible(count > size and self.isVisible())
        while len(self.plots) < size:
            self.plots.append(plot := Plot(self._appearance, self._holder))
            plot.setMinimumHeight(0)
        shown = self._makers[self._first : self._first + size]
        for index, plot in enumerate(self.plots):
            self._grid.removeWidget(plot)
            plot.setVisible(index < len(shown))
            if index < len(shown):
                self._grid.addWidget(plot, *divmod(index, columns))
                chart = shown[index]()
                plot.setAccessibleName(chart.title)
                plot.show_chart(replace(chart, note=chart.title))
