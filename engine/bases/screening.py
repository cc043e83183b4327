"""Keep the numeric inputs that are most correlated with y. Categories are always kept."""

import numpy as np

from ..arrays import Floats, Ints
from ..progress import pulse
from ..sample import Sample

_CELLS_AT_ONCE = 200_000


def screened(sample: Sample, keep: int | None) -> list[int]:
    numeric = sample.numeric()
    if keep is None or keep >= len(numeric):
        return numeric
    x, y = _centred(sample, numeric)
    return [numeric[position] for position in _strongest(y @ x, np.einsum("ij,ij->j", x, x), keep)]


def screened_without_each_row(sample: Sample, keep: int | None) -> list[tuple[list[int], Ints]]:
    """Each set of inputs that leaving out one row can keep, with the rows that lead to it.

    Without row i, a centred sum of products falls by n / (n - 1) · dxᵢ · dyᵢ.
    """
    numeric, rows = sample.numeric(), len(sample)
    if keep is None or keep >= len(numeric):
        return [(numeric, np.arange(rows))]
    x, y = _centred(sample, numeric)
    products, squares, weight = y @ x, np.einsum("ij,ij->j", x, x), rows / (rows - 1)
    kept = np.empty((rows, keep), int)
    for chunk in np.array_split(np.arange(rows), min(rows, 1 + x.size // _CELLS_AT_ONCE)):
        pulse()
        remaining = squares - weight * x[chunk] ** 2
        kept[chunk] = np.array(numeric)[_strongest(products - weight * x[chunk] * y[chunk, None], remaining, keep)]
        # Subtraction leaves no digits when one row holds nearly all of a column's spread.
        dominant = (remaining < 1e-6 * squares).any(axis=1) | (weight * y[chunk] ** 2 > (1 - 1e-6) * (y @ y))
        for row in chunk[dominant]:
            kept[row] = screened(sample.take(np.arange(rows) != row), keep)
    choices, choice_of_row = np.unique(kept, axis=0, return_inverse=True)
    return [(choice.tolist(), np.flatnonzero(choice_of_row == index)) for index, choice in enumerate(choices)]


def _centred(sample: Sample, numeric: list[int]) -> tuple[Floats, Floats]:
    x = sample.x[:, numeric] - sample.x[0, numeric]  # a constant column becomes exactly zero
    return x - x.mean(axis=0), sample.y - sample.y.mean()


def _strongest(products: Floats, squares: Floats, keep: int) -> Ints:
    strength = np.abs(products) / np.sqrt(np.where(squares > 0, squares, np.inf))
    # Rounded, so that columns which tie but for rounding are always taken in their own order.
    strength = np.round(strength / np.maximum(strength.max(axis=-1, keepdims=True), 1e-300), 10)
    return np.sort(np.argsort(-strength, axis=-1, kind="stable")[..., :keep], axis=-1)
