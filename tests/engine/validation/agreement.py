"""Holding a shortcut equal to the plain loop, on rows that are given directly."""

import numpy as np

from engine.validation.evaluate import evaluate
from engine.validation.folds import NEVER_HELD_OUT, Folds
from engine.validation.refits import Accelerator


def folds_of(split, rows):
    order = np.random.default_rng(0).permutation(rows)
    return {
        "kfold": Folds(order % 4, 4),
        "holdout": Folds(np.where(order < rows // 4, 0, NEVER_HELD_OUT), 1),
        "time": Folds(np.maximum(np.arange(rows) * 5 // rows - 2, NEVER_HELD_OUT), 3, forward=True),
        "loo": Folds.leave_one_out(rows),
    }[split]


def assert_equals_the_plain_loop(recipe, sample, folds, rtol=1e-7):
    """Fails too if no shortcut takes it on. Returns both evaluations."""
    fast, plain = evaluate(recipe, sample, folds), evaluate(recipe, sample, folds, accelerators=[])
    assert isinstance(fast._refits, Accelerator)
    assert fast.sweep.unavailable == plain.sweep.unavailable
    for name in ("train_mse", "cv_mse", "cv_se"):
        np.testing.assert_allclose(getattr(fast.sweep, name), getattr(plain.sweep, name), rtol=rtol, err_msg=name)
    last, close = (
        int(np.flatnonzero(np.isfinite(plain.sweep.cv_mse))[-1]),
        {"rtol": rtol, "atol": rtol * sample.y.std()},
    )
    np.testing.assert_allclose(fast.held_out_residuals(last), plain.held_out_residuals(last), **close)
    np.testing.assert_allclose(fast.residuals(last), plain.residuals(last), **close)
    for fold in (None, folds.count - 1):
        np.testing.assert_allclose(*(each.fit(last, fold).predict(sample.x) for each in (fast, plain)), **close)
    leverages = (each.fit(last).predictor.leverage(plain.prepared.x) for each in (fast, plain))
    np.testing.assert_allclose(*leverages, rtol=100 * rtol)
    return fast, plain
