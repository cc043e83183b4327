"""The settings that may be tried: each input is free within its fitted range, held, or computed from the others."""

from contextlib import suppress

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.problems import InputError
from ...base.progress import batches
from ...base.wording import listed, quoted
from ...data.computed import computed_like, stored_sources
from ...data.table import Column, Table
from ...models.fit import Fit
from ...project.seek import Seek
from ..explain.what_if import Input, WhatIf

MOST_FREE = 50  # inputs; any others move the prediction least, and stay typical
_MOST_PROBED = 1_000


class Space(Struct, frozen=True, eq=False):
    fit: Fit
    case: Floats  # typical, with the held values
    inputs: tuple[Input, ...]  # free or held, in the model's order
    held: frozenset[int]
    numbers: tuple[Input, ...]  # free to take any value in their range
    choices: tuple[Input, ...]  # free to take any of their `values_of`
    tied: tuple[Input, ...]  # computed from other inputs
    sources: tuple[tuple[int, Column], ...]  # those others
    computed: tuple[Column, ...]  # every column that can be computed from them, in order
    unsearched: int

    @classmethod
    def of(cls, what_if: WhatIf, seek: Seek) -> "Space":
        project = what_if.analysis.project
        if what_if.analysis.forecast:
            raise InputError("A forecast has no settings to choose. Choose another goal.")
        some = what_if.model.sample.x[:: len(what_if.model.sample) // _MOST_PROBED + 1]
        if not (what_if.inputs and np.ptp(what_if.model.fit.predict(some))):
            raise InputError("This model predicts the same whatever the inputs. Choose a more complex one.")
        table, every = project.table, what_if.inputs.values()
        stored = {item.column.name: item for item in every if not item.column.formula}
        computed = [own for own in table.computed if stored.keys() >= set(stored_sources(table, [own.name]))]
        names = {own.name for own in computed}
        tied = [item for item in every if item.column.name in names]
        sources = [stored[name] for name in stored_sources(table, names)]
        case, held = what_if.typical.copy(), _held_values(what_if, dict(seek.held), names)
        case[list(held)] = list(held.values())
        ranked = what_if.ranked if len(every) > MOST_FREE else every
        free = [item for item in ranked if item not in tied and item.index not in held and item.low < item.high]
        searched = sorted(free[:MOST_FREE], key=lambda item: item.index)
        switches = [item for item in searched if item.whole and (item.low, item.high) == (0, 1)]
        return cls(
            what_if.model.fit,
            case,
            tuple(item for item in every if item.index in held or item in searched),
            frozenset(held),
            tuple(item for item in searched if not (item.levels or item in switches)),
            tuple(item for item in searched if item.levels or item in switches),
            tuple(tied),
            tuple((item.index, item.column) for item in sources),
            tuple(computed),
            len(free) - len(searched),
        )

    @property
    def along(self) -> list[int]:
        """Where the free numbers stand among the inputs."""
        return [item.index for item in self.numbers]

    @property
    def free(self) -> list[int]:
        return [item.index for item in (*self.numbers, *self.choices)]

    def shares(self, x: Floats) -> Floats:
        """The free numbers of these cases, from 0 at their lowest to 1 at their highest."""
        low, high = self._limits()
        return np.asarray((x[..., self.along] - low) / (high - low))

    def at(self, case: Floats, shares: Floats) -> Floats:
        """The case, with its free numbers at each row of `shares`."""
        (low, high), x = self._limits(), np.tile(case, (len(shares), 1))
        x[:, self.along] = (1 - shares) * low + shares * high  # exact at both ends
        return x

    def holding(self, index: int, value: float) -> "Space":
        """With one of its choices made."""
        case = self.case.copy()
        case[index] = value
        return replace(self, case=case, choices=tuple(item for item in self.choices if item.index != index))

    def without(self, numbers: list[Input]) -> "Space":
        inputs, kept = (tuple(item for item in own if item not in numbers) for own in (self.inputs, self.numbers))
        return replace(self, inputs=inputs, numbers=kept, unsearched=self.unsearched + len(numbers))

    def completed(self, x: Floats) -> Floats:
        """With each computed input following its formula."""
        if not self.tied:
            return x
        table, x = Table(tuple(replace(column, values=x[:, index]) for index, column in self.sources)), x.copy()
        for column in self.computed:
            table = Table((*table.columns, computed_like(column, table)))
        for item in self.tied:
            x[:, item.index] = table.column(item.column.name).with_levels(item.column.levels).values
        return x

    def predict(self, x: Floats) -> Floats:
        """NaN where the model is undefined."""
        with np.errstate(all="ignore"):
            found = np.concatenate([self.fit.predict(self.completed(x[rows])) for rows in batches(*x.shape)])
        return np.where(np.isfinite(found), found, np.nan)

    def _limits(self) -> Floats:
        return np.array([(item.low, item.high) for item in self.numbers]).reshape(-1, 2).T


def values_of(choice: Input) -> Floats:
    """The fitted levels of a category, or the 0 and 1 of a switch."""
    return np.array(choice.levels or (0, 1), float)


def _held_values(what_if: WhatIf, texts: dict[str, str], tied: set[str]) -> dict[int, float]:
    """A hold on a column that the model does not read changes nothing."""
    held = {}
    for item in (item for item in what_if.inputs.values() if item.column.name in texts):
        column, value = item.column, np.nan
        if column.name in tied:
            raise InputError(f"{quoted(column.name)} is computed from other inputs, so it cannot be held. Hold those.")
        with suppress(ValueError):
            value = column.value(texts[column.name])
        if not np.isfinite(value) or (item.levels and value not in item.levels):
            known = listed([quoted(column.levels[code]) for code in item.levels], 8) if item.levels else item.range_text
            cause = f"{quoted(column.name)} is held at {quoted(texts[column.name])}, which no fitted row has."
            raise InputError(f"{cause} The rows have {known}.")
        held[item.index] = value
    return held
