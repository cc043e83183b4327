"""Keep the numeric inputs that are most correlated with y. Categories are always kept."""

from collections import defaultdict

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.progress import batches
from ..data.sample import Sample


def screened(sample: Sample, keep: int | None) -> list[int]:
    numeric = sample.numeric()
    if keep is None or keep >= len(numeric):
        return numeric
    _, products, squares = _sums(sample, numeric)
    return [numeric[position] for position in _strongest(products, squares, keep)]


def screened_without_each_row(sample: Sample, keep: int | None) -> list[tuple[list[int], Ints]]:
    """Each set of inputs that leaving out one row can keep, with the rows that lead to it.

    Without row i, a centred sum of products falls by n / (n - 1) · dxᵢ · dyᵢ.
    """
    numeric, count = sample.numeric(), len(sample)
    if keep is None or keep >= len(numeric):
        return [(numeric, np.arange(count))]
    means, products, squares = _sums(sample, numeric)
    y, weight, inputs = sample.y - sample.y.mean(), count / (count - 1), np.array(numeric)
    # Subtraction leaves no digits when one row holds nearly all of a column's spread.
    dominates_y = weight * y**2 > (1 - 1e-6) * (y @ y)
    rows_of: dict[tuple[int, ...], list[Ints]] = defaultdict(list)
    for batch in batches(count, len(numeric) + 20):
        rows, x = np.arange(*batch.indices(count)), sample.x[batch, inputs] - sample.x[0, inputs] - means
        remaining = squares - weight * x**2
        kept = inputs[_strongest(products - weight * x * y[batch, None], remaining, keep)]
        for at in np.flatnonzero((remaining < 1e-6 * squares).any(axis=1) | dominates_y[batch]):
            kept[at] = screened(sample.take(np.arange(count) != rows[at]), keep)
        choices, choice_of_row = np.unique(kept, axis=0, return_inverse=True)
        for index, choice in enumerate(choices.tolist()):
            rows_of[tuple(choice)].append(rows[choice_of_row.ravel() == index])
    return [(list(choice), np.concatenate(rows)) for choice, rows in rows_of.items()]


def _sums(sample: Sample, numeric: list[int]) -> Floats:
    """Three rows: each input's mean less its first value, then its centred sums of products with y and of squares."""
    y, sums = sample.y - sample.y.mean(), np.empty((3, len(numeric)))
    for batch in batches(len(numeric), len(sample)):
        x = sample.x[:, numeric[batch]] - sample.x[0, numeric[batch]]  # a constant column becomes exactly zero
        means = x.mean(axis=0)
        x -= means
        sums[:, batch] = means, y @ x, np.einsum("ij,ij->j", x, x)
    return sums


def _strongest(products: Floats, squares: Floats, keep: int) -> Ints:
    strength = np.abs(products) / np.sqrt(np.where(squares > 0, squares, np.inf))
    # Rounded, so that columns which tie but for rounding are always taken in their own order.
    strength = np.round(strength / np.maximum(strength.max(axis=-1, keepdims=True), 1e-300), 10)
    return np.sort(np.argsort(-strength, axis=-1, kind="stable")[..., :keep], axis=-1)
