"""A candidate whose error rounding would decide gets a reason, never a number."""

from decimal import Decimal, localcontext

import numpy as np
import pytest

from engine.analysis.study import study_of
from engine.project import edits
from tests.engine.projects import project_of


def wave(phase):
    """Its sine and cosine, by their series."""
    terms = [Decimal(1)]
    for power in range(1, 300):
        terms.append(terms[-1] * phase / power)
    return [sum(terms[start::4]) - sum(terms[start + 2 :: 4]) for start in (1, 0)]


def exact_left_out_mse(x, y, trend, harmonics):
    """By Gaussian elimination in 120 digits."""
    errors = []
    with localcontext(prec=120):
        turn = Decimal(2 * np.pi)
        for _ in range(3):
            turn -= wave(turn)[0]
        for row in range(len(x)):
            period = Decimal(np.ptp(np.delete(x, row)))
            table = np.array(
                [
                    [1, *(u ** (power + 1) for power in range(trend))]
                    + [value for h in range(1, harmonics + 1) for value in wave(turn * (h * u / period % 1))]
                    + [Decimal(target)]
                    for u, target in zip(map(Decimal, x), y, strict=True)
                ]
            )
            fitting = np.delete(table, row, axis=0) + Decimal(0)
            rest = np.vstack([fitting[:, :-1].T @ fitting, table[row]])
            while len(rest) > 1:
                rest = rest[1:, 1:] - np.outer(rest[1:, 0], rest[0, 1:]) / rest[0, 0]
            errors.append(float(rest[0, 0]))
    return np.mean(np.square(errors))


@pytest.mark.parametrize("trend", [0, 3])
@pytest.mark.parametrize("far", [30, 1e3, 1e6])
def test_fourier_terms_beside_far_points_are_right_or_unscored(far, trend):
    random = np.random.default_rng(0)
    x, y = np.append(random.normal(size=16), [far, far]), random.normal(size=18)
    project = edits.with_model(project_of(x=x, y=y), family="fourier", max_complexity=4, trend_degree=trend)
    sweep = study_of(edits.with_validation(project, method="loo")).sweep
    top = int(np.flatnonzero(np.isfinite(sweep.cv_mse))[-1])
    assert sweep.cv_mse[top] == pytest.approx(exact_left_out_mse(x, y, trend, top), rel=1e-5)
    assert all("nearly alike" in reason for reason in sweep.unavailable[top + 1 :])
    assert far == 30 or top < 4


def test_a_harmonic_that_monthly_rows_cannot_show_is_only_left_out():
    x = 2000 + np.arange(120) / 12
    project = edits.with_model(project_of(x=x, y=np.sin(7 * x)), family="fourier", max_complexity=6, period=1.0)
    assert not any(study_of(project).sweep.unavailable)
