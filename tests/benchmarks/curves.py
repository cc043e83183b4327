"""A named curve with its 10 folds, against scipy's `curve_fit` on the same rows, started at the answer."""

import time
from functools import partial

import numpy as np
from scipy.optimize import curve_fit

from engine.analysis.study import study_of
from engine.models.curves.shapes import SHAPES
from engine.project import edits
from engine.validation.evaluate import evaluate
from tests.engine.projects import project_of

from .figure import Figure, best_seconds

ROWS = 100
BY_HAND = {
    "exponential": lambda x, plateau, amplitude, rate: plateau + amplitude * np.exp(rate * x),
    "logistic": lambda x, top, rate, midpoint: top / (1 + np.exp(-rate * (x - midpoint))),
    "dose-response": lambda x, bottom, top, ec50, hill: bottom + (top - bottom) / (1 + (x / ec50) ** hill),
    "michaelis-menten": lambda x, vmax, km: vmax * x / (km + x),
}


def measure():
    yield from laboratory()
    for name, function in BY_HAND.items():
        random = np.random.default_rng(0)
        x = random.uniform(0.1, 10, ROWS)
        y = function(x, **SHAPES[name].example) + random.normal(0, 0.3, ROWS)
        study = study_of(edits.with_model(project_of(x=x, y=y), family="curve", curve=name))
        answer = study.evaluation.fit(0).predictor.values
        ours, theirs = best_seconds(
            partial(evaluate, study.project.recipe, study.sample, study.split.folds),
            partial(curve_fit, function, x, y, answer),
            repeats=300,
            clock=time.thread_time,
        )
        work = f"{SHAPES[name].title} curve, {ROWS} rows, with 10 folds"
        yield Figure(work, ours, "one `curve_fit` from the answer", theirs, at_most=15)


def plate():
    """Eight doses in duplicate for each of 96 compounds."""
    random, function = np.random.default_rng(0), BY_HAND["dose-response"]
    doses = np.repeat(10 ** np.linspace(0, 3.5, 8), 2)
    truths = random.uniform([0, 90, 1, 0.8], [10, 110, 2.5, 1.8], (96, 4))
    truths[:, 2] = 10 ** truths[:, 2]
    y = np.array([function(doses, *own) for own in truths]) + random.normal(0, 4, (96, len(doses)))
    project = project_of(("x",), x=np.tile(doses, 96), y=y.ravel(), compound=np.repeat(np.arange(96), len(doses)))
    project = edits.with_model(edits.with_groups(project, "compound"), family="curve", curve="dose-response")
    return (
        "96 dose-response curves",
        project,
        [(function, doses, own, truth) for own, truth in zip(y, truths, strict=True)],
    )


def spectrum():
    def function(x, baseline, slope, *peaks):
        return (
            baseline + slope * x + sum(h * np.exp(-(((x - c) / s) ** 2) / 2) for h, c, s in np.reshape(peaks, (3, 3)))
        )

    x, truth = np.linspace(440, 650, 2000), [0.1, 1e-4, 0.6, 510, 12, 1, 545, 14, 0.45, 580, 13]
    y = function(x, *truth) + np.random.default_rng(0).normal(0, 0.01, len(x))
    project = edits.with_model(project_of(x=x, y=y), family="curve", curve="peaks")
    return "Three peaks on 2,000 points, their number unknown", project, [(function, x, y, truth)]


def laboratory():
    """scipy starts from the values that the rows were simulated with."""
    for work, project, fits in (plate(), spectrum()):
        study = study_of(project)
        ours, theirs = best_seconds(
            lambda own=study: evaluate(own.project.recipe, own.sample, own.split.folds).fit(own.chosen("auto")),
            lambda fits=fits: [curve_fit(*each) for each in fits],
            repeats=15,
            clock=time.thread_time,
        )
        baseline = "one `curve_fit` a curve, from the true values"
        yield Figure(f"{work}, with {study.split.folds.count} folds", ours, baseline, theirs, at_most=15)
