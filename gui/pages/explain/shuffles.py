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
        is_auto, keys = analysis.project.rule == "auto", [Key("Shown", "model", "band")]
        bars = [(result.best, -_BAR, "validation", "Best"), (result.one_se, 0, "muted", "One-SE choice")]
        bars = [(result.auto, -_BAR / 2, "validation", "Chosen")] if is_auto else bars
        for wins, offset, role, name in bars:
            keys.insert(-1, Key(name, role, "square"))
            for complexity in np.flatnonzero(wins).tolist():
                left, count = complexity + offset, int(wins[complexity])
                layers.append(Box(left, left + _BAR, role, bottom=0, top=count))
                if len(axis) <= _MOST_LABELLED or count == wins.max():
                    layers.append(Label(left + _BAR / 2, count, str(count), lift=0.6))
        self.plot.x_axis.describe(axis.title, "steps", axis.ticks)
        self.plot.y_axis.describe("Shuffles won")
        self.plot.set_range((-0.5, len(axis) - 0.5), (0, 1.2 * SHUFFLES))
        self.plot.draw(layers, keys)
        winner = int(bars[0][0].argmax())
        tally = f"is {bars[0][3].lower()} in {bars[0][0][winner]} of {counted(result.shuffles, 'shuffle')}"
        self.hint.setText(f"{capitalised(axis.names[winner])} {tally}. " + self.reading * (result.shuffles == SHUFFLES))
