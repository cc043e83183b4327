"""Residuals against fitted values, the normal Q-Q plot, and predicted against actual."""

from collections.abc import Callable, Hashable

from engine.analysis.analysis import Analysis
from engine.base.progress import Progress

from ...plots.chart import Chart
from ...plots.row_charts import actual_chart, quantiles_chart, residuals_chart
from ...plots.row_plot import RowPlot
from ...state.document import Document
from ...widgets.theme import Appearance
from .view import PlotView, Work


class _ScatterView(PlotView[Chart]):
    live = True
    make: Callable[[Analysis, Progress], Chart]

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance, RowPlot(document, appearance))

    def work(self, analysis: Analysis) -> Work[Chart]:
        make = type(self).make
        return lambda progress: [make(analysis, progress)]

    def present(self, result: Chart, analysis: Analysis) -> None:
        self.plot.show_chart(result)


class ResidualsView(_ScatterView):
    reading = "Hope for a level, even band. A bend means a missing term; a funnel means uneven noise."
    make = staticmethod(residuals_chart)


class QuantilesView(_ScatterView):
    reading = "Points on the line mean normal noise, as the intervals assume. Bent ends mean skew or outliers."
    make = staticmethod(quantiles_chart)


class ActualView(_ScatterView):
    reading = "Nearer the diagonal is better. Held-out points much further off than training ones mean overfitting."
    make = staticmethod(actual_chart)

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.study, analysis.complexity, analysis.assessment is not None
