"""The model families by name."""

from collections.abc import Callable

from ..base.settings import FamilyName, Model
from ..data.sample import Sample
from .family import Family
from .features import feature_family
from .fourier import fourier_family
from .penalised import ridge_family
from .polynomial import polynomial_family
from .splines import spline_family

_FAMILIES: dict[FamilyName, Callable[[Model, Sample], Family]] = {
    "polynomial": polynomial_family,
    "features": feature_family,
    "spline": spline_family,
    "fourier": fourier_family,
    "ridge": ridge_family,
}


def family_of(model: Model, sample: Sample) -> Family:
    """The sample is read only to refuse a model that cannot be built; stages learn from the rows they are given."""
    model.check()
    return _FAMILIES[model.family](model, sample)
