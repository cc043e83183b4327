"""Inputs as standardised columns, for asking how they go together whatever the model makes of them."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.progress import batches
from ...base.seeds import Stream, generator
from ...data.sample import Sample

_MOST_LEVELS = 12
_RAREST_SHARE, _RAREST_COUNT = 0.02, 5


class Encoding(Struct, frozen=True, eq=False):
    """A column for each number and each common level. A gap takes the mean, and what never varies is left out."""

    inputs: Ints  # the input behind each column
    levels: Floats  # the level that it indicates; NaN for a number
    centres: Floats
    spreads: Floats

    @classmethod
    def of(cls, sample: Sample, inputs: Sequence[int]) -> "Encoding":
        columns = []
        for index in inputs:
            values = sample.x[:, index]
            values = values[~np.isnan(values)]
            if sample.variables[index].kind != "category":
                if len(values) and values.min() < values.max():
                    columns.append((index, np.nan, values.mean(), values.std()))
                continue
            counts = np.bincount(values.astype(int))
            for level in np.argsort(-counts, kind="stable")[:_MOST_LEVELS].tolist():
                if max(_RAREST_COUNT, _RAREST_SHARE * len(values)) <= counts[level] < len(values):
                    share = counts[level] / len(values)
                    columns.append((index, level, share, np.sqrt(share * (1 - share))))
        indices, levels, centres, spreads = np.array(columns, float).reshape(-1, 4).T
        return cls(indices.astype(int), levels, centres, spreads)

    @property
    def blocks(self) -> dict[int, Ints]:
        """Each input's columns."""
        return {index: np.flatnonzero(self.inputs == index) for index in dict.fromkeys(self.inputs.tolist())}

    def matrix(self, x: Floats) -> Floats:
        """(rows, inputs) -> (rows, columns)."""
        values = x[:, self.inputs]
        coded = np.where(np.isnan(self.levels), values, values == self.levels)
        with np.errstate(over="ignore"):
            return np.where(np.isnan(values), 0, np.clip((coded - self.centres) / self.spreads, -1e6, 1e6))


def some_positions(count: int, most: int) -> Ints:
    """Up to `most` of `count` in a random order, the same ones each time."""
    return generator(0, Stream.EXPLANATION).permutation(count)[:most]


def some_rows(sample: Sample, most: int) -> Sample:
    return sample.take(some_positions(len(sample), most))


def leading_inputs(predict: Callable[[Floats], Floats], sample: Sample, most: int) -> list[int]:
    """Every input or, where they are too many to try in turn, those most correlated with the predictions."""
    count = len(sample.variables)
    if count <= most:
        return list(range(count))
    rows = some_rows(sample, 1000)
    predicted = np.nan_to_num(predict(rows.x), posinf=0, neginf=0)
    closeness = np.zeros(count)
    for inputs in batches(count, len(rows)):
        encoding = Encoding.of(rows, range(count)[inputs])
        np.maximum.at(closeness, encoding.inputs, np.abs((predicted - predicted.mean()) @ encoding.matrix(rows.x)))
    return sorted(np.argsort(-closeness, kind="stable")[:most].tolist())
