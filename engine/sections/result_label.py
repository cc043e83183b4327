"""The result in a few short lines, to be written on a figure."""

import math
from collections.abc import Mapping, Sequence

from msgspec import Struct

from ..analysis.analysis import Analysis
from ..analysis.inference.model import FittedModel
from ..models.predictor import Coefficient
from ..project.error_words import typical_error
from .estimate import headline_row
from .terms import STANDINGS, name_of, unit_of, value_with_unit, written

_MOST_LINES = 4


class Finding(Struct, frozen=True):
    value: str  # with its name: "EC50 = 1.58 µM"
    interval: str = ""

    @property
    def text(self) -> str:
        return f"{self.value} ({self.interval})" if self.interval else self.value


class ResultLabel(Struct, frozen=True):
    findings: Sequence[Finding] = ()
    groups: Mapping[str, Finding] = {}  # by level

    @property
    def footnote(self) -> str:
        has_intervals = any(each.interval for each in (*self.findings, *self.groups.values()))
        return "In brackets: 95% confidence intervals" if has_intervals else ""


def result_label(analysis: Analysis) -> ResultLabel:
    """The main fitted values, or the one for each group. A model with too many to read gives its validation error."""
    model, levels = analysis.model, analysis.model.separate_levels
    if analysis.outlook:
        return ResultLabel()
    groups = {name: found[0] for name, own in levels.items() if (found := _findings(own, analysis.unit, alone=True))}
    findings = [] if levels else _findings(model, analysis.unit)
    if not (groups or findings) and math.isfinite(model.cv_mse):
        findings = [Finding(f"Validation RMSE = {typical_error(analysis.project, model.cv_mse)}")]
    return ResultLabel(findings, groups)


def _findings(model: FittedModel, unit: str, alone: bool = False) -> list[Finding]:
    """What the model is fitted for comes first. `alone` asks for that only, and some models have no such value."""
    if not model.is_least_squares or model.term_count > _MOST_LINES:
        return []
    main = headline_row(model)
    others = [row for row in model.terms if not row.derived and row.standing != "fixed"]
    rows = [*filter(None, [main]), *(row for row in others if main is None or row.name != main.name)]
    chosen = rows[: bool(main)] if alone or len(rows) > _MOST_LINES else rows
    return [_finding(model, row, unit) for row in chosen]


def _finding(model: FittedModel, row: Coefficient, unit: str) -> Finding:
    name = "intercept" if row.term == () else name_of(row)
    if row.standing in ("loose", "undetermined"):
        return Finding(f"{name}: {STANDINGS[row.standing]}")
    value = value_with_unit(model, row, unit_of(model, row, unit))
    if math.isnan(row.low):
        return Finding(f"{name}: {value}")
    return Finding(f"{name} = {value}", f"{written(model, row, row.low)} to {written(model, row, row.high)}")
