"""Fits that are found again, so that the search, the blend and the model that is shown fit each fold only once.

Any fit is found while something else holds it. The latest of a slow family are also held here.
"""

import hashlib
from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from ..data.sample import Sample
from .family import Family, Path

_MOST_PATHS, _MOST_CELLS = 64, 10_000_000

F = TypeVar("F", bound=Family)
Rest = ParamSpec("Rest")
Key = tuple[Family, object, tuple[int, ...], bytes]

_known: WeakValueDictionary[Key, Path] = WeakValueDictionary()
_held: dict[Key, Path] = {}  # oldest first
_lock = Lock()


def remembered(fit_path: Callable[Concatenate[F, Sample, Rest], Path]) -> Callable[Concatenate[F, Sample, Rest], Path]:
    """For a way of fitting that reads only the rows' values and weights, and which inputs are categories."""

    @wraps(fit_path)
    def recalling(family: F, sample: Sample, /, *rest: Rest.args, **named: Rest.kwargs) -> Path:
        digest = hashlib.sha256()
        for values in (sample.x.T, sample.y, sample.row_weights):
            digest.update(np.ascontiguousarray(values, float).data)
        key = family, (*rest, *named.values()), (*sample.x.shape, *sample.categorical()), digest.digest()
        path = _known.get(key) or fit_path(family, sample, *rest, **named)
        with _lock:
            _known[key] = path
            if family.is_slow:
                _held[key] = _held.pop(key, path)
            while len(_held) > _MOST_PATHS or sum(each.cells for each in _held.values()) > _MOST_CELLS:
                del _held[next(iter(_held))]
        return path

    return recalling


def forget() -> None:
    """For timing a fit afresh."""
    with _lock:
        _known.clear()
        _held.clear()
