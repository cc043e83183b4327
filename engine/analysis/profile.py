"""A model's curve along one input, with the other inputs held at typical values, and the points that go with it."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..base.progress import batches
from ..base.wording import counted, listed
from ..data.sample import Sample, Variable
from ..models.fit import Fit

_MOST_NAMED = 3


class Profile(Struct, frozen=True, eq=False):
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

    def inputs(self, grid: Floats, own: Mapping[str, Floats] | None = None) -> Floats:
        """(points,) -> (points, inputs). An input named in `own` takes those values, and not its typical one."""
        x = np.tile(self.typical, (len(grid), 1))
        if self.variable.kind == "category":
            grid = np.clip(np.round(grid), 0, len(self.variable.levels) - 1)
        for index, variable in enumerate(self.variables) if own else ():
            if own and variable.name in own:
                x[:, index] = own[variable.name]
        x[:, self.along] = grid
        return x

    def held(self, by: str | None = None) -> list[int]:
        """The inputs that the curve holds still. It has a branch for each level of `by`."""
        return [index for index, variable in enumerate(self.variables) if index != self.along and variable.name != by]

    def partial_residuals(self, fit: Fit, rows: Sample, by: str | None = None) -> Floats:
        """Each row's y as if its held inputs were typical: the curve at its x, plus its own residual."""
        if not self.held(by):
            return rows.y
        own = [index for index, variable in enumerate(self.variables) if variable.name == by]
        adjusted = np.empty(len(rows))
        for batch in batches(len(rows), len(self.variables)):
            x = rows.x[batch]
            on_curve = fit.predict(self.inputs(x[:, self.along], {self.variables[i].name: x[:, i] for i in own}))
            y, predicted = rows.y[batch], fit.predict(x)
            with np.errstate(all="ignore"):
                if link := fit.preparation.loss.link:  # a yes stays a yes, and a count of 0 stays 0
                    moved = link.inverse(link.forward(y) + link.forward(on_curve) - link.forward(predicted))
                    adjusted[batch] = np.where(np.isnan(moved) | (y == 0), y, moved)
                else:
                    adjusted[batch] = on_curve + (y - predicted)
        return adjusted

    def held_words(self, by: str | None = None) -> str:
        """Which case the curve is for, categories first: "sex = male and the median flipper"."""
        held = self.held(by)
        categories = [index for index in held if self.variables[index].kind == "category"]
        numbers = [self.variables[index].name for index in held if self.variables[index].kind != "category"]
        words = [f"{self.variables[index].name} = {self._level(index)}" for index in categories[:_MOST_NAMED]]
        if len(categories) > _MOST_NAMED:
            words.append(f"typical values of {counted(len(held) - _MOST_NAMED, 'other input')}")
        elif len(numbers) > _MOST_NAMED:
            words.append(f"the medians of {counted(len(numbers), 'other input')}")
        else:
            words += [f"the median {name}" for name in numbers]
        return listed(words, len(words))

    def _level(self, index: int) -> str:
        code = self.typical[index]
        return "no value" if np.isnan(code) else self.variables[index].levels[int(code)]
