"""The shortcut for a polynomial in each of many groups, against the plain loop."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from engine.cli.library import analyze
from engine.data.sample import Sample, Variable
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from tests.engine.validation.agreement import assert_equals_the_plain_loop, folds_of

ROWS, GROUPS = 240, 25


def table(x, share=0.15):
    """The groups are of very different sizes, and some have a single row."""
    random = np.random.default_rng(0)
    x, shop = x(random), np.minimum(random.geometric(share, ROWS), GROUPS) - 1.0
    y = 1000 + np.sin(x / x.std()) + np.cos(shop) + random.normal(0, 0.3, ROWS)
    return Sample((Variable("shop", "category", tuple(map(str, range(GROUPS)))), Variable("x")), np.c_[shop, x], y)


TABLES = {
    "even": table(lambda random: random.uniform(1, 4, ROWS)),
    "skewed": table(lambda random: random.lognormal(0, 1.5, ROWS), 0.3),
    "years": table(lambda random: random.integers(2000, 2020, ROWS).astype(float)),
    "three doses": table(lambda random: random.choice([0.0, 1.0, 100.0], ROWS)),
    "a far code": table(lambda random: np.where(random.random(ROWS) < 0.1, 9999, random.normal(size=ROWS)), 0.3),
}
TABLES["weights"] = replace(TABLES["even"], weights=10 ** np.random.default_rng(1).uniform(-2, 2, ROWS))


@pytest.mark.parametrize("split", ["kfold", "holdout", "time"])
@pytest.mark.parametrize("name", TABLES)
def test_it_equals_the_plain_loop(name, split):
    recipe = Recipe(Polynomial(max_complexity=7), by="shop", grouping="separate")
    assert_equals_the_plain_loop(recipe, TABLES[name], folds_of(split, ROWS))


def test_leave_one_out_equals_the_plain_loop():
    recipe = Recipe(Polynomial(max_complexity=3), by="shop", grouping="separate")
    assert_equals_the_plain_loop(recipe, TABLES["even"].take(np.arange(60)), folds_of("loo", 60))


def test_slopes_that_differ_only_by_chance_are_set_beside_what_noise_would_give():
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"x": np.tile(np.arange(12.0), 200), "shop": [f"s{row // 12}" for row in range(2400)]})
    frame["y"] = frame.x + frame.index // 12 + random.normal(size=2400)
    verdict = analyze(frame, "y", ["x"], by="shop", degree=1, errors="classical").verdict
    noise = float(verdict.split("where noise alone would give ")[1].split(". ")[0])
    assert noise == pytest.approx(1 / np.sqrt(143), rel=0.05)  # σ / √Σ(x − x̄)²
