"""What a model family tells the rest of the engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.problems import InputError
from ..base.progress import batches
from ..data.sample import Sample
from .categories import learn_indicators
from .design import Design, Part, assemble
from .orthogonal import learn_powers

MAX_CELLS = 150_000_000  # 1.2 GB; fitting holds about four copies
MAX_TERMS = 2_000

Learned = tuple[Design, Floats]  # a design, and its matrix on the rows it was learned from


@dataclass(frozen=True)
class Stage:
    """Candidates that share one design. Nested families have a single stage.

    `learn(sample, inputs)` builds the design from fitting rows alone, using those numeric inputs.
    `signature(sample, inputs)` labels the rows, alike where leaving either out would learn the same functions;
    without one, no single row changes them. Leave-one-out needs one fit a label.
    """

    candidates: int
    learn: Callable[[Sample, list[int]], Learned]
    signature: Callable[[Sample, list[int]], Ints] | None = None
    penalties: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Family:
    axis: str  # the title of the complexity axis
    ticks: tuple[str, ...]  # each complexity, on that axis
    names: tuple[str, ...]  # each complexity, in a sentence
    stages: tuple[Stage, ...]
    keep_top: int | None = None
    single_polynomial: bool = False  # one numeric input with an intercept, which has a faster sweep
    # For splines: every stage's design at once. All are cubic between their knots, and otherwise have the same columns.
    piecewise: Callable[[Sample, list[int]], list[Design]] | None = None

    @property
    def candidates(self) -> int:
        return len(self.names)

    def locate(self, complexity: int) -> tuple[int, int]:
        """The stage of a complexity, and its position there."""
        return (0, complexity) if len(self.stages) == 1 else (complexity, 0)


def check_size(rows: int, terms: int, remedy: str, most_terms: int = MAX_TERMS) -> None:
    if terms > most_terms or rows * terms > MAX_CELLS:
        size = f"{terms:,} terms on {rows:,} rows" if terms < 10**15 else "astronomically many terms"
        limit = f"the limit is {most_terms:,} terms and {MAX_CELLS:,} cells"
        raise InputError(f"This model is too large for memory: it has {size}, and {limit}. {remedy}", "model")


def level_count(sample: Sample) -> int:
    """At most how many indicator columns the categories need."""
    counts = {sample.variables[index].name: len(np.unique(sample.x[:, index])) for index in sample.categorical()}
    for name, count in counts.items():
        if count > MAX_TERMS:
            cause = f"This model is too large for memory: “{name}” has {count:,} levels, and each needs a term."
            raise InputError(f"{cause} The limit is {MAX_TERMS:,} terms. Untick it.", "model")
    return sum(counts.values())


def curved_input(sample: Sample, inputs: Sequence[int], family: str) -> int:
    if not inputs:
        raise InputError(f"{family} need a number or date as x. Choose one, or use a polynomial.", "model")
    return inputs[0]


def with_straight_lines(
    sample: Sample, curved: Sequence[Part], others: Sequence[int], top: int, intercept: bool
) -> Learned:
    """A curve along one input, with every other input as a straight line or indicators from the start."""
    design = assemble([*curved, *straight_parts(sample, others, intercept)], top, intercept)
    return design, design.matrix(sample.x)


def straight_parts(sample: Sample, inputs: Sequence[int], intercept: bool) -> list[Part]:
    lines = [learn_powers(sample.x, index, 1, intercept, step=0) for index in inputs]
    return [*lines, *learn_indicators(sample, 0, intercept)]


def extreme_rows(values: Floats) -> Ints:
    """A signature for what is learned from ranges: a row that alone holds a column's extreme has its own label."""
    holders = np.zeros(len(values), bool)
    for columns in batches(values.shape[1], len(values)):
        some = values[:, columns]
        for extreme in (some == some.min(axis=0), some == some.max(axis=0)):
            holders |= extreme[:, extreme.sum(axis=0) == 1].any(axis=1)
    return np.where(holders, np.arange(len(values)), -1)
