"""A whole family in one module, for tests to register. It is not linear, has a setting of its own, and no shortcut."""

from typing import Annotated

import numpy as np
from msgspec import Struct

from engine.base.settings import Setting, Settings
from engine.data.sample import Sample
from engine.models.family import Axis, Family, Path
from engine.models.predictor import Predictor

SCRIPT = """
from sklearn.base import RegressorMixin


class Nearest(RegressorMixin, BaseEstimator):
    def __init__(self, count):
        self.count = count

    def fit(self, X, y, sample_weight=None):
        self.x_, self.y_ = X.iloc[:, 0].to_numpy(), np.asarray(y)
        self.weights_ = np.ones(len(y)) if sample_weight is None else sample_weight
        return self

    def predict(self, X):
        order = np.argsort(abs(X.iloc[:, :1].to_numpy() - self.x_), kind="stable")
        return np.average(self.y_[order[:, : self.count]], 1, self.weights_[order[:, : self.count]])


def estimator(complexity):
    return Nearest({{ family.counts }}[complexity])
"""


class Nearest(Predictor, Struct, frozen=True, eq=False):
    sample: Sample
    count: int

    def predict(self, x):
        nearest = np.argsort(abs(x[:, :1] - self.sample.x[:, 0]), kind="stable")[:, : self.count]
        weights = None if self.sample.weights is None else self.sample.weights[nearest]
        return np.average(self.sample.y[nearest], axis=1, weights=weights)


class Neighbours(Family, Settings, frozen=True, tag="neighbours"):
    fewest: Annotated[int, Setting("Fewest neighbours", "The roughest curve averages this many.", low=1, high=9)] = 2

    title = "Nearest neighbours"
    knob = "Roughness"
    script = SCRIPT
    smooth = False

    @property
    def counts(self):
        return [4 * self.fewest, 2 * self.fewest, self.fewest]

    def axis(self, variables):
        return Axis("Neighbours", tuple(map(str, self.counts)), tuple(f"{count} neighbours" for count in self.counts))

    def fit_path(self, sample):
        return Path([Nearest(sample, count) for count in self.counts])
