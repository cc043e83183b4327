"""The shortcuts for a category with hundreds of levels, against one level at a time on dense matrices."""

import numpy as np
import pytest
from msgspec.structs import astuple
from scipy.stats import f_oneway

from engine.analysis.inference import contrasts
from engine.analysis.inference.model import FittedModel
from engine.data.sample import Sample, Variable
from engine.linalg import sandwich, sparse
from engine.models import design
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.validation.evaluate import evaluate
from tests.engine.validation.agreement import folds_of


def model_of(**settings):
    random = np.random.default_rng(0)
    x = np.column_stack([random.normal(size=300), np.arange(300) % 20])
    y = 1.0 + random.poisson(np.exp(1 + x[:, 0] / 3 + np.cos(x[:, 1])))
    sample = Sample((Variable("a"), Variable("shop", "category", tuple(map(str, range(20))))), x, y)
    return FittedModel.of(evaluate(Recipe(Polynomial(2), **settings), sample, folds_of("kfold", 300)), 2, "y")


def numbers(effects):
    return [
        [each.end, each.value, each.low, each.high, each.p_value, *(astuple(each.ratio) if each.ratio else ())]
        for each in effects
    ]


@pytest.mark.parametrize("settings", [{}, {"scale": "log"}, {"loss": "poisson"}], ids=str)
def test_all_levels_at_once_equal_one_at_a_time(settings, monkeypatch):
    slow = contrasts.effects_of(model_of(**settings), 1)
    for name in ("_MOST_TESTED", "_LARGE_MODEL"):
        monkeypatch.setattr(contrasts, name, 0)
    for name in ("_MANY_LEVELS", "_MANY_CELLS"):
        monkeypatch.setattr(design, name, 1)
    monkeypatch.delattr(contrasts, "_between")
    np.testing.assert_allclose(numbers(contrasts.effects_of(model_of(**settings), 1)), numbers(slow), rtol=1e-6)


def test_a_wide_sandwich_has_the_same_covariance_where_it_is_singular(monkeypatch):
    random = np.random.default_rng(0)
    basis = np.linalg.qr(np.column_stack([np.eye(40)[:, :2], random.normal(size=(40, 5))])).Q
    residuals = random.normal(size=40)
    by_qr = sandwich.Sandwich.of_rows(basis, residuals).root
    monkeypatch.setattr(sparse, "_WIDE", 0)
    root = sandwich.Sandwich.of_rows(basis, residuals).root
    np.testing.assert_allclose(root @ root.T, by_qr @ by_qr.T, atol=1e-12)


def test_hundreds_of_levels_are_tested_together_by_the_f_test():
    random, codes = np.random.default_rng(0), np.arange(960) % 320
    y = random.normal(size=960) + random.normal(0, 0.2, 320)[codes]
    sample = Sample((Variable("shop", "category", tuple(map(str, range(320)))),), codes[:, None] * 1.0, y)
    model = FittedModel.of(evaluate(Recipe(Polynomial(1)), sample, folds_of("holdout", 960)), 1, "y")
    expected = f_oneway(*y.reshape(3, 320).T).pvalue
    assert contrasts.joint_p(model, contrasts.effects_of(model, 0)) == pytest.approx(expected)
