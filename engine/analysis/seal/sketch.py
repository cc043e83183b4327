"""Recognising the same rows in another table, from a few digests of their values.

A token is a rounded target, alone or with the same row's cells in other columns, and the number of rows that have it.
The count is what tells a copy from new data: two samples of ratings share every value, but under 37% of their tokens,
since that is the greatest chance of any one count above zero. Only the tokens with the smallest digests are kept, which
picks the same ones from every copy of the rows, whatever their order.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats
from ...data.table import Table
from ...validation.grouped import row_keys

Tokens = NDArray[np.uint64]  # ascending; a digest in the high bits, and a count in the low ones
Sketch = tuple[Tokens, ...]

_PRECISIONS = (9, 16, 30)  # in bits: the coarse survives rounding, and the fine tells apart rows that lie close
_PARTNERS = 3
_KEPT = 128
_COMMON = 0.4  # a target with more than this share of the rows says too little of any one
_MOST_COUNT = np.uint64(2**20 - 1)
_ALL = np.uint64(2**64 - 1)


def sketch_of(table: Table, target: str) -> Sketch:
    return tuple(_token_sets(table.column(target).values, _partners(table, target)))


def same_rows(one: Sketch, other: Sketch) -> bool:
    """Whether most of the smaller table's rows are in the larger."""
    if not (one and other) or np.isin(np.concatenate(one), np.concatenate(other)).sum() < 13:  # as few as can match
        return False
    return any(_match(ours, theirs) for ours in one for theirs in other)


def _match(ours: Tokens, theirs: Tokens) -> bool:
    end = min(tokens[-1] if len(tokens) >= _KEPT else _ALL for tokens in (ours, theirs))
    compared = min(np.count_nonzero(ours <= end), np.count_nonzero(theirs <= end))
    # Three and a half standard deviations above the tosses of a coin.
    return bool(len(np.intersect1d(ours, theirs, assume_unique=True)) > compared / 2 + 1.75 * compared**0.5)


def _token_sets(targets: Floats, partners: list[Floats]) -> Iterator[Tokens]:
    for bits in _PRECISIONS:
        rounded = _rounded(targets, bits)
        values, counts = np.unique(rounded[~np.isnan(targets)], return_counts=True)
        if len(values) < 2:
            continue
        # Two tables of mostly zeros would agree on most days, or row numbers, without being the same.
        telling = ~np.isnan(targets) & ~np.isin(rounded, values[counts > _COMMON * counts.sum()])
        alone = rounded[telling]
        pairs = [row_keys([alone, _rounded(partner[telling], bits)]) for partner in partners]
        together = [np.sum(pairs, axis=0)] if len(pairs) > 1 else []  # a sum has no order
        yield from map(_smallest, [row_keys([alone]), *pairs, *together])


def _smallest(digests: Tokens) -> Tokens:
    few = digests[digests < _ALL // np.uint64(len(digests) // (50 * _KEPT) + 1)]  # saves sorting them all
    distinct, counts = np.unique(few & ~_MOST_COUNT, return_counts=True)
    if len(distinct) < _KEPT:
        distinct, counts = np.unique(digests & ~_MOST_COUNT, return_counts=True)
    return np.asarray(distinct[:_KEPT] | np.minimum(counts[:_KEPT].astype(np.uint64), _MOST_COUNT))


def _rounded(values: Floats, bits: int) -> Floats:
    dropped = np.uint64(52 - bits)
    half = np.uint64(1) << (dropped - np.uint64(1))
    return (((values + 0.0).view(np.uint64) + half) >> dropped << dropped).view(float)


def _partners(table: Table, target: str) -> list[Floats]:
    """The columns that best tell rows apart, chosen with no regard to their names or order."""

    def variety(values: Floats) -> tuple[int, float]:
        distinct = np.unique(values[:: len(values) // 1000 + 1])
        return len(distinct).bit_length(), float(np.nanmax(np.abs(distinct), initial=0))

    others = [column.values for column in table.columns if column.kind != "category" and column.name != target]
    return sorted(others, key=variety, reverse=True)[:_PARTNERS]
