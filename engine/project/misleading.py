"""A first look at columns as inputs. A row number, an ID or a near copy of y would mislead."""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..base.progress import batches, pulse
from ..base.wording import listed
from ..data.computed import computed_from, reads
from ..data.layouts import name_and_unit
from ..data.table import Column
from .column_names import FOLD_NAME, ID_NAME, MEASURE_NAME, names_a_unit, names_an_individual, words_of
from .defaults.clusters import is_label
from .outcomes import total_columns
from .project import Project
from .weights import weight_columns

_ROWS_READ = 400  # spread over the table
_MOST_COMPARED = 500
_MOSTLY_DISTINCT = 0.75  # some customers come back, but most held-out rows would still have an unseen level
_FEWEST_ROWS = 10
_FEWEST_RANKED = 30  # with fewer, an honest input can put the rows in y's order by chance
_COPY_CORRELATION, _COPY_RANK_CORRELATION = 0.995, 0.999
_MOST_SUMMED, _MOST_PARTS = 40, 6  # columns that are searched for a sum, and terms in one
_GIVING_Y = ("copy of y", "part of y")


class Flag(Struct, frozen=True):
    label: str  # two or three words, for a badge
    message: str  # the cause, then a remedy


def misleading_inputs(project: Project, sealed: Ints, names: Iterable[str] | None = None) -> dict[str, Flag]:
    """Of these columns, or of all. No value of a `sealed` row is read."""
    table, target = project.table, project.target
    columns = [
        column for column in map(table.column, table.by_name if names is None else names) if column.name != target
    ]
    rows = _rows_to_read(project, sealed)
    flags: dict[str, Flag] = {}
    if len(rows) >= _FEWEST_ROWS and project.source.synthetic is None:
        for some in batches(len(columns), len(rows)):
            pulse()
            flags.update(_by_values(project, columns[some], rows))
        flags = _parts_of_target(project, columns, rows) | flags
    if project.recipe.family.estimates:  # where a law is sought or measured, y is meant to follow from its inputs
        flags = {name: flag for name, flag in flags.items() if flag.label not in _GIVING_Y}
    for name in computed_from(table, target):
        flags[name] = Flag("uses y", f"“{name}” is computed from y, so it cannot be an input. Change its formula.")
    sources = [name for name in reads(table, target) if not table.column(name).formula]
    derived = computed_from(table, sources[0]) if len(sources) == 1 else ()
    for name in (*reads(table, target), *derived):
        flags.setdefault(name, _source_flag(name))
    return {column.name: flags[column.name] for column in columns if column.name in flags}


def safe_inputs(project: Project, sealed: Ints) -> tuple[str, ...]:
    """Every column that may be made an input for the user: it has values and no other role, and would not mislead.

    A copy of y stays if it is all there is, since then it is the question.
    """
    roles = {
        project.target,
        project.validation.column,
        project.group,
        *weight_columns(project),
        *total_columns(project),
    }
    flags, rows = misleading_inputs(project, sealed), _rows_to_read(project, sealed, project.table.row_count)
    names = [own.name for own in project.table.columns if own.name not in roles and not np.isnan(own.values).all()]
    labels = {name for name in names if names_an_individual(name) and _labels_units(project.table.column(name), rows)}
    safe = tuple(name for name in names if name not in flags and name not in labels)
    return safe or tuple(name for name in names if name in flags and flags[name].label in _GIVING_Y)


def _labels_units(column: Column, rows: Ints) -> bool:
    """Many subjects, and not three kinds of animal."""
    return len(np.unique(column.values[rows])) >= _FEWEST_ROWS and is_label(column, rows)


def _source_flag(name: str) -> Flag:
    return Flag("source of y", f"y is computed from “{name}”, so it gives y away. Leave it out.")


def _parts_of_target(project: Project, columns: list[Column], rows: Ints) -> dict[str, Flag]:
    """Columns of the file whose sum, difference, product or ratio is y, to within its rounding."""
    numbers = [column for column in columns if column.kind == "number" and not column.formula][:_MOST_SUMMED]
    values = np.array([each.values[rows] for each in (project.table.column(project.target), *numbers)])
    for is_product in (False, True) if len(numbers) > 1 else ():
        usable = np.flatnonzero((values > 0).all(axis=1) if is_product else np.isfinite(values).all(axis=1))
        if 0 not in usable or not 2 < len(usable) < len(rows) / 2:
            continue
        y, *x = np.log(values[usable]) if is_product else values[usable]
        centred, y = np.transpose(x) - np.mean(x, axis=1), y - y.mean()
        powers = np.linalg.lstsq(centred, y)[0]
        whole = np.rint(powers)
        parts = np.flatnonzero(whole)
        is_plain = 2 <= len(parts) <= _MOST_PARTS and np.abs(whole).max() <= 1 + is_product
        if is_plain and np.std(y - centred @ whole) < 1e-3 * y.std():
            names = [numbers[usable[at + 1] - 1].name for at in parts]
            cause = f"“{project.target}” is worked out from {listed([f'“{name}”' for name in names])}."
            return dict.fromkeys(names, Flag("part of y", f"{cause} Leave them out, unless they are known before it."))
    return {}


def closest_to_target(project: Project, names: Iterable[str], sealed: Ints) -> str | None:
    """The number that goes most closely with y, which makes the most telling plot."""
    table, rows = project.table, _rows_to_read(project, sealed)
    numbers = [column for column in map(table.column, names) if column.kind != "category"][:_MOST_COMPARED]
    if not numbers or len(rows) < _FEWEST_ROWS:
        return None
    found = _correlations(np.array([each.values[rows] for each in numbers]), table.column(project.target).values[rows])
    return numbers[int(np.nan_to_num(np.abs(found)).argmax())].name


def _rows_to_read(project: Project, sealed: Ints, most: int = _ROWS_READ) -> Ints:
    count = project.table.row_count
    rows = project.deleted.union(project.changes.added).union(sealed[sealed < count]).others(count)
    return rows[:: -(-len(rows) // max(most, 1)) or 1]


def _by_values(project: Project, columns: list[Column], rows: Ints) -> Iterator[tuple[str, Flag]]:
    x = np.array([column.values[rows] for column in columns]).reshape(-1, len(rows))
    y = project.table.column(project.target).values[rows]
    # In a table of x and y alone, x is what the user means to fit, however it looks.
    has_choice = len(project.table.columns) - len(project.table.computed) > 2
    offsets = x - rows // (len(project.changes.stacking.levels) if project.changes.stacking else 1)
    counts_rows = np.all(offsets == offsets[:, :1], axis=1) & np.isin(offsets[:, 0], (0, 1))
    strengths = np.abs(_correlations(x, y))
    for column, values, is_count, strength in zip(columns, x, counts_rows, strengths, strict=True):
        name, is_number = column.name, column.kind == "number"
        named_id = is_number and (ID_NAME.fullmatch(name) or (names_a_unit(name) and len(set(values)) == len(values)))
        if is_number and is_count and (named_id or (has_choice and not MEASURE_NAME.fullmatch(name))):
            cause = f"“{name}” only numbers the rows, so a model would learn how the file was sorted."
            yield name, Flag("row number", f"{cause} Leave it out, unless that order means something.")
        elif (named_id and np.all(np.nan_to_num(values) % 1 == 0)) or _names_each_row(column, values):
            cause = f"“{name}” looks like an ID, which names a row and says nothing about a new one."
            yield name, Flag("ID", f"{cause} Leave it out, or use it to group the folds.")
        elif is_number and has_choice and FOLD_NAME.fullmatch(name) and np.all(np.diff(np.unique(values)) == 1):
            cause = f"“{name}” seems to deal the rows into folds, which says nothing about a new row."
            yield name, Flag("folds", f"{cause} Leave it out, or use it as the fold column.")
        elif is_number and has_choice and _is_the_clock(name, project.target):
            continue  # whatever only grows keeps its order
        elif is_number and has_choice and strength > 0.5 and (strength > _COPY_CORRELATION or _same_order(values, y)):
            cause = f"“{name}” is almost a copy of “{project.target}”, so the fit will look nearly perfect."
            yield name, Flag("copy of y", f"{cause} Leave it out, unless it is known before y is.")


def _is_the_clock(name: str, target: str) -> bool:
    return words_of(name_and_unit(name)[0]) in ("t", "time", "year") and not MEASURE_NAME.fullmatch(target)


def _names_each_row(column: Column, values: Floats) -> bool:
    if len(column.levels) < _FEWEST_ROWS or len(column.levels) < len(column.values) / 4:
        return False
    present = values[~np.isnan(values)]
    return len(np.unique(present)) >= max(_MOSTLY_DISTINCT * len(present), _FEWEST_ROWS)


def _same_order(x: Floats, y: Floats) -> bool:
    """As for y in other units, or its logarithm."""
    both = ~np.isnan(x + y)
    ranks = [np.searchsorted(np.sort(side), side).astype(float) for side in (x[both], y[both])]
    enough = len(np.unique(ranks[1])) >= _FEWEST_RANKED
    return enough and bool(abs(_correlations(ranks[0][None], ranks[1])[0]) > _COPY_RANK_CORRELATION)


def _correlations(x: Floats, y: Floats) -> Floats:
    """Of each row of x with y, where both have values; NaN where too few do."""
    with np.errstate(all="ignore"):
        both = ~np.isnan(x + y)
        count = both.sum(axis=1, keepdims=True)
        a, b = (np.where(both, side - np.where(both, side, 0).sum(axis=1, keepdims=True) / count, 0) for side in (x, y))
        found = (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
    return np.where(count[:, 0] >= _FEWEST_ROWS, found, np.nan)
