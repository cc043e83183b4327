"""Undo and redo, by swapping whole projects."""

from collections import deque
from collections.abc import Hashable

from engine.project.project import Project

_STEPS = 200


class History:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.gesture: Hashable | None = None
        self.past: deque[tuple[str, Project]] = deque(maxlen=_STEPS)
        self.future: list[tuple[str, Project]] = []

    def push(self, project: Project, text: str, gesture: Hashable | None = None) -> None:
        """Successive edits of one gesture, such as a drag, make a single step."""
        if gesture is None or gesture != self.gesture:
            self.past.append((text, self.project))
        self.project, self.gesture = project, gesture
        self.future.clear()

    def undo(self) -> None:
        text, earlier = self.past.pop()
        self.future.append((text, self.project))
        self.project, self.gesture = earlier, None

    def redo(self) -> None:
        text, later = self.future.pop()
        self.past.append((text, self.project))
        self.project, self.gesture = later, None
