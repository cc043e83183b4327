"""A found formula, fitted to some rows."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Bools, Floats
from ...data.formulas.calculus import inputs_in, substituted
from ...data.formulas.parameters import parse_parametric
from ...data.formulas.syntax import Formula as Parsed
from ...data.formulas.syntax import Input, Node, Number
from ...data.sample import Sample, Variable
from ..curves.constraints import FREE
from ..curves.descent import descend
from ..curves.form import Form
from ..predictor import Expression, Predictor
from .digits import HARMLESS
from .noise import Noise
from .record import Formula, Outcome, Record

_ROUNDS = 12


class FoundFit(Predictor, Struct, frozen=True, eq=False):
    """Its form was picked from thousands, so it claims no standard errors. Held-out rows give its intervals."""

    written: Expression

    def predict(self, x: Floats) -> Floats:
        own = self.written
        tree = substituted(own.tree, {at: Number(value) for at, value in own.constants.items()})
        return Parsed("", tree, frozenset(own.inputs)).values(x)

    @property
    def expression(self) -> Expression:
        return self.written

    def reads(self, variables: Sequence[Variable]) -> list[int]:
        return list(self.written.inputs)


class Refitter:
    """Fits a search's formulas to these rows, which may be others than it searched, and may lack some inputs."""

    def __init__(self, record: Record, outcome: Outcome, sample: Sample) -> None:
        names = [None if variable.marks_gaps else variable.name for variable in sample.variables]
        self._names, self._first = record.inputs, len(names)
        self._sources: list[Node] = [
            Input(names.index(name)) if name in names else Number(typical)
            for name, typical in zip(record.inputs, record.typical, strict=True)
        ]
        columns = [sample.x[:, own.index] if isinstance(own, Input) else None for own in self._sources]
        x = [np.full(len(sample), t) if c is None else c for c, t in zip(columns, record.typical, strict=True)]
        rows = replace(sample, variables=tuple(map(Variable, record.inputs)), x=np.array(x).T)
        self._rows = rows.take(~stray_rows(outcome, rows)) if outcome.strays else rows

    def fit(self, formula: Formula) -> FoundFit | str:
        """It keeps its rounded constants where these rows cannot tell them from the best."""
        tree, form = _parsed(formula.template, self._names)
        start = values = np.array([value for _, value in formula.constants])
        if form:
            with np.errstate(all="ignore"):
                noise = Noise(self._rows, formula.noise, formula.knee or math.inf)
                values = self._optimum(form, noise, start)
                before, after = (noise.misfit_at(self._values(form, each)) for each in (start, values))
            if not math.isfinite(after):
                return f"{formula.text} is undefined on some of these rows."
            values = start if before <= after + 2 * HARMLESS else values
        constants = dict(enumerate(values.tolist(), self._first))
        stand_ins: list[Node] = [Number(value) if values is start else Input(at) for at, value in constants.items()]
        tree = substituted(tree, dict(enumerate([*self._sources, *stand_ins])))
        inputs = sorted(at for at in inputs_in(tree) if at < self._first)
        return FoundFit(Expression(tree, inputs, {} if values is start else constants))

    def _optimum(self, form: Form, noise: Noise, values: Floats) -> Floats:
        for _ in range(_ROUNDS):
            rows, before = noise.rows_near(self._values(form, values)), values
            values = descend(form, rows, values[None, None], 30, 1e-5).values[0, 0]
            if noise.knee == math.inf or not np.abs(values - before).max() > 1e-6 * np.abs(before).min():
                break
        return values

    def _values(self, form: Form, values: Floats) -> Floats:
        return form.value(self._rows.x, values) + np.zeros(len(self._rows))


def stray_rows(outcome: Outcome, sample: Sample) -> Bools:
    """Which of these rows the search left out. They must have the inputs that it had."""
    strays = np.zeros(len(sample), bool)
    for *x, y in outcome.strays:
        strays |= (sample.y == y) & (sample.x[:, : len(x)] == x).all(axis=1)
    return strays


@lru_cache(maxsize=256)
def _parsed(template: str, names: tuple[str, ...]) -> tuple[Node, Form | None]:
    parsed = parse_parametric(template, names)
    return parsed.tree, Form(parsed, [FREE] * len(parsed.parameters)) if parsed.parameters else None
