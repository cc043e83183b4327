"""The result in a few short lines, to be written on a figure."""

import math
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import astuple, replace

from ..analysis.analysis import Analysis
from ..analysis.inference.model import FittedModel
from ..analysis.measure.peaks import peaks_of
from ..base.wording import counted, rounded
from ..data.phrases import ratio_texts
from ..models.predictor import Coefficient
from ..project.error_words import typical_error
from .effect_words import contrast_name, readable
from .terms import STANDINGS, headline_row, name_of, plus_or_minus, unit_of, value_with_unit, written

_MOST_LINES, _MOST_PEAKS = 4, 6


class Finding(Struct, frozen=True):
    value: str  # with its name: "EC50 = 1.58 µM"
    interval: str = ""

    @property
    def text(self) -> str:
        return f"{self.value} ({self.interval})" if self.interval else self.value


class ResultLabel(Struct, frozen=True):
    findings: Sequence[Finding] = ()
    groups: Mapping[str, Finding] = {}  # by level
    estimates: bool = True  # it gives fitted values, and not just the model's error

    @property
    def footnote(self) -> str:
        has_intervals = any(each.interval for each in (*self.findings, *self.groups.values()))
        return "In brackets: 95% confidence intervals" if has_intervals else ""


def result_label(analysis: Analysis) -> ResultLabel:
    """The main fitted values, or the one for each group. A model with too many to read gives its validation error."""
    model, levels = analysis.model, analysis.model.described_levels
    if analysis.forecast:
        return ResultLabel()
    groups = {name: _finding(own, row, analysis.unit) for name, own in levels.items() if (row := _main_row(own))}
    findings = []
    if peaks := peaks_of(model) if not levels else []:
        findings = [_area(model, peak, analysis.unit) for peak in peaks[:_MOST_PEAKS] if "area" in peak]
    elif analysis.effects and (link := model.loss.link):
        effects = [readable(analysis, each) for each in analysis.effects[:_MOST_LINES]]
        ratios = [(contrast_name(analysis, each), astuple(each.ratio)) for each in effects if each.ratio]
        findings = [_ratio_finding(f"{link.ratio}, {name}", ratio) for name, ratio in ratios]
    elif not levels and model.is_least_squares:
        findings = [_finding(model, row, analysis.unit) for row in _rows(model)]
    elif one := next(iter(levels.values()), None):
        shared = [row for row in one.terms if row.shared and not row.derived and row.standing != "fixed"]
        findings = [_finding(one, row, analysis.unit, f"shared {name_of(row)}") for row in shared[:_MOST_LINES]]
    if (findings or groups) and (found := model.chi_squared):
        findings.append(Finding(f"χ² = {rounded(found.value)}, {counted(int(found.freedom), 'degree')} of freedom"))
    if groups or findings or not math.isfinite(model.cv_mse):
        return ResultLabel(findings, groups)
    error = f"Validation {model.loss.error_name} = {typical_error(analysis.project, model.cv_mse)}"
    return ResultLabel([Finding(error)], estimates=False)


def _ratio_finding(name: str, ratio: Sequence[float]) -> Finding:
    value, low, high = ratio_texts(*ratio)
    return Finding(f"{name} = {value}", f"{low} to {high}" if math.isfinite(ratio[1]) else "")


def _main_row(model: FittedModel) -> Coefficient | None:
    """What the model is fitted for, even if the rows leave it open: the label must then say so."""
    if not model.is_least_squares or model.term_count > _MOST_LINES:
        return None
    return headline_row(model) or next((row for row in model.terms if row.headline), None)


def _rows(model: FittedModel) -> list[Coefficient]:
    """The main one first, and alone if the rest are too many."""
    if model.term_count > _MOST_LINES:
        return []
    main = list(filter(None, [_main_row(model)]))
    others = [row for row in model.terms if not (row.derived or row.level) and row.standing != "fixed"]
    rows = [*main, *(row for row in others if not main or row.name != main[0].name)]
    return rows if len(rows) <= _MOST_LINES else main


def _area(model: FittedModel, peak: Mapping[str, Coefficient], unit: str) -> Finding:
    """The peaks bear no numbers on the figure, so each is named by its place."""
    place = value_with_unit(model, peak["centre"], unit_of(model, peak["centre"], unit))
    return _finding(model, peak["area"], unit, f"area at {place}")


def _finding(model: FittedModel, row: Coefficient, unit: str, name: str = "") -> Finding:
    if row.term == ():
        row = replace(row, label="intercept", unit="y", term=None)
    name = name or name_of(row)
    if row.term and not row.label:
        name = f"coefficient of {name}"
    if row.standing in ("loose", "undetermined"):
        return Finding(f"{name}: {STANDINGS[row.standing]}")
    value = value_with_unit(model, row, unit_of(model, row, unit))
    if model.chi_squared and row.standard_error > 0 and model.prepared.variables[0].kind != "date":
        return Finding(f"{name} = {plus_or_minus(row, unit_of(model, row, unit))}")
    if math.isnan(row.low):
        return Finding(f"{name}: {value}")
    return Finding(f"{name} = {value}", f"{written(model, row, row.low)} to {written(model, row, row.high)}")
