"""A kernel fit as a predictor, with its exact leave-one-out residuals and how sure it is."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.progress import batches
from ..predictor import Predictor
from .learning import Surface, encoded
from .posterior import Landmarks, inverse_factor, learn_landmarks, precisions

_MOST_LANDMARKS = 500


class KernelFit(Predictor, Struct, frozen=True, eq=False, dict=True):
    surface: Surface
    mean_weight: float

    def predict(self, x: Floats) -> Floats:
        return np.concatenate([self.surface.predict(x[rows]) for rows in batches(len(x), 10)])

    @cached_property
    def hat_values(self) -> Floats:
        """Each row's share in its own fitted value: 1 - N(K + N)⁻¹ for its point, parted by weight."""
        field = self.surface.field
        noises = field.noises(self.surface.factor)
        of_points = 1 - noises * precisions(field.covariance, field.points, noises, field.cells)
        return np.asarray((of_points / field.totals)[field.places] * field.weights)

    @property
    def left_out_residuals(self) -> Floats:
        """What refitting without each row would miss it by, with the kernel as it is: r / (1 - h)."""
        field = self.surface.field
        return field.scale * (field.y - self.surface.fitted) / (1 - self.hat_values)

    @property
    def parameters(self) -> float:
        return float(self.hat_values.sum())

    def leverage(self, x: Floats) -> Floats:
        """That of ridge regression on the landmarks' features, with the leave-one-out error as its noise.

        The kernel's own noise will not do: where its rough part takes up the scatter, that is nearly 0.
        """
        landmarks, root, noise = self._ridge
        field, found = self.surface.field, []
        for rows in batches(len(x), len(root)):
            points = encoded(field.inputs, x[rows])
            features = landmarks.features(points)
            found.append(((features @ root.T) ** 2).sum(axis=1))
            if len(root) == len(field.x):  # every point is a landmark, so what they leave is the process's own variance
                found[-1] += (field.covariance.variances(points) - np.vecdot(features, features)).clip(0) / noise
        return np.asarray(np.concatenate(found) / self.mean_weight)

    @cached_property
    def _ridge(self) -> tuple[Landmarks, Floats, float]:
        field = self.surface.field
        points, squares = field.points, (self.left_out_residuals / field.scale) ** 2
        noise = max(float(np.mean(field.weights * squares)), self.surface.factor * field.covariance.noise)
        # A landmark has more leverage than a new row would, so they are either all the points or only a few of them.
        count = len(points) if len(points) <= _MOST_LANDMARKS else min(len(points) // 8, _MOST_LANDMARKS)
        landmarks = learn_landmarks(field.covariance, points, count)
        gram = np.zeros_like(landmarks.root)
        for rows in batches(len(points), len(gram)):
            features = landmarks.features(points[rows]) * np.sqrt(field.totals[rows, None])
            gram += features.T @ features
        return landmarks, inverse_factor(gram, np.full(len(gram), noise)), noise
