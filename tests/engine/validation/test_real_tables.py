"""Gaps, scales of y and weights, against statsmodels refitted in each fold."""

import numpy as np
import pytest
import statsmodels.api as sm

from engine.data.sample import Sample, Variable
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.validation.evaluate import evaluate
from engine.validation.folds import Folds

ROWS = 90
FOLDS = Folds(np.arange(ROWS) % 5, 5)
SCALES = {
    None: (lambda y: y, lambda fitted, residuals, weights: fitted),
    "log": (np.log, lambda fitted, residuals, weights: np.exp(fitted) * np.average(np.exp(residuals), weights=weights)),
    "sqrt": (np.sqrt, lambda fitted, residuals, weights: fitted**2 + np.average(residuals**2, weights=weights)),
}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("gappy", [False, True])
@pytest.mark.parametrize("scale", SCALES)
def test_the_validation_error_is_that_of_refitting_by_hand(scale, gappy, weighted):
    random = np.random.default_rng(0)
    x = random.gamma(2, size=(ROWS, 2))
    y = np.exp(x @ [0.3, -0.2] + random.normal(0, 0.3, ROWS))
    weights = random.uniform(0.2, 5, ROWS) if weighted else np.ones(ROWS)
    if gappy:
        x[::4, 1] = np.nan
    forward, back = SCALES[scale]
    errors = []
    for fold in range(FOLDS.count):
        fit, held = FOLDS.fitting(fold), FOLDS.held_out(fold)
        filled = np.where(np.isnan(x), np.nanmedian(x[fit], axis=0), x)
        columns = np.column_stack([np.ones(ROWS), filled, *[np.isnan(x[:, 1])] * gappy])
        line = sm.WLS(forward(y[fit]), columns[fit], weights[fit]).fit()
        predicted = back(line.predict(columns[held]), line.resid, weights[fit])
        errors.append(np.average((y[held] - predicted) ** 2, weights=weights[held]))

    sample = Sample((Variable("a"), Variable("b")), x, y, weights if weighted else None)
    sweep = evaluate(Recipe(Polynomial(max_complexity=1), scale, gappy), sample, FOLDS).sweep
    shares = np.bincount(FOLDS.labels, weights) if weighted else np.ones(FOLDS.count)
    pooled = np.average(errors, weights=shares)  # a ratio estimator, with its standard error below
    assert sweep.cv_mse[1] == pytest.approx(pooled, rel=1e-10)
    deviations = shares / shares.mean() * (np.array(errors) - pooled)
    assert sweep.cv_se[1] == pytest.approx(np.std(deviations, ddof=1) / np.sqrt(FOLDS.count), rel=1e-10)


def test_a_level_that_one_row_has_leaves_every_candidate_available():
    random = np.random.default_rng(1)
    x = np.column_stack([random.normal(size=ROWS), np.r_[2, np.arange(1, ROWS) % 2], np.arange(ROWS) == 3])
    variables = Variable("a"), Variable("kind", "category", ("p", "q", "rare")), Variable("nearly constant")
    sample = Sample(variables, x, x[:, 0] + random.normal(0, 0.1, ROWS))
    sweep = evaluate(Recipe(Polynomial(max_complexity=3)), sample, FOLDS).sweep
    assert sweep.unavailable == (None,) * 4
    assert sweep.cv_mse[1] < 0.02
