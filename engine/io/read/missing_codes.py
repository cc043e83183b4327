"""Values such as -999 that stand for a missing cell, told by their spelling and by lying far outside the others."""

import re
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.problems import Notice
from ...base.wording import counted, listed
from ...data.table import Column, Table
from .wording import quoted

# Surveys number their reasons down from the nines: -99 refused, -98 does not know, -88 not asked.
CODE = re.compile(r"-?(?:9{2,}(?:\.9+)?|999\.25|9{2,}[78]|8{4,}|7{4,})|-(?:9[78]|8{2,}|7{2,})")
MOST_CODES = 3  # at each end of a column
YEAR_9999 = float(np.datetime64("9999-01-01").astype(int))
FAR = 3
FEWEST_BELOW = 6  # among fewer cells, one large value is no surprise


def without_missing_codes(table: Table, earlier: Mapping[str, Column]) -> tuple[Table, list[Notice]]:
    """`earlier` has a project's own column for those of a later file, which may be too short to judge alone."""
    found = [without_codes(column, earlier.get(column.name)) for column in table.columns]
    return Table(tuple(column for column, _ in found)), [notice for _, notices in found for notice in notices]


def without_codes(column: Column, earlier: Column | None = None) -> tuple[Column, list[Notice]]:
    if column.kind == "category" or not len(column.values):
        return column, []
    known = earlier.values if earlier and earlier.kind == column.kind else np.empty(0)
    judge = _date_codes if column.kind == "date" else _number_codes
    # A code that the project holds as a value was kept on purpose.
    sure, doubtful = (
        [code for code in codes if code in column.values and code not in known]
        for codes in judge(np.concatenate([column.values, known]) if len(known) else column.values)
    )
    notices, name = [], f"Column {quoted(column.name)}"
    if sure:
        coded = np.isin(column.values, sure)
        message = (
            f"{name}: {listed([column.text(code) for code in sure])}, far outside the other values, "
            f"was read as missing in {counted(int(coded.sum()), 'cell')}. "
            "If it is a real value, choose “Keep codes such as -999” (--keep-codes)."
        )
        notices.append(Notice("missing-code", message))
        column = replace(column, values=np.where(coded, np.nan, column.values))
    for code in doubtful:
        message = (
            f"{name}: {column.text(code)} lies far from the other values and was read as a number. "
            "If it means “no value”, add it as a missing mark."
        )
        notices.append(Notice("possible-missing-mark", message))
    return column, notices


def _date_codes(days: Floats) -> tuple[list[float], list[float]]:
    never = days >= YEAR_9999
    return (np.unique(days[never]).tolist() if never.any() and (days < YEAR_9999 / 2).any() else []), []


def _number_codes(values: Floats) -> tuple[list[float], list[float]]:
    """Those that are surely codes, and those that may be."""
    if not (_is_code(float(np.fmin.reduce(values))) or _is_code(float(np.fmax.reduce(values)))):
        return [], []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    low, high = _run_of_codes(distinct, -1), _run_of_codes(distinct[::-1], 1)
    if low + high >= len(distinct):
        return [], []
    sure, doubtful = list[float](), list[float]()
    # The innermost of a run may be a real value, as 99 is in a column of percentages that also holds 999.
    for count in range(low, 0, -1):
        code, rest = distinct[count - 1], distinct[count : len(distinct) - high]
        if _is_far_below(code, rest, bool(counts[:count].sum() > 1)):
            sure += distinct[:count].tolist()
            break
        if rest[0] > 0.6 * code and code <= -99:
            doubtful.append(float(code))
    for count in range(high, 0, -1):
        code, rest = distinct[-count], distinct[low:-count]
        repeated = bool(counts[-count:].sum() > 1)
        if (repeated or counts[low:-count].sum() >= FEWEST_BELOW) and _is_far_above(code, rest, repeated):
            sure += distinct[-count:].tolist()
            break
        if code > max(100, FAR * rest[-1]):
            doubtful.append(float(code))
    return sure, doubtful


def _is_far_below(code: float, rest: Floats, repeated: bool) -> bool:
    beyond = rest[0] - code > np.ptp(rest)
    if rest[0] >= 0:  # a lone -77 may be the one loss among gains
        return bool(code <= -99 or repeated or beyond)
    return bool(len(rest) > 1 and code < 2 * rest[0] and (beyond or code <= min(-999, 10 * rest[0])))


def _is_far_above(code: float, rest: Floats, repeated: bool) -> bool:
    """A large value can be real, so it must lie further out than a long tail or a list of prices would put it."""
    if rest[-1] <= 0:
        return len(rest) > 1
    sizes = np.abs(rest[rest != 0])
    prices = 2 * sum(f"{size:.10g}".endswith("9") for size in sizes[-20:]) > len(sizes[-20:])
    if prices or len(rest) < 2 or code < (FAR if code > 100 else 5) * sizes.max():
        return False
    return repeated or bool(code / sizes.max() > sizes.max() / np.median(sizes))


def _run_of_codes(outermost_first: Floats, sign: int) -> int:
    ends = outermost_first[:MOST_CODES].tolist()
    return next((at for at, value in enumerate(ends) if not (value * sign > 0 and _is_code(value))), len(ends))


def _is_code(value: float) -> bool:
    # Seven digits hide the error of single precision, in which -99.99 is often stored.
    return CODE.fullmatch(f"{value:.7g}" if value % 1 else f"{value:.0f}") is not None
