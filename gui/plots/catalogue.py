"""The plots that can be drawn from an analysis alone, by name."""

from collections.abc import Callable

from engine.analysis.analysis import Analysis
from engine.io.export.figures import PlotName

from .chart import Chart
from .error_chart import Errors, learning_chart, scored_learning_curve
from .fit_chart import whole_fit_chart
from .row_charts import actual_chart, quantiles_chart, residuals_chart

CHARTS: dict[PlotName, Callable[[Analysis], Chart]] = {
    "fit": whole_fit_chart,
    "error": lambda analysis: Errors(analysis).chart(),
    "residuals": residuals_chart,
    "qq": quantiles_chart,
    "actual": actual_chart,
    "learning": lambda analysis: learning_chart(analysis, scored_learning_curve(analysis)),
}
