"""Replace a project's rows with another file's, or append them, keeping every setting that still applies."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats
from ..base.problems import InputError, Notice
from ..base.settings import changed
from ..base.wording import counted, listed
from ..data.computed import computed_like, recomputed, stored_sources
from ..data.formulas.rows import computed_column, rows_meeting
from ..data.read_as import NOT_READ, ReadAs
from ..data.row_set import RowSet
from ..data.table import Column, Table
from ..validation.grouped import row_keys
from ..validation.shuffled import random_test_rows
from .changes import Changes, Exclusion
from .columns import filter_columns, on_columns, with_records
from .defaults.settling import with_rows_settled
from .project import Project, Source, table_digest
from .sealed import sealed_rows_of
from .tabs import every_tab, in_each_tab

_MOST_OF_THE_ROWS = 0.5


class Arrival(Struct, frozen=True, eq=False):
    """Another file's columns: those that the project has, already under its names and kinds, and the others."""

    name: str
    matched: tuple[Column, ...]
    others: tuple[Column, ...] = ()
    notices: tuple[Notice, ...] = ()
    mismatches: tuple[str, ...] = ()
    read_as: ReadAs = NOT_READ


def with_replaced(project: Project, arrival: Arrival) -> tuple[Project, list[str]]:
    """Also a sentence for each thing that no longer matches. A row that was left out is left out if it comes again."""
    _check_target(project, arrival)
    said = [*arrival.mismatches, *_column_differences(project, arrival)]
    digest = table_digest(Table((*arrival.matched, *arrival.others)))
    source = Source(arrival.name, digest, arrival.notices, None, arrival.read_as)
    matched = (column.with_reference_of(project.table.column(column.name)) for column in arrival.matched)
    table = Table((*matched, *arrival.others))
    for column in project.table.computed:
        try:
            table = Table((*table.columns, computed_like(column, table)))
        except InputError:
            said.append(f"“{column.name}”, {column.formula}, can no longer be computed, and is gone.")
    lacking = [name for name in filter_columns(project) if name not in table.by_name]
    if lacking:
        said.append(f"The filter {project.filter} needs {_quoted(lacking)}, and is gone.")
    fresh = replace(project, source=source, dealt_rows=table.row_count, filter="" if lacking else project.filter)
    fresh = on_columns(_with_marks_carried(fresh, arrival, said), table)
    fresh = replace(fresh, test_rows=_test_rows_carried(project, arrival, said))
    if readings := sum(len(tab.readings) for tab in every_tab(project)):
        fresh = in_each_tab(fresh, lambda tab: replace(tab, readings=()))
        said.append(f"Cleared {counted(readings, 'reading')}, which belonged to the earlier curve.")
    said += _lost_roles(project, fresh)
    said += _absent_levels(fresh)
    return with_records(fresh, f"Replaced the data of “{project.source.name}” with “{arrival.name}”."), said


def with_appended(project: Project, arrival: Arrival) -> tuple[Project, list[str]]:
    """The test rows stay as they are, so the new rows join them only by time or by group."""
    _check_target(project, arrival)
    old, count, theirs = project.table, len(arrival.matched[0].values), Table(arrival.matched).by_name
    said = [*arrival.mismatches, *_column_differences(project, arrival, appended=True)]

    def extended(column: Column) -> Column:
        more = theirs.get(column.name, replace(column, values=np.full(count, np.nan))).with_levels(column.levels)
        return replace(column, values=np.concatenate([column.values, more.values]), levels=more.levels)

    ours, new = _keys(project, arrival)
    is_repeat, sealed = np.isin(new, ours), sealed_rows_of(project)
    if np.isin(ours, new).mean() > _MOST_OF_THE_ROWS:  # a longer copy of the same file
        if is_repeat.all():
            raise InputError(f"Every row of “{arrival.name}” is here already. Choose a file with new rows.")
        said.append(f"Skipped {counted(int(is_repeat.sum()), 'row')} of “{arrival.name}” that were here already.")
        theirs, count = Table(arrival.matched).take(np.flatnonzero(~is_repeat)).by_name, int(np.sum(~is_repeat))
    elif is_repeat.any():
        said.append(f"{int(is_repeat.sum()):,} of the new rows repeat rows that were here.")
        if len(twins := np.flatnonzero(np.isin(new, ours[sealed]))):  # or a sealed row would be fitted after all
            project = replace(project, test_rows=RowSet(np.append(sealed, old.row_count + twins)))
    table = recomputed(Table(tuple(map(extended, old.columns))))
    dealt = project.dealt_rows if len(sealed) else table.row_count
    if not len(sealed) and project.goal == "predict":  # rows that have been seen cannot become a test set
        project = replace(project, validation=changed(project.validation, test_fraction=0.0))
    elif len(sealed) and project.validation.method == "auto":  # more rows must not change which are sealed
        project = replace(project, validation=with_rows_settled(project)[0].validation)
    rows = f"rows {old.row_count + 1} to {table.row_count}" if count > 1 else f"row {table.row_count}"
    appended = replace(project, table=table, dealt_rows=dealt, source=replace(project.source, synthetic=None))
    record = f"Appended {counted(count, 'row')} from “{arrival.name}”, as {rows}."
    return with_records(appended, record, *(notice.message for notice in arrival.notices)), said


def _test_rows_carried(project: Project, arrival: Arrival, said: list[str]) -> RowSet | None:
    """Where the file holds the same rows again, each keeps its role, and only new ones are dealt."""
    sealed = sealed_rows_of(project)
    ours, theirs = _keys(project, arrival) if len(sealed) else (np.empty(0), np.empty(0))
    if not len(sealed) or np.isin(ours, theirs).mean() <= _MOST_OF_THE_ROWS:
        return None
    again, new = np.flatnonzero(np.isin(theirs, ours[sealed])), np.flatnonzero(~np.isin(theirs, ours))
    said.append(f"Still sealed: {counted(len(again), 'test row')}.")
    if with_rows_settled(project)[0].validation.method not in ("kfold", "loo", "holdout"):
        return RowSet(again)  # the split takes in their groups, or all that is later
    dealt = random_test_rows(len(new), len(new), len(sealed) / len(ours), project.validation.seed)
    return RowSet(np.append(again, new[dealt]))


def _check_target(project: Project, arrival: Arrival) -> None:
    present = {column.name for column in arrival.matched}
    for column in map(project.table.column, stored_sources(project.table, [project.target])):
        if column.name not in present:
            cause = (
                f"“{arrival.name}” has no {column.kind} column named “{column.heading or column.name}”, which y needs."
            )
            raise InputError(f"{cause} Name the column so in the file, or open the file as new work.")


def _column_differences(project: Project, arrival: Arrival, appended: bool = False) -> Iterator[str]:
    present = {column.name for column in arrival.matched}
    if lacking := [
        column.name for column in project.table.columns if not column.formula and column.name not in present
    ]:
        yield f"“{arrival.name}” lacks {_quoted(lacking)}" + (", so the new rows have gaps there." if appended else ".")
    if arrival.others:
        yield f"{'Not appended' if appended else 'New columns'}: {_quoted([column.name for column in arrival.others])}."
    used = set(project.inputs)
    for column in (column for column in arrival.matched if column.name in used):
        known = set(project.table.column(column.name).levels)
        if new := [level for level in column.levels if level not in known]:
            yield f"“{column.name}” has new levels: {_quoted(new)}."


def _lost_roles(old: Project, new: Project) -> Iterator[str]:
    if lost := [name for name in old.inputs if name not in new.table.by_name]:
        instead = f" “{new.inputs[0]}” stands in." if len(lost) == len(old.inputs) and new.inputs else ""
        yield f"No longer an input: {_quoted(lost)}.{instead}"
    if old.validation.column != new.validation.column:
        yield f"The split needs “{old.validation.column}”, so shuffled folds take its place."
    if old.weights and not new.weights:
        yield f"The weights {old.weights} need a column that is gone, so every row now counts alike."
    if closed := len(old.other_tabs) - len(new.other_tabs):
        yield f"Closed {counted(closed, 'tab')} whose y is gone."
    if lost := [name for name in (old.y_error, old.x_error) if name and name not in (new.y_error, new.x_error)]:
        yield f"The error bars in {_quoted(lost)} are gone."
    if unpinned := len(old.pins) - len(new.pins):
        yield f"Unpinned {counted(unpinned, 'model')} whose inputs are gone."


def _absent_levels(project: Project) -> Iterator[str]:
    for column in project.table.computed:
        try:
            computed_column(column.name, column.formula, project.table, strict=True)
        except InputError as error:
            yield f"In the formula of “{column.name}”: {error}"
    try:
        if project.filter:
            rows_meeting(project.filter, project.table, strict=True)
    except InputError as error:
        yield f"In the filter: {error}"


def _with_marks_carried(project: Project, arrival: Arrival, said: list[str]) -> Project:
    """The project's table is still the old one, but its marks are now those of the arrival's rows."""
    changes, marked = project.changes, project.excluded.union(project.deleted)
    ours, theirs = _keys(project, arrival) if marked else (np.empty(0), np.empty(0))
    # Where a twin of a marked row was kept, as after removing a duplicate, the new rows cannot be told apart.
    doubtful = ours[marked.others(len(ours))]

    def found(rows: RowSet) -> RowSet:
        return RowSet(np.flatnonzero(np.isin(theirs, np.setdiff1d(ours[rows.array], doubtful))))

    exclusions = tuple(Exclusion(old.reason, rows) for old in changes.exclusions if (rows := found(old.rows)))
    excluded, deleted = found(project.excluded), found(project.deleted)
    if again := len(excluded.union(deleted)):
        said.append(f"Still left out: {counted(again, 'row')} that you had excluded or deleted.")
    if gone := len(marked) - int(np.isin(ours[marked.array], np.setdiff1d(theirs, doubtful)).sum()):
        said.append(f"Not found again: {counted(gone, 'row')} that you had excluded or deleted.")
    by_hand = [(len(changes.cells), "edited cell"), (len(changes.added.difference(project.deleted)), "added row")]
    if dropped := [counted(count, noun) for count, noun in by_hand if count]:
        said.append(f"Not carried over: {listed(dropped)}.")
    carried = Changes(exclusions=exclusions, stacking=changes.stacking, tally=changes.tally)
    return replace(project, excluded=excluded, deleted=deleted, changes=carried)


def _keys(project: Project, arrival: Arrival) -> tuple[np.typing.NDArray[np.uint64], np.typing.NDArray[np.uint64]]:
    """For the project's rows and the arrival's: equal where two rows agree in every column that both have."""

    def canonical(values: Floats) -> Floats:
        return np.where(np.isnan(values), np.inf, values)

    ours = [project.table.column(column.name) for column in arrival.matched]
    theirs = (column.with_levels(own.levels) for own, column in zip(ours, arrival.matched, strict=True))
    return row_keys(canonical(own.values) for own in ours), row_keys(canonical(column.values) for column in theirs)


def _quoted(names: list[str]) -> str:
    return listed([f"“{name}”" for name in names[:5]], total=len(names))
