"""The coefficient path of ridge or the lasso."""

from engine.analysis.analysis import Analysis
from engine.analysis.explain.penalty_path import PenaltyPath, penalty_path

from ...plots.explanations import penalty_chart
from .view import PlotView, Work


class PenaltiesView(PlotView[PenaltyPath]):
    reading = (
        "Each line is one term. To the right the penalty weakens, and the terms grow. "
        "The lasso holds a term at exactly zero until it earns its place; ridge only shrinks it."
    )

    def work(self, analysis: Analysis) -> Work[PenaltyPath]:
        return lambda _: [penalty_path(analysis.model)]

    def present(self, result: PenaltyPath, analysis: Analysis) -> None:
        self.plot.show_chart(penalty_chart(analysis, result))
