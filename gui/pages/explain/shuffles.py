"""How often each complexity wins when the folds are dealt again."""

from collections.abc import Hashable
from functools import partial

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.checks.resampling import SHUFFLES, Wins, wins_over_shuffles
from engine.base.wording import capitalised, counted

from ...plots.frame import Layer
from ...plots.layers import Box, Label
from ...plots.legend import Key
from .view import PlotView, Work

_BAR = 0.4
_MOST_LABELLED = 16  # with more candidates, the bars are narrower than their labels


class ShufflesView(PlotView[Wins]):
    reading = "One tall bar is a firm choice; several mean that luck decides."

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.study

    def work(self, analysis: Analysis) -> Work[Wins]:
        return partial(wins_over_shuffles, analysis.study, SHUFFLES)

    def present(self, result: Wins, analysis: Analysis) -> None:
        axis, shown = analysis.study.axis, analysis.complexity
        layers: list[Layer] = [Box(shown - 0.5, shown + 0.5, "model", 0.08)]
        for wins, offset, role in ((result.best, -_BAR, "validation"), (result.one_se, 0, "muted")):
            for complexity in np.flatnonzero(wins).tolist():
                left, count = complexity + offset, int(wins[complexity])
                layers.append(Box(left, left + _BAR, role, bottom=0, top=count))
                if len(axis) <= _MOST_LABELLED or count == wins.max():
                    layers.append(Label(left + _BAR / 2, count, str(count), lift=0.6))
        self.plot.x_axis.describe(axis.title, "steps", axis.ticks)
        self.plot.y_axis.describe("Shuffles won")
        self.plot.set_range((-0.5, len(axis) - 0.5), (0, 1.2 * SHUFFLES))
        self.plot.draw(
            layers,
            [
                Key("Best", "validation", "square"),
                Key("One-SE choice", "muted", "square"),
                Key("Shown", "model", "band"),
            ],
        )
        winner = int(result.best.argmax())
        tally = f"is best in {result.best[winner]} of {counted(result.shuffles, 'shuffle')}"
        self.hint.setText(f"{capitalised(axis.names[winner])} {tally}. " + self.reading * (result.shuffles == SHUFFLES))
