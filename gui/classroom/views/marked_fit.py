"""The workbench's fit plot, with an experiment's marks on it."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from engine.teaching.lessons.beats import ever_drawn
from engine.teaching.lessons.experiments import experiments_of
from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.lesson import DETAILS, FIT_OVERLAYS, Step
from engine.teaching.lessons.setups import NewRow

from ...plots.fit_curves import curve_keys
from ...plots.fit_plot import FitPlot
from ...plots.frame import Layer
from ...plots.legend import Key
from ...plots.plot import Span, padded
from ...widgets.theme import Appearance
from ..player import Player
from .folds import error_name, row_name
from .moving import Moving, taught
from .tokens import Tokens

_MOST_TOKENS, _SAMPLE_LETTERS = 2_000, 4
Marks = tuple[list[Layer], list[Key]]


class MarkedFit(Moving, FitPlot):
    # FitPlot draws while it is being made, so these cannot wait for `__init__`.
    _with_origin = _entered = False
    _drawn = frozenset(DETAILS)
    _zoom: tuple[float, float, float, float] | None = None
    _marks: Marks = ([], [])
    _plain: tuple[Sequence[Layer], Sequence[Key], str] = ((), (), "")

    def __init__(self, player: Player, appearance: Appearance, mark: Callable[[Moment], Marks]) -> None:
        super().__init__(player.document, appearance)
        self.player, self._mark = player, mark
        self.box.setMouseEnabled(player.borrowed, player.borrowed)  # in a talk, a slip must not lose the points

    def enter(self, step: Step) -> None:
        self._marks, self._with_origin = ([], []), "origin" in step.show
        self._zoom, self.room, self._entered = step.zoom, (), True
        self.editor.always, self.editor.locked = not self.player.borrowed, self.player.fixed
        self.editor.previews = not experiments_of(step.views)
        self.follow(step)
        self.reset_view()

    def follow(self, step: Step) -> None:
        """Within a step, the view stays as it is."""
        self._drawn = step.drawn
        self.show_overlays(**{name: name in step.show for name in FIT_OVERLAYS})

    def tokens(self) -> list[Tokens]:
        """Rows set off from their points, and a fold's error from the middle of its rows."""
        groups = [group for group in self.groups if len(group.rows) <= _MOST_TOKENS]
        found = [Tokens(list(map(row_name, own.rows.tolist())), own.points.x, own.points.y) for own in groups]
        if self.analysis and self.analysis.fold:
            name = error_name(self.analysis.fold.index, self.analysis.complexity)
            for held in (own.points for own in groups if own.role == "validation"):
                found.append(Tokens([name], np.mean(held.x, keepdims=True), np.mean(held.y, keepdims=True)))
        return found

    def refresh(self) -> None:
        moment = self.player.moment
        if moment and isinstance(moment.result, NewRow):
            self.document.set_probe(moment.result.inputs)
        marks = self._mark(moment) if moment else ([], [])
        if marks != self._marks or (moment and not self.room and self.player.written.beats):
            self._marks = marks
            self.draw(*self._plain)

    def _keep_room(self) -> None:
        moment, step = self.player.moment, self.player.written
        if moment is None or self.analysis is None or self.analysis is not moment.analysis:
            return
        if not (self.isVisible() and (step.beats or step.ask)):  # a hidden view may be of another experiment
            return
        ever = ever_drawn(step)
        overlays = replace(self.overlays, **{name: name in ever for name in FIT_OVERLAYS})
        keys = [*self.cloud.keys, *curve_keys(self.analysis, self.cloud, overlays)]
        if "test" in ever and not self.analysis.assessment:
            keys.append(Key("Test", "test"))
        kept = taught(replace(self.chart, keys=keys), ever).keys
        room = [*map(self._renamed, kept), *self._mark(replace(moment, drawn=ever))[1]]
        self.room = max(self.room, room, key=lambda keys: sum(len(key.text) + _SAMPLE_LETTERS for key in keys))

    def draw(self, layers: Sequence[Layer], keys: Sequence[Key] = (), message: str = "") -> None:
        self._plain = layers, keys, message
        if self._entered:
            self._keep_room()
        chart = taught(replace(self.chart, layers=layers, keys=keys), self._drawn)
        super().draw([*chart.layers, *self._marks[0]], [*map(self._renamed, chart.keys), *self._marks[1]], message)

    def _renamed(self, key: Key) -> Key:
        """Until a lesson has taught roles, degrees and folds, its legend does not use them."""
        if key.role == "training" and key.look == "marker" and "roles" not in self._drawn:
            return replace(key, text="Points")
        if (
            (key.role, key.look) == ("validation", "line")
            and self.analysis
            and self.analysis.study.split.folds.count == 1
        ):
            return replace(key, text="The fit")
        if key.role == "model" and key.look == "line" and "model_name" not in self._drawn:
            return replace(key, text="The fit")
        return key

    def set_range(self, x: Span, y: Span) -> None:
        if self._zoom:
            x, y = self._zoom[:2], self._zoom[2:]
        elif self._with_origin and not (x[0] < 0 < x[1] and y[0] < 0 < y[1]):
            x, y = (padded(min(low, 0), max(high, 0), 0.1) for low, high in (x, y))
        super().set_range(x, y)
