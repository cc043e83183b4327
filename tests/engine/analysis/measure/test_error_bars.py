"""Error bars are absolute, in y and in x."""

import numpy as np
import pytest
from scipy.optimize import least_squares

from engine import InputError, analyze
from engine.analysis.analyst import analyse
from engine.project import columns, edits
from engine.project.weights import with_weights
from tests.engine.projects import table_of

X = np.arange(1.0, 9)
BARS = 0.06 + 0.04 * X


def line(scatter=1.0, seed=0, **options):
    y = 1 + 2 * X + scatter * BARS * np.random.default_rng(seed).normal(size=8)
    return y, analyze({"x": X, "y": y, "dy": BARS}, "y", "x", degree=1, y_error="dy", **options)


def test_the_covariance_is_not_rescaled():
    y, result = line(0.3)
    (slope, intercept), covariance = np.polyfit(X, y, 1, w=1 / BARS, cov="unscaled")
    model, errors = result.model, np.sqrt(np.diag(covariance))[::-1]
    np.testing.assert_allclose([model.coefficients, model.standard_errors], [[intercept, slope], errors])
    assert model.high[1] - slope == pytest.approx(1.959964 * errors[1])
    assert model.chi_squared == pytest.approx(np.sum(((y - intercept - slope * X) / BARS) ** 2))
    assert f"The slope is {slope:.3f} ± {errors[1]:.3f}, with χ² = " in result.verdict


def test_bars_that_are_too_small_are_widened_and_it_is_said():
    y, result = line(4)
    np.testing.assert_allclose(
        result.model.standard_errors[::-1], np.diag(np.polyfit(X, y, 1, w=1 / BARS, cov=True)[1]) ** 0.5
    )
    assert "error-bars-too-small" in [each.code for each in result.warnings] and "widened" in result.verdict


def test_a_line_stays_unless_chi_squared_calls_for_a_curve():
    def degree(seed, bend):
        y = 1 + 2 * X + bend * X**2 + BARS * np.random.default_rng(seed).normal(size=8)
        return analyze({"x": X, "y": y, "dy": BARS}, "y", "x", y_error="dy").model.complexity

    assert sum(degree(seed, 0) == 1 for seed in range(40)) >= 38 and degree(0, 0.15) == 2


def test_a_value_derived_from_a_line_follows_its_slope():
    model = line(derive=["g = 4*pi^2/slope", "gap = intercept - slope"])[1].model
    slope, error, own = model.coefficients[1], model.standard_errors[1], model.derived["g"]
    assert (own.value, own.standard_error) == pytest.approx((4 * np.pi**2 / slope, 4 * np.pi**2 * error / slope**2))
    assert own.low * own.high == pytest.approx(own.value**2)
    with pytest.raises(InputError, match="Use intercept or slope"):
        line(derive="t = 1/k")


@pytest.mark.parametrize(
    ("options", "function", "truth"),
    [
        ({"degree": 1}, lambda x, a, b: a + b * x, [1, 2]),
        ({"curve": "michaelis-menten"}, lambda x, vmax, km: vmax * x / (km + x), [20, 3]),
    ],
)
def test_errors_in_x_give_the_orthogonal_distance_fit(options, function, truth):
    random, dx = np.random.default_rng(1), 0.3 - 0.02 * X
    x, y = X + dx * random.normal(size=8), function(X, *truth) + BARS * random.normal(size=8)

    def distances(values):
        return np.concatenate([(y - function(values[2:], *values[:2])) / BARS, (x - values[2:]) / dx])

    theirs = least_squares(distances, [*truth, *x], xtol=1e-14, ftol=1e-14, jac="3-point")
    errors = np.sqrt(np.diag(np.linalg.inv(theirs.jac.T @ theirs.jac)))[:2]
    model = analyze({"x": x, "y": y, "dx": dx, "dy": BARS}, "y", "x", y_error="dy", x_error="dx", **options).model
    named = [(each.value, each.standard_error) for each in model.parameters.values()]
    ours = np.transpose(named) if named else [model.coefficients, model.standard_errors]
    np.testing.assert_allclose(ours, [theirs.x[:2], errors], rtol=1e-5)
    assert model.chi_squared == pytest.approx(2 * theirs.cost)


def test_bars_follow_their_columns_and_give_way_to_weights():
    project = edits.opened_table(table_of(I=X, dI=BARS, V=2 * X + BARS**2, dV=BARS), "bench")
    assert (project.y_error, project.x_error, project.goal) == ("dV", "dI", "estimate")
    swapped = edits.with_target(project, "I")
    assert (swapped.y_error, swapped.x_error) == ("dI", "dV")
    assert analyse(columns.with_name(project, "dV", "spread")).model.chi_squared
    assert analyse(with_weights(project, "1/x")).model.chi_squared is None
    assert edits.with_family(edits.with_family(project, "forecast"), "polynomial").y_error == "dV"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"y_error": "zero"}, "not above zero in row 1"),
        ({"y_error": "y"}, "cannot be an error bar"),
        ({"y_error": "dq"}, "no column named"),
        ({"x_error": "dy"}, "weighed against those in y"),
        ({"y_error": "dy", "weights": "1/x"}, "already say how much"),
        ({"y_error": "dy", "transform_y": "log"}, "own units"),
    ],
)
def test_bars_that_cannot_be_used_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        analyze({"x": X, "y": X**1.1, "dy": BARS, "zero": X - 1}, "y", "x", **options)
