"""No library has some of these models, so an exported script carries the method itself."""

import inspect
import re
from types import ModuleType
from typing import ClassVar

from .family import Family

_LEFT_OUT = re.compile(r"(?m)^(from \S+ import \([^)]*\)|from|import| +pulse\(\)).*\n+")
# How the script of a `Carrying` family starts. The rest subclasses `Carrier`.
CARRIER_SCRIPT = '''
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations, pairwise
from typing import Protocol, cast

Floats = Ints = np.ndarray


{{ family.source() }}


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

    def source(self) -> str:
        return carried(*self.carries)


def carried(*modules: ModuleType) -> str:
    """Their text, without imports or reports of progress."""
    texts = (inspect.getsource(module) for module in modules)
    return "\n\n\n".join(_LEFT_OUT.sub("", text).strip() for text in texts)
