"""Simulated series, and projects that forecast them."""

import numpy as np

from engine.models.forecast.calendar import Calendar
from engine.models.forecast.series import Series
from engine.project import edits
from tests.engine.projects import project_of


def days(*texts):
    return np.array(texts, "datetime64[ms]").astype(float) / 86_400_000


def months(count, start="2010-01", every=1):
    return (np.datetime64(start) + every * np.arange(count)).astype("datetime64[D]").astype(float)


def sales(count=120, seed=0):
    """Monthly, with a season that grows with a wandering level."""
    random, steps = np.random.default_rng(seed), np.arange(count)
    level = np.cumsum(random.normal(0.006, 0.012, count))
    return 100 * np.exp(
        level + 0.2 * np.sin(np.pi * steps / 6) + 0.2 * (steps % 12 == 11) + random.normal(0, 0.03, count)
    )


def walk(count=200, seed=0):
    return 100 + np.cumsum(np.random.default_rng(seed).normal(size=count))


def series_of(y, season=1, inputs=None, **calendar):
    """On the steps 0, 1, 2 and so on."""
    inputs = np.zeros((len(y), 0)) if inputs is None else inputs
    return Series(Calendar(0.0, 1.0, False, season=season, **calendar), 0, y, 1.0 * ~np.isnan(y), inputs)


def forecasting(y, day=None, horizon=12, test_fraction=0, **settings):
    project = project_of(day=months(len(y)) if day is None else day, y=y, test_fraction=test_fraction)
    return edits.with_model(edits.with_family(project, "forecast"), forecast=horizon, **settings)


def chain(sizes=(1, 3, 10), count=60, horizon=6, seed=0):
    """Stores that share a market. An offer adds 20 for each unit of a store's size."""
    random, rows = np.random.default_rng(seed), len(sizes) * count
    offers, size = 1.0 * (random.random(rows) < 0.3), np.repeat(sizes, count)
    y = size * (np.tile(sales(count, seed), len(sizes)) + 20 * offers + random.normal(0, 2, rows))
    stores, weather = [f"s{at}" for at in range(len(sizes))], random.choice(["dry", "snow", "wet"], rows)
    columns = {"day": np.tile(months(count), len(sizes)), "store": np.repeat(stores, count), "offer": offers}
    project = project_of(("day",), **columns, weather=weather, y=y, test_fraction=0)
    project = edits.with_inputs(edits.with_family(project, "forecast"), ["day", "store"])
    return edits.with_model(project, forecast=horizon)
