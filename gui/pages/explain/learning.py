"""The learning curve: error against the number of rows fitted."""

from engine.analysis.analysis import Analysis
from engine.analysis.checks.resampling import LearningCurve

from ...plots.error_chart import learning_chart, scored_learning_curve
from .view import PlotView, Work


class LearningView(PlotView[LearningCurve]):
    reading = "While a gap remains, more rows would help. Once the curves meet, only a better model will."

    def work(self, analysis: Analysis) -> Work[LearningCurve]:
        return lambda progress: [scored_learning_curve(analysis, progress)]

    def present(self, result: LearningCurve, analysis: Analysis) -> None:
        self.plot.show_chart(learning_chart(analysis, result))
