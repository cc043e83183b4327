"""What searches found, as text and numbers. They take seconds, so unlike other results they are kept in the project."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from msgspec import Struct

from ...data.formulas.parameters import parse_parametric
from ...data.formulas.parser import spelled
from ...data.formulas.syntax import Input, Node
from ...data.sample import Sample
from .noise import NoiseName
from .rivals import Parting
from .text import text_of, typeset
from .trees import tree_of

if TYPE_CHECKING:
    from .findings import Findings, Found

_LETTERS = "abcdfghkmnpqrstuvw"

# While it is searching or checking, whoever runs it will bring the rest, and nobody else starts another.
Stage = Literal["searching", "checking", "stopped", "done"]


class Formula(Struct, frozen=True):
    text: str  # with its numbers
    template: str  # with a letter for each fitted constant, as Curve or formula takes it
    constants: tuple[tuple[str, float], ...]  # as they first appear
    size: int
    noise: NoiseName
    knee: float | None  # of the noise

    @classmethod
    def of(cls, found: "Found", inputs: Sequence[str]) -> "Formula":
        taken = {name.casefold() for name in inputs}
        letters = [name for name in (*_LETTERS, *(f"c{at}" for at in range(1, 40))) if name not in taken]
        values: list[float] = []

        def lettered(value: float) -> Node:
            values.append(float(f"{value:.15g}"))
            return Input(len(inputs) + len(values) - 1)

        names = [*map(spelled, inputs), *letters]
        text, template = text_of(tree_of(found.formula), names), text_of(tree_of(found.formula, lettered), names)
        return cls(text, template, tuple(zip(letters, values, strict=False)), found.size, found.noise, found.knee)

    @property
    def typeset(self) -> str:
        return typeset(self.text)


class Outcome(Struct, frozen=True):
    """Of one search."""

    front: tuple[Formula, ...]
    chosen: int
    strays: tuple[tuple[float, ...], ...] = ()  # the inputs and y of each row that it left out

    @classmethod
    def of(cls, findings: "Findings", sample: Sample) -> "Outcome":
        inputs = [variable.name for variable in sample.variables]
        strays = tuple((*sample.x[row].tolist(), float(sample.y[row])) for row in findings.strays)
        return cls(tuple(Formula.of(found, inputs) for found in findings.front), findings.chosen, strays)

    @property
    def choice(self) -> Formula:
        return self.front[self.chosen]

    def counterpart(self, other: "Outcome", at: int) -> Formula:
        """What this search offers in place of one of the other's: its own choice, or its best of no greater size."""
        if at == other.chosen:
            return self.choice
        return [formula for formula in self.front if formula.size <= other.front[at].size][-1]


class Repeat(Struct, frozen=True):
    """The search run again, without any row that some folds hold out."""

    fitting_rows: tuple[str, ...]  # the digest of each of those folds'
    outcome: Outcome


class Record(Struct, frozen=True):
    subject: str  # a digest of the rows, the folds and the settings that it holds for
    stage: Stage
    inputs: tuple[str, ...]
    typical: tuple[float, ...]  # of each input, to stand in where it is taken away
    outcome: Outcome
    rivals: tuple[tuple[Formula, Parting], ...] = ()
    repeats: tuple[Repeat, ...] = ()
    additive_mse: float | None = None  # on the same folds

    @property
    def is_running(self) -> bool:
        return self.stage in ("searching", "checking")

    @property
    def agreeing(self) -> int:
        """How many of the repeats chose the same formula, but for its constants."""
        template = self.outcome.choice.template
        return sum(repeat.outcome.choice.template == template for repeat in self.repeats)

    def tree_of(self, formula: Formula) -> Node:
        """Its constants stand as inputs, after the real ones."""
        return parse_parametric(formula.template, self.inputs).tree

    def outcome_for(self, sample: Sample) -> Outcome:
        """A fold gets the formulas that were found without its held-out rows. Any other rows get those of them all."""
        digest = digest_of(sample) if self.repeats else ""
        return next((repeat.outcome for repeat in self.repeats if digest in repeat.fitting_rows), self.outcome)


def digest_of(sample: Sample) -> str:
    return hashlib.sha256(np.ascontiguousarray(sample.x).tobytes() + sample.y.tobytes()).hexdigest()[:16]
