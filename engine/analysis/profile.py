"""A model's curve along one input, with the other inputs held at typical values."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..data.sample import Sample, Variable


@dataclass(frozen=True, eq=False)
class Profile:
    variables: tuple[Variable, ...]
    along: int
    typical: Floats
    x: Floats  # the plotted input, on the training rows
    low: float
    high: float

    @classmethod
    def of(cls, sample: Sample, name: str) -> "Profile | None":
        """None if the sample has no such input."""
        names = [variable.name for variable in sample.variables]
        if name not in names:
            return None
        along = names.index(name)
        typical = sample.typical if len(names) > 1 else np.zeros(1)
        x = sample.x[:, along]
        return cls(sample.variables, along, typical, x, *sample.extremes[:, along].tolist())

    @property
    def variable(self) -> Variable:
        return self.variables[self.along]

    def inputs(self, grid: Floats) -> Floats:
        """(points,) -> (points, inputs). Along a category the curve is flat around each level."""
        x = np.tile(self.typical, (len(grid), 1))
        if self.variable.kind == "category":
            grid = np.clip(np.round(grid), 0, len(self.variable.levels) - 1)
        x[:, self.along] = grid
        return x
