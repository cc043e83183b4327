"""What the user seeks: the settings of the inputs that give the highest y, the lowest, or a given value."""

from collections.abc import Collection
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Aim = Literal["max", "min"] | float


class Seek(Struct, frozen=True):
    aim: Aim | None = None
    held: tuple[tuple[str, str], ...] = ()  # columns with their values, as text, which outlives a new order of levels
    axes: tuple[str, ...] = ()  # of the contour map, across and up; without them it takes the leading inputs

    def renamed(self, old: str, new: str) -> "Seek":
        held = tuple((new if name == old else name, text) for name, text in self.held)
        return replace(self, held=held, axes=tuple(new if name == old else name for name in self.axes))

    def among(self, names: Collection[str]) -> "Seek":
        held = tuple((name, text) for name, text in self.held if name in names)
        return replace(self, held=held, axes=self.axes if all(name in names for name in self.axes) else ())


NOT_SOUGHT = Seek()
