"""A plot of an experiment's result. A function describes it, and this draws it."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtGui import QMouseEvent

from engine.teaching.lessons.beats import ever_drawn
from engine.teaching.lessons.facts import Moment

from ...plots.axis import Scale
from ...plots.frame import Layer
from ...plots.legend import Key
from ...plots.plot import Plot, Span
from ...widgets.theme import Appearance
from ..player import Player
from .moving import Moving


class Picture(Struct, frozen=True):
    x_title: str | None  # None is no x axis
    x_span: Span
    y_title: str | None  # None is no y axis
    y_span: Span
    layers: Sequence[Layer]
    keys: Sequence[Key] = ()
    x_scale: Scale = "number"
    x_names: Sequence[str] = ()
    picks: str | None = None  # the control that a click along x sets
    drags: tuple[str, str] | None = None  # the controls that follow the mouse's x and y
    turns: str | None = None  # the angle that a drag across changes
    y_scale: Scale = "number"
    waits_for_tokens: bool = False


def _steadied(picture: Picture, last: Picture | None) -> Picture:
    """With the last range of y if it still serves, so that the axis does not tremble through a drag."""
    if last is None:
        return picture
    slack = 0.04 * (last.y_span[1] - last.y_span[0])
    near = all(abs(new - old) <= slack for new, old in zip(picture.y_span, last.y_span, strict=True))
    return replace(picture, y_span=last.y_span) if near else picture


class PicturePlot(Moving, Plot):
    def __init__(self, player: Player, appearance: Appearance, describe: Callable[[Moment], Picture]) -> None:
        super().__init__(appearance)
        self._player, self._describe = player, describe
        self._moment: Moment | None = None
        self.picture: Picture | None = None
        self._last_x = 0.0

    def refresh(self) -> None:
        moment = self._player.moment
        if moment is None:
            self.picture = None
            self.explain(self._player.problem)
        elif moment is not self._moment:
            self.picture = picture = _steadied(self._describe(moment), self.picture)
            self.x_axis.describe(picture.x_title or "", picture.x_scale, picture.x_names)
            self.y_axis.describe(picture.y_title or "", picture.y_scale)
            self.x_axis.visible, self.y_axis.visible = picture.x_title is not None, picture.y_title is not None
            ever, self.waits_for_tokens = ever_drawn(self._player.written), picture.waits_for_tokens
            self.room = self._describe(replace(moment, drawn=ever)).keys if ever != moment.drawn else ()
            self.set_range(picture.x_span, picture.y_span)
            self.draw(picture.layers, picture.keys)
            self.setAccessibleName(" against ".join(filter(None, [picture.y_title, picture.x_title])))
        self._moment = moment

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_x = event.position().x()
        self.mouseMoveEvent(event)
        name = self.picture and self.picture.picks
        if name and (dial := self._player.dial(name)):
            position = round(self.frame.data(self.pixel_at(event.position()))[0])
            self._player.remote.nudge(name, min(max(position, 0), len(dial.stops) - 1) - dial.position)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        picture, player = self.picture, self._player
        if picture is None or not event.buttons():
            return
        for name, value in zip(picture.drags or (), self.frame.data(self.pixel_at(event.position())), strict=False):
            if dial := player.dial(name):
                player.turn(name, min(max(value, dial.stops[0]), dial.stops[-1]), "drag")
        if picture.turns and (dial := player.dial(picture.turns)):
            degrees, self._last_x = 360 * (event.position().x() - self._last_x) / self.width(), event.position().x()
            player.turn(picture.turns, (dial.value + degrees + 180) % 360 - 180, "drag")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._player.end_gesture()
