"""The workbench's error plot, with only the curves that the step has come to."""

from msgspec.structs import replace

from engine.teaching.lessons.beats import ever_drawn
from engine.teaching.lessons.lesson import ERROR_CURVES

from ...plots.chart import Chart
from ...plots.error_chart import Errors
from ...plots.error_plot import ErrorPlot
from ...widgets.theme import Appearance
from ..player import Player
from .moving import Moving, taught


class StepErrors(Moving, ErrorPlot):
    """Its scale is that of every curve that the step will show, so a revealed one moves nothing."""

    _player: Player | None = None  # ErrorPlot draws while it is being made

    def __init__(self, player: Player, appearance: Appearance) -> None:
        super().__init__(player.document, appearance)
        self._player = player

    def redraw(self) -> None:
        player, analysis = self._player, self.document.analysis
        if player is None or analysis is None:
            super().redraw()
            return
        drawn, ever = player.step.drawn, ever_drawn(player.written)
        self.hidden_series = _hidden(drawn)
        errors, everything = Errors(analysis, self.hidden_series), Errors(analysis, _hidden(ever))
        self._scale = errors.scale = everything.scale = everything.scale.steadied(self._scale)
        chart = _plain(taught(errors.chart(), drawn))
        self.room = _plain(taught(everything.chart(), ever)).keys
        self.show_chart(chart)


def _hidden(drawn: frozenset[str]) -> set[str]:
    return {role for name, role in ERROR_CURVES.items() if name not in drawn}


def _plain(chart: Chart) -> Chart:
    """The shaded column follows the degree's slider, and needs no key."""
    return replace(chart, keys=[key for key in chart.keys if (key.role, key.look) != ("model", "band")])
