"""The workbench's fit plot, with an experiment's marks on it."""

from collections.abc import Callable, Sequence

from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.lesson import FIT_OVERLAYS, Step
from engine.teaching.lessons.setups import NewRow

from ...plots.fit_plot import FitPlot
from ...plots.frame import Layer
from ...plots.legend import Key
from ...plots.plot import Span, padded
from ...widgets.theme import Appearance
from ..player import Player

Marks = tuple[list[Layer], list[Key]]


class MarkedFit(FitPlot):
    # FitPlot draws while it is being made, so these cannot wait for `__init__`.
    _with_origin = False
    _zoom: tuple[float, float, float, float] | None = None
    _marks: Marks = ([], [])
    _plain: tuple[Sequence[Layer], Sequence[Key], str] = ((), (), "")

    def __init__(self, player: Player, appearance: Appearance, mark: Callable[[Moment], Marks]) -> None:
        super().__init__(player.document, appearance)
        self.player, self._mark = player, mark
        self.box.setMouseEnabled(player.borrowed, player.borrowed)  # in a talk, a slip must not lose the points

    def enter(self, step: Step) -> None:
        self._marks, self._with_origin = ([], []), "origin" in step.show
        self._zoom = step.zoom
        self.editor.always, self.editor.locked = not self.player.borrowed, self.player.fixed
        self.show_overlays(**{name: name in step.show for name in FIT_OVERLAYS})
        self.reset_view()

    def refresh(self) -> None:
        moment = self.player.moment
        if moment and isinstance(moment.result, NewRow):
            self.document.set_probe(moment.result.inputs)
        marks = self._mark(moment) if moment else ([], [])
        if marks != self._marks:
            self._marks = marks
            self.draw(*self._plain)

    def draw(self, layers: Sequence[Layer], keys: Sequence[Key] = (), message: str = "") -> None:
        self._plain = layers, keys, message
        super().draw([*layers, *self._marks[0]], [*keys, *self._marks[1]], message)

    def set_range(self, x: Span, y: Span) -> None:
        if self._zoom:
            x, y = self._zoom[:2], self._zoom[2:]
        elif self._with_origin and not (x[0] < 0 < x[1] and y[0] < 0 < y[1]):
            x, y = (padded(min(low, 0), max(high, 0), 0.1) for low, high in (x, y))
        super().set_range(x, y)
