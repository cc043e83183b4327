"""A curve fitted straight to some points."""

import numpy as np

from engine.data.sample import Sample
from engine.models.curves.family import Curve


def noisy(x, y, sd, seed=0):
    return Sample.of_pairs(np.asarray(x, float), y + np.random.default_rng(seed).normal(0, sd, len(x)))


def fitted(curve, sample, constraints="", start=""):
    path = Curve(curve, constraints, start).fit_path(sample)
    assert path.objection is None
    return path.predictor(0)


def values_of(fit):
    return fit.named(fit.values.tolist())


def bell(x, height, centre, width):
    return height * np.exp(-(((x - centre) / width) ** 2) / 2)


def typed_peaks(count):
    return "b0+b1*x" + "".join(f"+a{at}*exp(-((x-c{at})/s{at})^2/2)" for at in range(1, count + 1))
