import numpy as np
import pytest

from engine.linalg.recurrences import lanczos
from engine.validation.fast import compression
from engine.validation.fast.compression import Rows, compressed_block

SIZE = 21


def rows(spread, seed):
    x = np.random.default_rng(seed).lognormal(0, spread, 10_000)
    return x / x.max()


def test_the_samples_cover_no_drift_a_little_and_too_much():
    """The quick recurrence is clean, or corrected by its Gram matrix, or abandoned."""
    found = {}
    for spread in (0.1, 1, 3):
        _, recurrence, gram = lanczos(rows(spread, 0), 1.0, SIZE, drift=0.01)
        found[spread] = (gram is not None, np.triu(recurrence, 2).any())
    assert found == {0.1: (False, False), 1: (True, False), 3: (False, True)}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("spread", [0.1, 0.5, 0.7, 1, 3])
def test_a_block_is_the_rows_in_an_orthonormal_basis(spread, seed):
    check_block(rows(spread, seed), is_even=False)


@pytest.mark.parametrize("power", [1, 1.3, 2, 6])
def test_so_is_one_of_chebyshev_polynomials_which_gives_way_if_the_rows_are_not_even(power, monkeypatch):
    u = 0.3 + 0.5 * np.random.default_rng(0).beta(power, 1, 10_000)
    if power == 1:
        monkeypatch.delattr(compression, "lanczos")
    check_block(u, is_even=True)


def check_block(u, is_even):
    y = 1 + u - u**3
    block, basis = compressed_block(Rows(u, y), SIZE, True, is_even), np.empty((SIZE, len(u)))
    block.to_rows(np.eye(SIZE), basis)
    times_x = np.diag(block.diagonal) + np.diag(block.coupling[:-1], 1) + np.diag(block.coupling[:-1], -1)
    np.testing.assert_allclose(basis @ basis.T, np.eye(SIZE), atol=1e-12)
    np.testing.assert_allclose(times_x[:-1] @ basis, u * basis[:-1], atol=1e-12)
    np.testing.assert_allclose(block.ones @ basis, 1, atol=1e-12)
    np.testing.assert_allclose(block.y @ basis, y, atol=1e-12)
    assert np.sqrt(block.leftover / len(u)) < 1e-15, "an exact fit leaves only the rounding of y"
