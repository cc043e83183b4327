"""The Explain page's plots, as views of a step."""

from collections.abc import Callable
from functools import partial

from engine.analysis.analysis import Analysis
from engine.analysis.explain.penalty_path import has_penalty_path, penalty_path
from engine.base.problems import InputError
from engine.base.progress import Progress

from ...plots.catalogue import CHARTS
from ...plots.chart import Chart
from ...plots.explanations import penalty_chart
from ...plots.plot import Plot
from ...state.runner import Runner
from ...widgets.theme import Appearance
from ..player import Player
from .moving import Moving


def _penalties(analysis: Analysis, _progress: Progress) -> Chart:
    if not has_penalty_path(analysis.model):
        raise InputError("This view is for ridge or the lasso. Choose one of them.")
    return penalty_chart(analysis, penalty_path(analysis.model))


MAKERS: dict[str, Callable[[Analysis, Progress], Chart]] = {
    **{name: CHARTS[name].make for name in ("actual", "residuals", "qq", "learning")},
    "penalties": _penalties,
}


class ChartView(Moving, Plot):
    def __init__(self, player: Player, appearance: Appearance, name: str) -> None:
        super().__init__(appearance)
        self._player, self._make = player, MAKERS[name]
        self.refits = name == "learning"  # a hundred times
        self._analysis: Analysis | None = None
        self._runner = Runner(self)
        self.ready = self._runner.busy_changed
        self.setAccessibleName(name)

    @property
    def busy(self) -> bool:
        return self._runner.busy

    def refresh(self) -> None:
        if (analysis := self._player.document.analysis) and analysis is not self._analysis:
            self._analysis = analysis
            self._runner.submit(partial(self._make, analysis), self.show_chart, lambda error: self.explain(str(error)))
