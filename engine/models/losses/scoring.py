"""A generalised linear model on the columns of a family's least-squares fit."""

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats
from ...data.sample import Sample
from ...linalg.glm import fit_glms
from ...linalg.sparse import Matrix
from ..family import Family, Path
from .deviance import Deviance
from .loss import Loss

_CLEAR_SCORE = 1e-3


def scored(loss: Deviance, basis: Floats, sample: Sample) -> Floats:
    """The fitted η. `basis` is (rows, columns), and orthonormal under the sample's weights."""
    bases, sizes = np.ascontiguousarray(basis.T)[None], np.array([[basis.shape[1]]])
    return np.asarray(basis @ fit_glms(loss, bases, sample.y[None], sample.row_weights[None], sizes)[0, 0])


def path_through(loss: Loss, family: Family, sample: Sample, eta: Floats) -> Path:
    """Least squares gives back an η that lies in its span. With the working weights, its covariance is the model's."""
    return family.fit_path(replace(sample, y=eta, weights=loss.working(sample, eta)[1]))


def is_firth(loss: Loss, basis: Matrix, sample: Sample, fitted: Floats) -> bool:
    """Whether a fit was penalised, for then the likelihood's own score is not zero at it."""
    return bool(np.linalg.norm(sample.weighed(sample.y - loss.mean(fitted)) @ basis) > _CLEAR_SCORE)
