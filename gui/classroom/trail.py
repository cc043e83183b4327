"""The places that a lesson's undo goes back to."""

from collections import deque
from collections.abc import Hashable

from msgspec import Struct

from engine.project.project import Project
from engine.teaching.lessons.controls import Scene
from engine.teaching.lessons.data import Data

_UNDO_STEPS = 200


class Place(Struct, frozen=True):
    index: int
    beat: int
    scene: Scene
    rows: dict[Data, Project]  # that were carried from earlier steps
    edits: int  # how many the document had had


class Trail:
    def __init__(self) -> None:
        self.here: Place | None = None
        self.gesture: Hashable = None
        self.past: deque[Place] = deque(maxlen=_UNDO_STEPS)

    def remember(self, gesture: Hashable) -> None:
        """Before a change. Those of one gesture are undone together."""
        if self.here and (gesture is None or gesture != self.gesture):
            self.past.append(self.here)
        self.gesture = gesture
