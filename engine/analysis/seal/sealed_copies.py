"""Sealed rows that turn up in another file. Beside the predictions, their targets would be an uncounted look.

Rows are paired by their values, as far as the file's rounding allows, so a column's name decides nothing.
"""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Bools, Floats, Ints
from ...base.problems import Notice
from ...base.wording import counted, listed
from ...data.table import Column, Table
from ...project.outcomes import entered_table, response_of, total_columns
from ...validation.grouped import row_keys
from ..inference.prediction import TablePredictions, input_columns
from ..study import Study

_FEWEST_PAIRS = 10
_MOST_OF_FEW_VALUES = 0.95  # of the rows: any column of yes and no agrees with another in about half
_TELLING_CORRELATION = 0.8  # ten unrelated pairs reach it once in a hundred times


def sealed_rows_in(study: Study, table: Table) -> Bools:
    """The rows of another table that are sealed rows, with their targets in some column."""
    found = np.zeros(table.row_count, bool)
    for rows, _ in _copies(study, table, _pairings(study, table)).values():
        found[rows] = True
    return found


def without_sealed_targets(study: Study, predicted: TablePredictions) -> TablePredictions:
    """A column that gives sealed targets away is left out, or blanked where only stray rows of it do."""
    table = predicted.table
    pairings = _pairings(study, table)
    copies, telling, blanked = _copies(study, table, pairings), [], []
    targets = entered_table(study.project).column(study.project.target).values
    pairs = [pairing.one_to_one() for pairing in pairings]
    # A count follows the count that is expected of its row, and not the rate.
    predictions = (predicted.counts or predicted.predictions).values
    for column in _possible_targets(study, table):
        rows, throughout = copies.get(column.name, ((), False))
        if throughout or any(
            _tells_misses(column.values[theirs], targets[ours], predictions[theirs]) for ours, theirs in pairs
        ):
            telling.append(column.name)
        elif len(rows):
            values = column.values.copy()
            values[rows] = np.nan
            table = table.with_column(replace(column, values=values))
            blanked.append(f"“{column.name}” is blank in {counted(len(rows), 'row')}")
    if not (telling or blanked):
        return predicted
    left_out = [f"“{name}” is left out" for name in telling]
    message = (
        f"{listed(left_out + blanked, 3)}: this file holds sealed test rows, and their values beside the predictions "
        "would give the test error away. Reveal the test error to see them."
    )
    kept = Table(tuple(column for column in table.columns if column.name not in telling))
    return replace(predicted, table=kept, notices=(Notice("sealed-targets", message), *predicted.notices))


class _Pairing(Struct, frozen=True, eq=False):
    """The sealed rows and the file's rows that agree in some columns. Rows that agree have equal keys."""

    ours: Ints
    theirs: Ints
    our_keys: Floats
    their_keys: Floats

    def agreeing(self, own: Column, other: Column) -> "_Pairing":
        """Those that agree in one more column."""
        if not len(self.theirs):
            return self
        our_codes, their_codes = _codes(own, self.ours, other, self.theirs)
        ours, theirs = row_keys([self.our_keys, our_codes]), row_keys([self.their_keys, their_codes])
        keys, codes = np.unique(np.concatenate([ours, theirs]), return_inverse=True)
        our_keys, their_keys = codes[: len(ours)], codes[len(ours) :]
        in_both = np.bincount(our_keys, minlength=len(keys)) * np.bincount(their_keys, minlength=len(keys)) > 0
        mine, others = in_both[our_keys], in_both[their_keys]
        return _Pairing(self.ours[mine], self.theirs[others], our_keys[mine] * 1.0, their_keys[others] * 1.0)

    def one_to_one(self) -> tuple[Ints, Ints]:
        """Each sealed row that agrees with just one row of the file, and that row."""
        keys, first, counts = np.unique(self.their_keys, return_index=True, return_counts=True)
        places = keys.searchsorted(self.our_keys)
        single = counts[places] == 1
        return self.ours[single], self.theirs[first[places[single]]]


def _pairings(study: Study, table: Table) -> tuple[_Pairing, _Pairing]:
    """By the inputs alone, and by every column that the two tables share but the target."""
    project, sealed = study.project, study.split.sealed_rows
    if response_of(project):  # its few values recur, so a row with a fitted row's inputs agrees by chance
        inputs = [project.table.column(name).values[sealed] for name in project.inputs]
        sealed = sealed[~np.isin(row_keys(inputs), row_keys(list(study.sample.x.T)))]
    by_inputs = _Pairing(sealed, np.arange(table.row_count), np.zeros(len(sealed)), np.zeros(table.row_count))
    for variable, column in input_columns(study.sample, table):
        by_inputs = by_inputs.agreeing(project.table.column(variable.name), column)
    by_all, paired = by_inputs, {project.target, *project.inputs}
    for column in table.columns:
        own = project.table.by_name.get(column.name)
        if own and own.kind == column.kind and own.name not in paired:
            by_all = by_all.agreeing(own, column)
    return by_inputs, by_all


def _copies(study: Study, table: Table, pairings: tuple[_Pairing, _Pairing]) -> dict[str, tuple[Ints, bool]]:
    """For each column that holds sealed targets: in which rows, and whether in most of those that could."""
    project, copies = study.project, {}
    target = entered_table(project).column(project.target)
    fitted = target.values[study.split.training_rows] if response_of(project) else study.sample.y
    by_inputs, by_all = pairings
    least = _MOST_OF_FEW_VALUES if response_of(project) else 0.5
    for column in _possible_targets(study, table):
        known = _with_values(by_inputs, target, column)
        found = known.agreeing(target, column)
        throughout = len(found.ours) >= least * len(known.ours)
        # A few rows may agree by chance, so a column must also look like the target.
        alike = column.name.casefold() == target.name.casefold() or (
            column.name not in project.table.by_name and _spread_alike(column.values, fitted)
        )
        if not throughout:
            found = _with_values(by_all, target, column).agreeing(target, column)
        if len(found.theirs) and (alike or (throughout and len(found.ours) >= _FEWEST_PAIRS)):
            copies[column.name] = found.theirs, throughout
    return copies


def _possible_targets(study: Study, table: Table) -> list[Column]:
    """The columns that are of the target's kind, and no input or total."""
    project = study.project
    kind = entered_table(project).column(project.target).kind
    inputs = {column.name for _, column in input_columns(study.sample, table)}
    return [own for own in table.columns if own.kind == kind and own.name not in {*inputs, *total_columns(project)}]


def _with_values(pairing: _Pairing, own: Column, other: Column) -> _Pairing:
    ours, theirs = ~np.isnan(own.values[pairing.ours]), ~np.isnan(other.values[pairing.theirs])
    ours &= np.isin(pairing.our_keys, pairing.their_keys[theirs])
    return _Pairing(pairing.ours[ours], pairing.theirs[theirs], pairing.our_keys[ours], pairing.their_keys[theirs])


def _spread_alike(values: Floats, targets: Floats) -> bool:
    return bool(np.mean((values < targets.min() - targets.std()) | (values > targets.max() + targets.std())) < 0.1)


def _tells_misses(values: Floats, targets: Floats, predictions: Floats) -> bool:
    """Whether a column follows the targets beyond what the predictions do, as y in other units or its log would."""
    rows = np.column_stack([predictions, targets, values])
    rows = rows[np.isfinite(rows).all(axis=1)]
    if len(rows) < _FEWEST_PAIRS or not np.ptp(rows[:, 1:], axis=0).all():
        return False
    rows -= rows.mean(axis=0)
    misses, rest = (rows[:, 1:] - rows[:, :1] @ np.linalg.lstsq(rows[:, :1], rows[:, 1:])[0]).T
    return bool(abs(misses @ rest) > _TELLING_CORRELATION * np.linalg.norm(misses) * np.linalg.norm(rest))


def _codes(own: Column, ours: Ints, other: Column, theirs: Ints) -> tuple[Floats, Floats]:
    """Cells of both columns as numbers that are equal where the file's cell could be a copy of ours."""
    mine, others = own.values[ours], other.values[theirs]
    if own.kind == "category":
        mine, others = _by_text(own, mine), _by_text(other, others)
    elif len(written := np.unique(others[~np.isnan(others)])):
        nearest = written[(written[1:] / 2 + written[:-1] / 2).searchsorted(mine, "right")]
        mine = np.where(np.abs(nearest - mine) <= 0.5001 * _last_digit(written, nearest), nearest, mine)
    return np.nan_to_num(mine, nan=np.inf), np.nan_to_num(others, nan=np.inf)


def _by_text(column: Column, values: Floats) -> Floats:
    hashes = np.array([*(hash(level.casefold()) for level in column.levels), np.nan], float)
    return np.asarray(hashes[np.nan_to_num(values, nan=-1).astype(int)])


def _last_digit(written: Floats, values: Floats) -> Floats:
    """What the last digit of each value is worth, in a column rounded to some decimals or significant digits.

    Past the sixth digit none is trusted, since other programs store fewer.
    """
    parts = [f"{value:.5e}".split("e") for value in np.abs(written[:: len(written) // 50 + 1]).tolist() if value]
    places = [(len(digits.rstrip("0")) - 1, int(power)) for digits, power in parts]
    significant = max([3, *(digits for digits, _ in places)])
    step = 10.0 ** min((power + 1 - digits for digits, power in places), default=0)
    if len(written) < _FEWEST_PAIRS:  # a few round numbers, such as 100 and 500, are no sign of rounding to hundreds
        step = min(step, 1)
    powers = np.floor(np.log10(np.maximum(np.abs(values), step)))
    return np.asarray(np.maximum(step, 10 ** (powers + 1 - significant)))
