import numpy as np
import pytest

from engine.analysis.seal.sketch import same_rows, sketch_of
from engine.data.table import Table

TARGETS = {
    "measured": lambda x, noise: 3 * x + noise,
    "far from zero": lambda x, noise: 2_450_000 + 3 * x + noise,
    "ratings": lambda x, noise: np.clip(np.round(3 + x + noise), 1, 5),
    "mostly zeros": lambda x, noise: np.round(np.maximum(x + noise - 1, 0) * 9),
    "prices": lambda x, noise: 500 * np.round(300 * np.exp((x + noise) / 4)),
}


def drawn(kind, rows, seed=0):
    x, z, noise = np.random.default_rng(seed).normal(size=(3, rows))
    return {"day": np.arange(rows) * 1.0, "x": x, "z": z, "y": TARGETS[kind](x, noise)}


def sketch(columns, target="y"):
    return sketch_of(Table.of_numbers(columns), target)


def each(change):
    return lambda columns: {name: change(values) for name, values in columns.items()}


COPIES = {
    "extra column": lambda columns: {"extra": np.sqrt(columns["day"]), **columns},
    "fewer columns": lambda columns: {"x": columns["x"], "y": columns["y"]},
    "renamed and reordered": lambda c: {"y": c["y"], "c": c["z"], "b": c["x"], "a": c["day"]},
    "sorted": lambda columns: each(lambda values: values[np.argsort(columns["x"])])(columns),
    "filtered": lambda columns: each(lambda values: values[columns["z"] > 0.3])(columns),
    "edited": lambda columns: {**columns, "y": columns["y"] + (columns["day"] % 25 == 0)},
    "appended": each(lambda values: np.concatenate([values, values[:30] + 1])),
    "rounded": each(lambda values: values.round(4)),
}


@pytest.mark.parametrize("rows", [300, 30_000])
@pytest.mark.parametrize("kind", TARGETS)
def test_a_copy_is_recognised(kind, rows):
    columns = drawn(kind, rows)
    original = sketch(columns)
    assert [name for name, copied in COPIES.items() if not same_rows(original, sketch(copied(columns)))] == []


@pytest.mark.parametrize("kind", TARGETS)
def test_new_rows_from_the_same_source_are_not(kind):
    sketches = [
        sketch(drawn(kind, rows, seed)) for seed, rows in enumerate([15, 40, 40, 300, 300, 300, 9000, 9000] * 2)
    ]
    assert not any(same_rows(one, other) for index, one in enumerate(sketches) for other in sketches[:index])


def test_gaps_and_constants_are_no_evidence():
    blank = sketch({"x": np.arange(99.0), "y": np.full(99, np.nan)})
    constant = sketch({"x": np.arange(99.0), "y": np.ones(99)})
    assert not same_rows(blank, blank) and not same_rows(constant, constant)
