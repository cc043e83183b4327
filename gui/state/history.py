"""Undo and redo, by swapping whole projects. Of a large table, a step keeps only what changed."""

import weakref
from collections.abc import Hashable

from msgspec.structs import replace

from engine.data.patches import Patch, patched, patches_of, size_of
from engine.data.table import Table
from engine.project.project import Project

MOST_STEPS, MOST_BYTES = 200, 256 * 1024**2
_SMALL_CELLS = 20_000  # 200 whole copies of such a table are well inside the budget


class Step:
    def __init__(self, text: str, project: Project) -> None:
        self.text, self._project, self._rows = text, project, project.table.row_count
        self._table = weakref.ref(project.table)  # if the saved project still has it, undoing to here is no change
        self._patches: tuple[Patch, ...] | None = None
        self.size = 0

    def pack(self, beside: Project) -> None:
        table = self._project.table
        if self._patches is None and self._rows * len(table.columns) > _SMALL_CELLS:
            self._patches = () if table is beside.table else patches_of(table, beside.table)
            self._project = replace(self._project, table=Table(()))
            marks = {self._project.excluded, self._project.deleted} - {beside.excluded, beside.deleted}
            self.size = size_of(self._patches) + sum(each.array.nbytes for each in marks)

    def unpack(self, beside: Project) -> None:
        if self._patches is not None:
            table = self._table() or (
                patched(beside.table, self._patches, self._rows) if self._patches else beside.table
            )
            self._project, self._patches, self.size = replace(self._project, table=table), None, 0
            self._table = weakref.ref(table)

    def is_of(self, project: Project) -> bool:
        return self._table() is project.table and replace(self._project, table=project.table) == project

    @property
    def project(self) -> Project:
        assert self._patches is None
        return self._project


class Steps(list[Step]):
    """The last step is whole, and each other is packed against the one after it."""

    def add(self, text: str, project: Project) -> None:
        if self:
            self[-1].pack(project)
        self.append(Step(text, project))
        while len(self) > MOST_STEPS or sum(step.size for step in self) > MOST_BYTES:
            del self[0]

    def take(self) -> Step:
        step = self.pop()
        if self:
            self[-1].unpack(step.project)
        return step


class History:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.gesture: Hashable | None = None
        self.past, self.future = Steps(), Steps()

    def push(self, project: Project, text: str, gesture: Hashable | None = None) -> None:
        """Successive edits of one gesture, such as a drag, make a single step."""
        if gesture is None or gesture != self.gesture:
            self.past.add(text, self.project)
        self.project, self.gesture = project, gesture
        self.future.clear()

    def undo(self) -> None:
        self._move(self.past, self.future)

    def redo(self) -> None:
        self._move(self.future, self.past)

    def _move(self, source: Steps, other: Steps) -> None:
        step = source.take()
        other.add(step.text, self.project)
        self.project, self.gesture = step.project, None
