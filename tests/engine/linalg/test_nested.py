"""Nested least squares against one `lstsq` for each candidate."""

import numpy as np
import pytest

from engine.linalg.nested import solve_nested
from engine.linalg.qr import r_factor_of


@pytest.mark.parametrize(("rows", "width"), [(40, 9), (300, 120), (120, 120)])
@pytest.mark.parametrize("share", [0.05, 0.6])
@pytest.mark.parametrize("seed", range(3))
def test_it_leaves_out_just_the_columns_that_earlier_ones_make(rows, width, share, seed):
    random = np.random.default_rng(seed)
    matrix, y = random.normal(size=(rows, width)), random.normal(size=rows)
    dependent = sorted({2, *np.flatnonzero(random.random(width) < share).tolist()} - {0})
    for column in dependent:  # every third is all zeros
        matrix[:, column] = matrix[:, random.integers(0, column, 2)].mean(axis=1) * (column % 3)
    sizes = [1, width // 2, width]
    solution = solve_nested(r_factor_of(matrix, y), 0.0, sizes, 3, rows)
    assert list(solution.left_out) == dependent
    for size, sse, predicted in zip(sizes, solution.sse, solution.predict(matrix.copy()), strict=True):
        expected = matrix[:, :size] @ np.linalg.lstsq(matrix[:, :size], y, rcond=1e-10)[0]
        np.testing.assert_allclose(predicted, expected, atol=1e-9)
        assert sse == pytest.approx(np.sum((y - expected) ** 2))
