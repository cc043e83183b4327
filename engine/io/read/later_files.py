"""A later file in a project's terms: with the project's names, units, kinds and computed columns.

The file may name its columns as the first one did or as the project does, in any order and letter case.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ...base.problems import InputError, Notice
from ...base.progress import Progress, unreported
from ...data.computed import computed_like, reads, stored_sources
from ...data.levels import respelled
from ...data.table import Column, Kind, Table
from ...data.tallies import written_out
from ...project.arrivals import Arrival
from ...project.outcomes import entered_table, total_columns
from ...project.project import Project
from ...project.stacking import is_dated, stacked_table
from .kinds import as_kind
from .options import AUTOMATIC, ReadOptions
from .outcome import Reading, SheetError
from .periods import dated_headings
from .ranges import CellRange
from .reading import read_file, with_codes_read
from .wording import quoted


def read_to_predict(
    project: Project, path: Path, options: ReadOptions = AUTOMATIC, progress: Progress = unreported
) -> Reading:
    """Its table has each of the model's inputs, and y if the file allows, under the project's names."""
    needed = dict.fromkeys([*stored_sources(project.table, project.inputs), *project.inputs])
    reading = _read_like_source(project, path, list(map(project.table.column, needed)), options, progress)
    try:
        table, said = with_model_columns(project, reading.table)
    except InputError as error:
        raise SheetError(f"{quoted(path.name)} lacks a column that the model needs. {error}", reading.sheets) from error
    return replace(reading, table=table, notices=(*reading.notices, *(Notice("changed-kind", text) for text in said)))


def with_model_columns(project: Project, table: Table) -> tuple[Table, list[str]]:
    """It can be applied again to its own result, once the project has changed. Other columns are left as they are."""
    ours, roles = entered_table(project), (*project.inputs, project.target, *total_columns(project))
    wanted = {source for name in roles for source in (name, *reads(ours, name))}
    pairs = _pairs([column for column in ours.columns if column.name in wanted], table)
    ready: dict[str, Column] = {}
    said: list[str] = []
    for own in (column for column in ours.columns if column.name in wanted):
        if own.formula and reads(ours, own.name) <= ready.keys():
            ready[own.name] = computed_like(own, Table((*ready.values(),) or table.columns[:1]))
        elif own.name in pairs:
            try:
                ready[own.name] = _like(own, pairs[own.name], said)
            except InputError:
                if own.name in stored_sources(ours, project.inputs):  # a file to predict may hold anything for y
                    raise
    for name in project.inputs:
        if name not in ready:
            lacking = next(ours.column(source) for source in stored_sources(ours, [name]) if source not in ready)
            table.column(lacking.heading or lacking.name)  # raises, with a remedy
            raise InputError(f"No column stands for {quoted(lacking.name)}. Name one so.")
    in_place = {column.name: ready.pop(name) for name, column in pairs.items() if name in ready}
    taken = {column.name for column in (*in_place.values(), *ready.values())}
    kept = (
        in_place.get(column.name, column)
        for column in table.columns
        if column.name in in_place or column.name not in taken
    )
    return Table((*kept, *ready.values())), said


def read_for_project(
    project: Project, path: Path, options: ReadOptions = AUTOMATIC, progress: Progress = unreported
) -> Reading:
    """A file to replace the project's data or to extend it. Codes that were text stay text, leading zeros and all."""
    stored = [column for column in project.table.columns if not column.formula]
    texts = [column for column in stored if (column.read_kind or column.kind) == "category"]
    return _read_like_source(project, path, texts, options, progress, stored)


def arrival_of(project: Project, reading: Reading, name: str) -> Arrival:
    table, stacking, said = reading.table, project.changes.stacking, list[str]()
    if (tally := project.changes.tally) and table.find(tally):
        table = written_out(table, tally)
    if stacking and is_dated(stacking) and (dates := dated_headings(table)):  # a later file has later months
        stacking = replace(stacking, headings=tuple(dates), levels=tuple(dates.values()))
    if stacking and (found := [column for column in map(table.find, stacking.headings) if column]):
        levels = [
            level for heading, level in zip(stacking.headings, stacking.levels, strict=True) if table.find(heading)
        ]
        said += [
            f"{quoted(name)} has no {quoted(lacking)} to stack."
            for lacking in stacking.headings
            if not table.find(lacking)
        ]
        replicates = [_like(Column(column.name, "number", column.values), column, said) for column in found]
        table = stacked_table(table, replicates, replace(stacking, levels=tuple(levels)))
    stored = [column for column in project.table.columns if not column.formula]
    pairs, matched = _pairs(stored, table), []
    for own in (column for column in stored if column.name in pairs):
        try:
            matched.append(_like(own, pairs[own.name], said))
        except InputError:
            said.append(f"{quoted(own.name)} is a {pairs[own.name].kind} in {quoted(name)}, not a {own.kind}.")
    paired = {column.name for column in pairs.values()}
    others = (
        column for column in table.columns if column.name not in paired and column.name not in project.table.by_name
    )
    return Arrival(name, tuple(matched), tuple(others), reading.record, tuple(said), reading.read_as)


def _read_like_source(
    project: Project,
    path: Path,
    columns: Sequence[Column],
    options: ReadOptions,
    progress: Progress,
    expected: Sequence[Column] = (),
) -> Reading:
    reading = _read_as_laid_out(project, path, columns, options, progress, expected)
    stored = [column for column in project.table.columns if not column.formula]
    earlier = {theirs.name: project.table.column(name) for name, theirs in _pairs(stored, reading.table).items()}
    return with_codes_read(reading, options, earlier)


def _read_as_laid_out(
    project: Project,
    path: Path,
    columns: Sequence[Column],
    options: ReadOptions,
    progress: Progress,
    expected: Sequence[Column],
) -> Reading:
    """The source's choices of where the table lies are dropped if they do not find its columns in this file."""
    like, expected = project.source.read_as, expected or columns
    chosen, options = options, replace(options, like=like, missing_marks=(*like.missing_marks, *options.missing_marks))
    area = like.cell_range and str(replace(CellRange.parsed(like.cell_range), bottom=None))
    earlier = {name: getattr(like, name) for name in ("sheet", "separator", "header_row", "encoding")}
    carried: dict[str, Any] = {
        name: value for name, value in (earlier | {"cell_range": area}).items() if value is not None
    }
    carried = {name: value for name, value in carried.items() if getattr(options, name) is None}
    fewer = {name: value for name, value in carried.items() if name == "encoding"}
    for tried in [carried] * bool(carried) + [fewer] * (fewer != carried and bool(fewer)):
        with suppress(InputError):
            reading = _read_with_kinds(path, columns, replace(options, **tried), progress)
            if len(_pairs(expected, reading.table)) == len(expected) and not _is_garbled(path, reading):
                return replace(reading, chosen=replace(chosen, missing_marks=options.missing_marks, **tried))
    reading = _read_with_kinds(path, columns, options, progress)
    return replace(reading, chosen=replace(chosen, missing_marks=options.missing_marks))


def _is_garbled(path: Path, reading: Reading) -> bool:
    """Whether a file in Unicode was read in the source's code page."""
    from .text_source import EncodingError, encoding_of

    with suppress(EncodingError):
        used = reading.options.encoding
        return used is not None and (own := encoding_of(path.read_bytes())).startswith("utf") and own != used
    return False


def _read_with_kinds(path: Path, columns: Sequence[Column], options: ReadOptions, progress: Progress) -> Reading:
    def read(kinds: Iterable[tuple[str, Kind]]) -> Reading:
        return read_file(path, replace(options, kinds={**dict(kinds), **options.kinds}), progress)

    def kind_under(name: str, own: Column) -> Kind:
        return own.kind if own.heading and name == own.name else own.read_kind or own.kind

    reading = read((own.heading or own.name, own.read_kind or own.kind) for own in columns)
    pairs = _pairs(columns, reading.table)
    found = [(pairs[own.name], kind_under(pairs[own.name].name, own)) for own in columns if own.name in pairs]
    if all(theirs.kind == kind or theirs.name in options.kinds for theirs, kind in found):
        return reading
    return read((theirs.name, kind) for theirs, kind in found)  # under the file's own spelling of each name


def _pairs(columns: Sequence[Column], table: Table) -> dict[str, Column]:
    """The table's column for each of these that it has. Names may have been swapped, so one naming leads."""
    by_heading = Table(tuple(replace(column, name=column.heading or column.name) for column in table.columns))
    real = dict(zip(map(id, by_heading.columns), table.columns, strict=True))
    headed = {own.name: real[id(found)] for own in columns if (found := by_heading.find(own.heading or own.name))}
    named = {own.name: found for own in columns if (found := table.find(own.name))}
    pairs: dict[str, Column] = {}
    claimed = set()
    for naming in sorted([headed, named], key=len, reverse=True):
        # Exact spellings first, in case the project has both "t" and "T".
        for name, column in sorted(naming.items(), key=lambda pair: pair[0] != pair[1].name):
            if name not in pairs and column.name not in claimed:
                pairs[name] = column
                claimed.add(column.name)
    return pairs


def _like(own: Column, theirs: Column, said: list[str]) -> Column:
    if theirs.kind == "date" and own.kind == "number" and own.read_kind != "date":
        raise InputError(f"{quoted(theirs.name)} holds dates, not numbers. Write it as in the original table.")
    column, sentences = as_kind(theirs, own.kind)
    said += sentences
    return replace(own, values=column.values, levels=respelled(column.levels, own.levels), reference_from=None)
