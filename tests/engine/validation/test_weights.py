"""Every shortcut for a fixed basis takes weights, and still equals the plain loop."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.study import study_of
from engine.data.sample import Sample
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.validation.fast import compression, leverages, one_input, shared_basis
from tests.engine.projects import MODELS, mixed
from tests.engine.validation.agreement import assert_equals_the_plain_loop, folds_of
from tests.engine.validation.test_shortcuts import SPREADS

WEIGHTS = {
    "counts": lambda random, x: random.integers(1, 9, len(x)) * 1e6,
    "falling with x": lambda random, x: 1e-6 / (x - x.min() + 0.01) ** 2,
    "one heavy row": lambda random, x: np.where(np.arange(len(x)) == 3, 1e4, 1.0),
}
every_weighting = pytest.mark.parametrize("weighting", WEIGHTS)


@every_weighting
@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize(("split", "rows"), [("kfold", 30), ("kfold", 400), ("time", 400), ("loo", 20), ("loo", 70)])
def test_a_polynomial_in_one_input(split, rows, spread, weighting, monkeypatch):
    for module in (compression, leverages):  # so that small tables are cut into several blocks
        monkeypatch.setattr(module, "BLOCK_ROWS", 40)
    monkeypatch.setattr(leverages, "_PLAIN_ROWS", 30)
    monkeypatch.setattr(one_input, "_PLAIN_ROWS_A_FOLD", 3)
    random = np.random.default_rng(0)
    x = SPREADS[spread](random, rows)
    sample = Sample.of_pairs(x, 5 + np.sin(x) + random.normal(0, 0.3, rows))
    sample = replace(sample, weights=WEIGHTS[weighting](random, x))
    assert_equals_the_plain_loop(Recipe(Polynomial(4)), sample, folds_of(split, rows), rtol=1e-6)


@every_weighting
@pytest.mark.parametrize(
    ("name", "split"),
    [(name, split) for name in MODELS for split in ("kfold", "time", "loo") if split == "loo" or "screen" not in name],
)
def test_every_family(name, split, weighting, monkeypatch):
    rows = 36 if split == "loo" else 900
    monkeypatch.setattr(shared_basis, "MANY_ROWS", 100)
    sample = study_of(mixed(rows)).sample
    sample = replace(sample, weights=WEIGHTS[weighting](np.random.default_rng(0), sample.x[:, 0]))
    assert_equals_the_plain_loop(MODELS[name], sample, folds_of(split, len(sample)), rtol=1e-6)
