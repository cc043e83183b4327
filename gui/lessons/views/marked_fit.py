"""The workbench's fit plot, with an experiment's marks on it."""

from collections.abc import Callable, Sequence

from engine.lessons.experiments import NewRow
from engine.lessons.facts import Moment
from engine.lessons.lesson import FIT_OVERLAYS, Step

from ...plots.fit_plot import FitPlot
from ...plots.frame import Layer
from ...plots.legend import Key
from ...theme import Appearance
from ..player import Player

Marks = tuple[list[Layer], list[Key]]


class MarkedFit(FitPlot):
    _marks: Marks = ([], [])
    _plain: tuple[Sequence[Layer], Sequence[Key], str] = ((), (), "")

    def __init__(self, player: Player, appearance: Appearance, mark: Callable[[Moment], Marks]) -> None:
        super().__init__(player.document, appearance)
        self.player, self._mark = player, mark

    def enter(self, step: Step) -> None:
        self._marks = [], []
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
        super().draw([*layers[:1], *self._marks[0], *layers[1:]], [*keys, *self._marks[1]], message)
