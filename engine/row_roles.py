"""What each table row is used for, and which rows' values must stay hidden."""

from dataclasses import dataclass

import numpy as np

from .analysis import Analysis
from .arrays import Ints
from .project import Project


@dataclass(frozen=True, eq=False)
class RowRoles:
    """The analysis may lag the project. Rows are looked up singly, so a table of millions costs nothing.

    Until an analysis arrives every row is sealed, unless none is `expected`.
    """

    project: Project
    analysis: Analysis | None
    expected: bool = True

    def of(self, row: int) -> tuple[str, str]:
        """The kind of role ("training", "validation", "test" or "unused"), and its title."""
        if row in self.project.excluded:
            return "unused", "Excluded"
        analysis = self._relevant
        if analysis is None or row >= len(analysis.study.dataset.used):
            return "unused", ""
        split = analysis.study.split
        if (position := _position(split.training_rows, row)) is None:
            return ("unused", "Dropped") if _position(split.test_rows, row) is None else ("test", "Test")
        fold = int(split.folds.labels[position])
        if fold < 0:
            return "training", "Train"
        if split.folds.count == 1:
            return "validation", "Validate"
        held = analysis.fold is not None and analysis.fold.index == fold
        return "validation" if held else "training", "Train" if split.folds.is_leave_one_out else f"Fold {fold + 1}"

    def sealed(self, row: int) -> bool:
        """Excluding a test row does not open it."""
        analysis = self._relevant
        if analysis is None:
            return self.expected and row < self.project.dealt_rows
        complete, split = analysis.study.dataset.complete, analysis.study.split
        if analysis.assessment or row >= len(complete) or not complete[row]:
            return False
        return _position(split.training_rows, row) is None and _position(split.excluded_rows, row) is None

    def seals_like(self, other: "RowRoles") -> bool:
        mine, theirs = self._relevant, other._relevant
        if mine is None or theirs is None:
            return mine is theirs and self.expected == other.expected
        same_rows = mine.study is theirs.study or np.array_equal(
            mine.study.split.test_rows, theirs.study.split.test_rows
        )
        return same_rows and (mine.assessment is None) == (theirs.assessment is None)

    def sorted_rows(self, name: str | None, descending: bool) -> Ints:
        """The undeleted rows by a column or, for None, by role. Sealed rows and missing cells come last."""
        table, analysis = self.project.table, self._relevant
        keys = np.full(table.row_count, np.nan)
        if name is not None and (analysis or not self.expected):
            column = table.column(name)
            keys[:] = column.values
            if column.levels:
                present = ~np.isnan(keys)
                alphabetical = sorted(range(len(column.levels)), key=lambda code: column.levels[code].casefold())
                keys[present] = np.argsort(alphabetical)[keys[present].astype(int)]
        if analysis:
            split, hidden = analysis.study.split, analysis.study.dataset.complete.copy()
            hidden[split.training_rows] = hidden[split.excluded_rows] = False
            keys = np.resize(keys, max(len(keys), len(hidden)))  # the analysis may have rows since undone
            if name is None:
                keys[:], keys[split.test_rows] = split.folds.count + 1, split.folds.count
                keys[split.training_rows] = 0 if split.folds.is_leave_one_out else split.folds.labels
            elif not analysis.assessment:
                keys[np.flatnonzero(hidden)] = np.nan
        rows = np.delete(np.arange(table.row_count), list(self.project.deleted))
        return rows[np.argsort(-keys[rows] if descending else keys[rows], kind="stable")]

    @property
    def _relevant(self) -> Analysis | None:
        analysis = self.analysis
        return analysis if analysis and analysis.project.source.identity == self.project.source.identity else None


def _position(ascending: Ints, row: int) -> int | None:
    position = int(ascending.searchsorted(row))
    return position if position < len(ascending) and ascending[position] == row else None
