"""A table of frequencies, written out as a row for each case, so that validation holds out cases not whole cells."""

from msgspec.structs import replace

from ..data.tallies import is_tally, names_a_tally, written_out
from .changes import Changes
from .columns import filter_columns, on_columns
from .outcome_choices import likely_outcome
from .project import Project, table_digest
from .weights import weight_columns


def tally_of(project: Project, is_chosen: bool = False) -> str | None:
    """The column that seems to count cases: the weights, or one so named. None once rows have been edited."""
    table, changes = project.table, project.changes
    is_edited = project.excluded or project.deleted or changes.cells or changes.added or changes.stacking
    if is_edited or changes.tally or table.computed or project.other_tabs:
        return None
    weights = [name for name in weight_columns(project) if project.weights.strip("[]`") == name]
    names = weights or [column.name for column in table.columns[:200] if names_a_tally(column.name)]
    taken = (project.exposure, project.out_of, *filter_columns(project))
    tallies = (name for name in names if is_tally(table, table.column(name), is_chosen and bool(weights)))
    return next((name for name in tallies if name not in taken), None)


def with_cases_written_out(project: Project, tally: str) -> Project:
    """If the tally was y, a column with two values takes its place, or else any."""
    table = written_out(project.table, tally)
    if project.target not in table.by_name:
        pairs = [column.name for column in table.columns if len(column.levels) == 2]
        target = likely_outcome(table, pairs or list(table.by_name))
        inputs = tuple(name for name in table.by_name if name != target)
        project = replace(project, target=target, inputs=inputs, outcome="auto", complexity=None)
        project = replace(project, effect=None if project.effect == target else project.effect)
    project = replace(
        project,
        source=replace(project.source, identity=table_digest(table)),
        dealt_rows=table.row_count,
        changes=Changes(tally=tally, records=project.changes.records),
        weights="",
        pins=(),
    )
    return on_columns(project, table)


def with_frequencies_counted(project: Project) -> Project:
    """The same project, unless its y has two values and its weights are a table's frequencies."""
    tally = tally_of(project, is_chosen=True) if project.weights else None
    if tally is None or tally == project.target or tally not in weight_columns(project):
        return project
    y = project.table.column(project.target)
    return with_cases_written_out(project, tally) if y.levels or len(set(y.values.tolist())) == 2 else project
