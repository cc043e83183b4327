"""The additive model where the rows give out, and wherever zero lies."""

import numpy as np
import pytest

from engine.models.additive.growth import grow
from engine.models.encoding import learn_lines


def predicted(x, y, new):
    stage = grow(x, y, None, [])[-1]
    return stage.combine(stage.columns(np.array(new, float)))


def rows(seed=0, count=200):
    random = np.random.default_rng(seed)
    return random.uniform(0, 10, count), random.normal(size=count), random.normal(0, 0.3, count)


@pytest.mark.parametrize("far", [-40, 50])
def test_it_follows_a_clear_trend_however_far(far):
    a, b, noise = rows()
    y = 3 * a + np.sin(b) - 20 + noise
    assert predicted(np.column_stack([a, b]), y, [[far, 0]]) == pytest.approx(3 * far - 20, rel=0.05)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("side", [1, -1])
def test_it_stays_on_a_plateau(seed, side):
    a, b, noise = rows(seed)
    y = 50 * np.tanh(a / 2) + b + noise
    assert predicted(np.column_stack([side * a, b]), y, [[side * 12, 0]]) == pytest.approx(50, abs=1)


def test_a_slip_in_a_minor_input_does_little_harm():
    a, b, noise = rows()
    ordinary, slip = predicted(np.column_stack([a, b]), 3 * a + 0.1 * b + noise, [[5, 2], [5, 2000]])
    assert slip == pytest.approx(ordinary, abs=1)


@pytest.mark.parametrize("shift", [2000, -2000])
def test_where_zero_lies_changes_no_prediction(shift):
    a, b, noise = rows()
    x, new = np.column_stack([a, np.exp(b)]), np.array([[1, 0.01], [5, 1], [12, 60]])
    y = a * b + noise
    np.testing.assert_allclose(predicted(x + shift, y, new + shift), predicted(x, y, new), rtol=1e-6)


def test_the_logarithm_finds_its_own_origin():
    values = 70 + np.random.default_rng(0).lognormal(0, 1, 5000)
    assert learn_lines(values[:, None], 0)[-1].shift == pytest.approx(-70, abs=0.05)
