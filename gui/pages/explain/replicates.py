"""The mean at each value of x with its error bar, against the curve."""

from engine.analysis.analysis import Analysis
from engine.analysis.checks.replicates import Replicates, replicates_of
from engine.base.problems import InputError
from engine.sections.check_words import lack_of_fit_sentence

from ...plots.chart import Chart
from ...plots.fit_chart import whole_fit_chart
from ...plots.fit_curves import Overlays
from .view import PlotView, Work


class ReplicatesView(PlotView[tuple[Chart, Replicates]]):
    reading = "Each point is the mean of its replicates, and each bar one standard error of it."

    def subject(self, analysis: Analysis) -> tuple[object, ...]:
        return analysis.model_key, analysis.project.log_x, analysis.project.log_y, analysis.project.colour_by

    def work(self, analysis: Analysis) -> Work[tuple[Chart, Replicates]]:
        return lambda _: [_drawn(analysis)]

    def present(self, result: tuple[Chart, Replicates], analysis: Analysis) -> None:
        self.plot.show_chart(result[0])
        self.hint.setText(f"{lack_of_fit_sentence(result[1])} {self.reading}")


def _drawn(analysis: Analysis) -> tuple[Chart, Replicates]:
    if (found := replicates_of(analysis)) is None:
        raise InputError("These rows do not repeat a few values of x.")
    return whole_fit_chart(analysis, Overlays(fold_curves=False, means=True)), found
