"""Small projects for the engine's tests."""

import numpy as np
from msgspec.structs import replace

from engine.data.table import Column, Table
from engine.io.typed_cells import with_typed
from engine.models.recipe import flat_settings, recipe_of
from engine.project import edits
from engine.project.project import new_project


def recipe(**settings):
    return recipe_of(settings)


def edited(original, **settings):
    return recipe_of(flat_settings(original) | settings)


# One of each family, on the inputs of `mixed`.
MODELS = {
    "polynomial": recipe(max_complexity=3),
    "interactions": recipe(max_complexity=2, interactions=True),
    "no intercept": recipe(max_complexity=3, intercept=False),
    "screening": recipe(max_complexity=2, keep_top=1),
    "features": recipe(family="features", features="log(a), b^2, a*c"),
    "spline": recipe(family="spline", max_complexity=3),
    "screened spline": recipe(family="spline", max_complexity=2, keep_top=2),
    "fourier": recipe(family="fourier", max_complexity=2),
    "ridge": recipe(family="ridge", ridge_degree=2),
    "screened ridge": recipe(family="ridge", ridge_degree=2, keep_top=2, interactions=True, intercept=False),
}
SPLITS = {
    "kfold": {},
    "loo": {"method": "loo"},
    "holdout": {"method": "holdout"},
    "time": {"method": "time", "time_column": "day", "folds": 3},
    "group": {"method": "group", "group_column": "site", "folds": 4},
    "duplicates": {"method": "duplicates"},
}


def column(name, values):
    """Text becomes a category, and a column named day a date."""
    values = np.asarray(values)
    if values.dtype.kind == "U":
        levels, codes = np.unique(values, return_inverse=True)
        return Column(name, "category", codes.astype(float), tuple(levels.tolist()))
    return Column(name, "date" if name == "day" else "number", values.astype(float))


def table_of(**columns):
    return Table(tuple(column(name, values) for name, values in columns.items()))


def project_of(inputs=None, test_fraction=0, **columns):
    """It predicts y in the textbook's way, by default from every other column and with no test rows."""
    project = edits.with_textbook_settings(untouched(inputs, **columns))
    return edits.with_validation(project, test_fraction=test_fraction)


def untouched(inputs=None, **columns):
    """As a user would find it, with no setting changed."""
    inputs = tuple(name for name in columns if name != "y") if inputs is None else inputs
    return new_project(table_of(**columns), "test", "y", inputs)


def curve(rows=60, seed=0, test_fraction=0):
    """A noisy cubic."""
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, rows)
    return project_of(x=x, y=4 * x**3 - 2 * x + random.normal(0, 0.2, rows), test_fraction=test_fraction)


def mixed(rows=50, seed=0, test_fraction=0, inputs=("a", "b", "c", "kind")):
    """Three numbers, one of them skewed, and a category; with a date and a site to split by."""
    random = np.random.default_rng(seed)
    a, b, c = random.lognormal(0, 0.7, rows), random.normal(size=rows), random.uniform(size=rows)
    kind = random.permutation(np.resize(["p", "q", "r"], rows))
    y = np.log(a) + 0.6 * b + (kind == "q") + random.normal(0, 0.5, rows)
    day, site = random.integers(18_000, 18_040, rows), random.integers(0, 12, rows)
    return project_of(inputs, test_fraction, a=a, b=b, c=c, kind=kind, day=day, site=site, y=y)


def values(project, name):
    return project.table.column(name).values


def with_values(project, name, rows, new):
    return replace(project, table=project.table.with_cell(rows, name, new))


def with_new_level(project, row, name, level):
    return with_typed(project, np.array([row]), list(project.table.by_name).index(name), [[level]])
