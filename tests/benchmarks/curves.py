"""A named curve with its 10 folds, against scipy's `curve_fit` on the same rows, started at the answer."""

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
        )
        work = f"{SHAPES[name].title} curve, {ROWS} rows, with 10 folds"
        yield Figure(work, ours, "one `curve_fit` from the answer", theirs, at_most=15)
