"""What each table row is used for, and which rows' values must stay hidden."""

import re
from functools import cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Ints
from ...base.progress import pulse
from ...data.row_set import position_in
from ...project.project import Project
from ...project.sealed import sealed_rows_of
from ..analysis import Analysis


class RowRoles(Struct, frozen=True, eq=False, dict=True):
    """The analysis may lag the project. Rows are looked up singly, so a table of millions costs nothing.

    Until an analysis arrives every row is sealed. If none is `expected`, only the test rows are.
    """

    project: Project
    analysis: Analysis | None
    expected: bool = True

    def of(self, row: int) -> tuple[str, str]:
        """The kind of role ("training", "validation", "test" or "unused"), and its title."""
        if row in self.project.excluded:
            return "unused", "Excluded"
        analysis = self._relevant
        if analysis is None or row >= len(analysis.study.usable.used):
            return "unused", ""
        split = analysis.study.split
        if (position := position_in(split.training_rows, row)) is None:
            if position_in(split.test_rows, row) is not None:
                return "test", "Test"
            if analysis.forecast and analysis.study.usable.used[row]:  # the first row of its step stands for it
                return "training", "In a step"
            return "unused", "Dropped" if analysis.study.usable.inside[row] else "Filtered out"
        fold = int(split.folds.labels[position])
        if fold < 0:
            return "training", "Train"
        if split.folds.count == 1:
            return "validation", "Validate"
        held = analysis.fold is not None and analysis.fold.index == fold
        return "validation" if held else "training", "Train" if split.folds.is_leave_one_out else f"Fold {fold + 1}"

    def sealed(self, row: int) -> bool:
        """Neither excluding a test row nor a gap in it opens it."""
        return row < self.project.dealt_rows if self._hidden is None else position_in(self._hidden, row) is not None

    def seals_like(self, other: "RowRoles") -> bool:
        mine, theirs = self._hidden, other._hidden
        return mine is theirs or (mine is not None and theirs is not None and np.array_equal(mine, theirs))

    @property
    def hidden_rows(self) -> Ints:
        return np.arange(self.project.dealt_rows) if self._hidden is None else self._hidden

    @cached_property
    def shown_rows(self) -> Ints:
        """Those that are neither deleted nor sealed."""
        count, hidden = self.project.table.row_count, self.hidden_rows
        return self.project.deleted.union(hidden[hidden < count]).others(count)

    def rows_holding(self, text: str) -> Ints:
        """The shown rows with a level that contains the text, or with that number, or a date in that period."""
        found, wanted = np.zeros(self.project.table.row_count, bool), text.casefold()
        spans = {"number": _number_span(text), "date": _date_span(text)}
        for column in self.project.table.columns:
            pulse()
            if column.kind == "category":
                found |= np.isin(
                    column.values, [at for at, level in enumerate(column.levels) if wanted in level.casefold()]
                )
            elif span := spans[column.kind]:
                found |= (column.values >= span[0]) & (column.values < span[1])
        return self.shown_rows[found[self.shown_rows]]

    def sorted_rows(self, name: str | None, descending: bool) -> Ints:
        """The undeleted rows by a column or, for None, by role. Sealed rows and missing cells come last."""
        table, analysis = self.project.table, self._relevant
        keys = np.full(table.row_count, np.nan)
        if name is not None and self._hidden is not None:
            column = table.column(name)
            keys[:] = column.values
            if column.levels:
                present = ~np.isnan(keys)
                alphabetical = sorted(range(len(column.levels)), key=lambda code: column.levels[code].casefold())
                keys[present] = np.argsort(alphabetical)[keys[present].astype(int)]
            keys[self._hidden[self._hidden < len(keys)]] = np.nan
        elif name is None and analysis:
            split = analysis.study.split
            keys = np.resize(keys, max(len(keys), analysis.project.table.row_count))  # it may have rows since undone
            keys[:], keys[split.test_rows] = split.folds.count + 1, split.folds.count
            keys[split.training_rows] = 0 if split.folds.is_leave_one_out else split.folds.labels
        rows = self.project.deleted.others(table.row_count)
        return rows[np.argsort(-keys[rows] if descending else keys[rows], kind="stable")]

    @cached_property
    def _hidden(self) -> Ints | None:
        """None while it is not yet known which rows are test rows."""
        if analysis := self._relevant:
            return np.empty(0, int) if analysis.assessment else analysis.study.split.sealed_rows
        return None if self.expected else sealed_rows_of(self.project)

    @property
    def _relevant(self) -> Analysis | None:
        analysis = self.analysis
        return analysis if analysis and analysis.project.source.identity == self.project.source.identity else None


def _number_span(text: str) -> tuple[float, float] | None:
    """The numbers that round to the text."""
    if not (found := re.fullmatch(r"[-+]?\d{1,15}(?:[.,](\d*))?", text)):
        return None
    value, half = float(text.replace(",", ".")), 0.5 * 10.0 ** -len(found[1] or "")
    return value - half, value + half


def _date_span(text: str) -> tuple[float, float] | None:
    try:
        period = np.datetime64(text if re.fullmatch(r"\d{4}(-\d\d){0,2}", text) else "no date")
    except ValueError:
        return None
    start, end = np.array([period, period + 1]).astype("datetime64[D]").astype(float)
    return start, end
