"""A typed formula reaches the optimum unaided, and states it as people would."""

import numpy as np
import pytest

from engine import InputError
from engine.data.sample import Sample
from engine.models.curves.family import Curve
from engine.models.curves.fit import CurveFit
from engine.models.curves.path import CurvePath
from tests.engine.models.curves.fitted import bell, fitted, noisy, typed_peaks, values_of

X = np.linspace(0, 10, 51)
HOURS = np.array([0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("formula", "frequency"),
    [
        ("cos(w*x+p)", lambda w: w),
        ("cos(2*pi*w*x+p)", lambda w: w / 2 / np.pi),
        ("cos(2*pi*x/w+p)", lambda w: 2 * np.pi / w),
    ],
)
def test_a_frequency_is_the_lowest_alias_and_a_phase_is_within_a_turn(formula, frequency, seed):
    rate, phase = np.random.default_rng(seed).uniform([2, -3], [14, 3])
    sample = noisy(X + 0.3, 2 * np.exp(-0.2 * (X + 0.3)) * np.cos(rate * (X + 0.3) + phase), 0.02, seed)
    found = values_of(fitted(f"A*exp(-g*x)*{formula}+c", sample))
    assert [found[name] for name in "Awp"] == pytest.approx([2, frequency(rate), phase], abs=0.06)


def test_a_frequency_that_is_given_or_bounded_is_left_as_it_is():
    sample, alias = noisy(X, np.sin(3 * X), 0.02), 3 + 2 * np.pi / 0.2
    for how in ({"start": f"w={alias:.2f}"}, {"constraints": "33<w<36"}):
        assert values_of(fitted("a*sin(w*x+p)", sample, **how))["w"] == pytest.approx(alias, abs=0.02)


@pytest.mark.parametrize(
    ("formula", "constraints"),
    [
        ("A*(exp(-ke*x)-exp(-ka*x))", ""),
        ("A*(exp(-ka*x)-exp(-ke*x))", ""),
        ("ka/(V*(ka-ke))*(exp(-ke*x)-exp(-ka*x))", ""),
        ("A*exp(-ka*x)+B*exp(-ke*x)", "ka>ke>0"),
        ("oral-dose", ""),
    ],
)
def test_rates_do_not_swap_between_subjects(formula, constraints):
    for seed in range(4):
        sample = noisy(HOURS, 12 * (np.exp(-0.09 * HOURS) - np.exp(-(1 + seed) * HOURS)), 0.1, seed)
        assert values_of(fitted(formula, sample, constraints))["ke"] == pytest.approx(0.09, abs=0.01)


def test_an_order_is_kept_against_custom_and_a_circle_is_refused():
    sample = noisy(HOURS, 12 * (np.exp(-0.09 * HOURS) - np.exp(-HOURS)), 0.1)
    found = values_of(fitted("A*(exp(-ke*x)-exp(-ka*x))", sample, "ka<ke"))
    assert found["ka"] == pytest.approx(0.09, abs=0.01) and found["A"] < 0
    with pytest.raises(InputError, match="exceed itself"):
        fitted("A*(exp(-ke*x)-exp(-ka*x))", sample, "ka<ke, ke<ka")


def test_an_order_that_the_rows_contradict_is_named():
    path = Curve("a+b*x", "a>b").fit_path(noisy(X, 1 + 3 * X, 0.1))
    assert "“a” no larger than “b”" in path.objection


@pytest.mark.parametrize("shift", [0, 30, 2000, -1e6])
@pytest.mark.parametrize(
    ("formula", "y"),
    [
        ("a+b*exp(-k*x)", 2 + 5 * np.exp(-0.6 * X)),
        ("a+b*k^x", 2 + 5 * 0.6**X),
        ("exp(a+k*x)", np.exp(1 - 0.4 * X)),
        ("K/(1+A*exp(-k*x))", 9 / (1 + 50 * np.exp(-0.9 * X))),
        ("a*sin(k*x+p)", np.sin(2 * X + 1)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_moving_x_changes_no_rate(formula, y, shift):
    near, far = (fitted(formula, noisy(X + own, y, 0.02)) for own in (0, shift))
    assert values_of(far)["k"] == pytest.approx(values_of(near)["k"], rel=1e-6)
    np.testing.assert_allclose(far.predict(X[:, None] + shift), near.predict(X[:, None]), atol=1e-6)


@pytest.mark.parametrize("count", [3, 12])
def test_a_typed_sum_of_peaks_finds_each_from_left_to_right(count):
    x, random = np.linspace(0, 100, 500), np.random.default_rng(count)
    centres = np.linspace(8, 92, count) + random.uniform(-2, 2, count)
    y = sum(bell(x, random.uniform(1, 3), centre, random.uniform(0.7, 2)) for centre in centres)
    found = fitted(typed_peaks(count), noisy(x, y, 0.05)).values
    np.testing.assert_allclose(found[3::3], centres, atol=0.1)
    assert (found[2:] > 0).all()


def test_forty_parameters_are_the_most():
    variables = Sample.of_pairs(X, X).variables
    assert len(Curve(typed_peaks(12) + "+b2*x^2+b3*x^3").form(variables).names) == 40
    with pytest.raises(InputError, match="over 40 parameters"):
        Curve(typed_peaks(13)).form(variables)
    with pytest.raises(InputError, match="chains over"):
        Curve("a" + "*x" * 300).form(variables)


def test_the_fit_to_all_rows_is_never_worse_than_a_folds():
    sample = noisy(X, bell(X, 3, 2, 0.4) + bell(X, 1, 8, 0.4), 0.05)
    fold = Curve("h*exp(-((x-c)/s)^2/2)").fit_path(sample.take(np.arange(len(X)) % 5 > 0))
    good = fold.predictor(0)
    stuck = CurvePath([CurveFit(good.form, None, np.array([1, 8, 0.4]), sample, good.sizes)])
    assert values_of(stuck.restarted([fold]).predictor(0))["c"] == pytest.approx(2, abs=0.05)
