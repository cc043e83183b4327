"""The plots that can be drawn from an analysis alone, by name."""

from collections.abc import Callable

from msgspec import Struct

from engine.analysis.analysis import Analysis
from engine.base.progress import Progress
from engine.sections.parts import PlotName

from .chart import Chart
from .error_chart import Errors, learning_chart, scored_learning_curve
from .fit_chart import whole_fit_chart
from .fit_figure import FitFigure
from .row_charts import actual_chart, quantiles_chart, residuals_chart


class Entry(Struct, frozen=True):
    title: str  # the same as on its page, so that the plot on show takes its place
    make: Callable[[Analysis, Progress], Chart]
    applies: Callable[[Analysis], bool] = lambda _: True
    figure: Callable[[Analysis], FitFigure] | None = None  # where a figure can show more than the chart

    def exported(self, analysis: Analysis, progress: Progress) -> Chart | FitFigure:
        return self.figure(analysis) if self.figure else self.make(analysis, progress)


def _learning(analysis: Analysis, progress: Progress) -> Chart:
    return learning_chart(analysis, scored_learning_curve(analysis, progress))


CHARTS: dict[PlotName, Entry] = {
    "fit": Entry("Fit", lambda analysis, _: whole_fit_chart(analysis), figure=FitFigure),
    "error": Entry("Error", lambda analysis, _: Errors(analysis).chart()),
    "residuals": Entry("Residuals against fitted", residuals_chart),
    "qq": Entry("Normal Q-Q", quantiles_chart),
    "actual": Entry("Predicted against actual", actual_chart),
    "learning": Entry("Learning curve", _learning),
}
