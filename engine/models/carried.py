"""No library has some of these models, so an exported script carries the method itself."""

import inspect
import re
from types import ModuleType
from typing import ClassVar

from ..data.sample import Sample
from ..linalg import laws
from ..linalg.laws import Law
from .family import Family, Path

_LEFT_OUT = re.compile(r"(?m)^(from \S+ import \([^)]*\)|from|import| +pulse\(\)).*\n+")
# How the script of a `Carrying` family starts. The rest subclasses `Carrier`.
CARRIER_SCRIPT = '''
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations, pairwise
from typing import Protocol, cast

Floats = Ints = np.ndarray


{{ family.source(linked) }}


class Carrier(BaseEstimator):
    """Hands `learn` the inputs as numbers, and predicts with the function that it returns."""

    def __init__(self, complexity):
        self.complexity = complexity

    def coded(self, X):
        codes = [pd.Index(self.levels_[name]).get_indexer(X[name]) if name in self.levels_ else X[name] for name in X]
        return np.column_stack(codes).astype(float)

    def fit(self, X, y, sample_weight=None):
        names = X.select_dtypes(exclude="number").columns
        self.levels_ = {name: [*LEVELS.get(name, ["(given)"]), "(missing)"] for name in names}
        categories = [X.columns.get_loc(name) for name in names]
        weights = None if sample_weight is None else np.asarray(sample_weight)
        self.predictor_ = self.learn(self.coded(X), np.asarray(y), weights, categories)
        return self

    def predict(self, X):
        return self.predictor_(self.coded(X))

'''


class Carrying(Family):
    """A family that is learned from plain arrays, by these modules."""

    __slots__ = ()

    carries: ClassVar[tuple[ModuleType, ...]] = ()
    likelihood: ClassVar[tuple[ModuleType, ...]] = ()  # and by these too, for a yes or no, or a count

    def fit_likelihood(self, sample: Sample, law: Law, /) -> Path:
        raise NotImplementedError

    def modules(self, linked: bool) -> tuple[ModuleType, ...]:
        return (laws, *self.carries, *self.likelihood) if linked else self.carries

    def source(self, linked: bool = False) -> str:
        return carried(*dict.fromkeys(self.modules(linked)))


def carried(*modules: ModuleType) -> str:
    """Their text, without imports or reports of progress."""
    texts = (inspect.getsource(module) for module in modules)
    return "\n\n\n".join(_LEFT_OUT.sub("", text).strip() for text in texts)
