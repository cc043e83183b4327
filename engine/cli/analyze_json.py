"""The JSON of `foldlab analyze`: the keys that programs rely on, and then every printed section."""

import json
import math
from typing import Any

from msgspec.structs import asdict

from ..analysis.analysis import Analysis
from ..analysis.checks.influence import most_influential
from ..analysis.checks.replicates import replicates_of
from ..analysis.effects.anova import TermTest
from ..analysis.equations.equation import equation_of, has_equation
from ..analysis.equations.styles import formula_of
from ..analysis.inference.chi_squared import ChiSquared
from ..analysis.inference.model import FittedModel
from ..analysis.inference.prediction import TablePredictions
from ..analysis.inference.summary import summary_of
from ..analysis.measure.comparisons import comparisons_of, spreads_of
from ..analysis.measure.found_formula import chi_squared_of
from ..analysis.measure.peaks import peaks_of
from ..io.render.plain import as_plain
from ..models.predictor import Coefficient
from ..project.board import Board
from ..sections.answer import verdict_of
from ..sections.effect_words import contrast_name
from ..sections.findings import Findings
from ..sections.groups import group_sentences
from ..sections.notes.decisions import decisions_on
from ..sections.registry import printed_sections
from .forecast_output import forecast_keys, forecast_levels
from .optimum_output import optimum_keys

_PARAMETER_KEYS = ("value", "standard_error", "low", "high", "standing")
_EFFECT_KEYS = ("value", "standard_error", "low", "high", "p_value")


def as_json(findings: Findings) -> str:
    fields = as_fields(findings) | {"sections": as_plain(printed_sections(findings))}
    return json.dumps(_without_nan(fields), indent=2, allow_nan=False)


def as_fields(findings: Findings) -> dict[str, Any]:
    analysis, groups, replicates = findings.analysis, findings.groups, replicates_of(findings.analysis)
    study, sweep, test, validation = (
        analysis.study,
        analysis.study.sweep,
        analysis.assessment,
        analysis.project.validation,
    )
    squared = study.evaluation.cv_squared_error
    return {
        "goal": analysis.project.goal,
        "inputs": analysis.project.inputs,
        "rows": {
            "used": study.usable.used_count,
            "dropped": study.usable.dropped,
            "test_rows": study.split.test_rows.tolist(),
        },
        "validation": {"method": validation.method, "column": validation.column, "folds": study.split.folds.count},
        "decisions": [{"code": note.kind, "message": note.sentence} for note in decisions_on(analysis)],
        "candidates": [
            {
                "complexity": complexity,
                "name": name,
                "train_mse": sweep.train_mse[complexity],
                "cv_mse": squared[complexity],
                "cv_se": sweep.cv_se[complexity],
                "cv_sse": sweep.cv_sse[complexity],
                "cv_loss": study.evaluation.cv_loss[complexity],
                "unavailable": sweep.unavailable[complexity],
            }
            for complexity, name in enumerate(study.axis.names)
        ],
        "best": sweep.best,
        "one_se": sweep.one_se,
        "verdict": verdict_of(analysis).text,
        "model": _model(analysis.model, chi_squared_of(analysis), analysis.refitted, analysis.held_out_r_squared),
        "effect": _effects(analysis),
        "anova": [_test(each) for each in findings.anova],
        "optimum": optimum_keys(analysis),
        "test": test and {"mse": test.mse, "se": test.se, "rows": len(test.rows)},
        "test_looks": findings.looks,
        "score": findings.score and asdict(findings.score),
        "search": analysis.board and _search(analysis.board),
        "importance": findings.importance and [asdict(entry) for entry in findings.importance.entries],
        "intervals": "calibrated" if analysis.model.calibration or analysis.forecast else "classical",
        **forecast_keys(analysis.forecast),
        "influence": [asdict(each) for each in most_influential(analysis)],
        "by": forecast_levels(analysis.forecast)
        if groups is None
        else {
            "kind": "fit",
            "forms": {name: asdict(form) for name, form in groups.forms.items()},
            "levels": {level: _model(model, model.chi_squared) for level, model in groups.levels.items()},
            "comparisons": [asdict(each) for each in comparisons_of(analysis.model)],
            "summary": [asdict(each) for each in spreads_of(analysis.model)],
            "sharing_p_value": groups.sharing_p,
            "differ": groups.differ,
            "p_value": groups.p_value,
            "verdict": " ".join(group_sentences(analysis, groups)),
        },
        "lack_of_fit": replicates and {"values": len(replicates.counts), "p_value": replicates.lack_of_fit},
        "solutions": [asdict(each) for each in findings.solutions],
        "unknowns": [asdict(each) for each in findings.unknowns],
        "predictions": _predictions(findings.predicted) if findings.predicted else [],
        "warnings": [asdict(notice) for notice in findings.notices],
    }


def _model(
    model: FittedModel, chi_squared: ChiSquared | None, refitted: bool = False, held_out_r_squared: float = math.nan
) -> dict[str, Any]:
    named: dict[str, dict[str, Any]] = {"parameters": {}, "derived": {}}
    for row in (row for row in model.terms if row.term is None):
        name = f"{row.level}: {row.name}" if row.level else row.name
        named["derived" if row.derived else "parameters"][name] = _parameter(row)
    measures = asdict(summary_of(model))
    return {
        "complexity": model.complexity,
        "rows": model.rows,
        "penalty": model.penalty,
        "refitted": refitted,
        "scale": model.evaluation.recipe.scale,
        "errors": model.error_kind,
        "outcome": model.loss.outcome,
        "formula": _formula(model),
        "held_out_r_squared": held_out_r_squared,
        **{name: value.tolist() if hasattr(value, "tolist") else value for name, value in measures.items()},
        **named,
        "peaks": [{key: _parameter(row) for key, row in peak.items()} for peak in peaks_of(model)],
        "chi_squared": chi_squared and chi_squared.value,
        "chi_squared_p_value": chi_squared and chi_squared.p_value,
    }


def _parameter(row: Coefficient) -> dict[str, Any]:
    return {key: getattr(row, key) for key in _PARAMETER_KEYS}


def _formula(model: FittedModel) -> str | None:
    is_a_curve = model.predictor.expression is not None and not model.fit.preparation.scale
    return formula_of(equation_of(model)) if is_a_curve and has_equation(model) else None


def _effects(analysis: Analysis) -> list[dict[str, Any]]:
    return [
        {
            "name": contrast_name(analysis, each),
            **{key: getattr(each, key) for key in _EFFECT_KEYS},
            "ratio": each.ratio.value if each.ratio else math.nan,
            "ratio_low": each.ratio.low if each.ratio else math.nan,
            "ratio_high": each.ratio.high if each.ratio else math.nan,
        }
        for each in analysis.effects
    ]


def _test(test: TermTest) -> dict[str, Any]:
    numbers = {"df": test.freedom, "statistic": test.statistic, "p_value": test.p_value, "vif": test.inflation**2}
    return {"term": "*".join(test.inputs), **numbers}


def _search(board: Board) -> dict[str, Any]:
    return {
        "entries": [{"name": entry.name, "cv_mse": entry.cv_mse, "cv_se": entry.cv_se} for entry in board.entries],
        "chosen": board.chosen,
        "readable": board.entries.index(board.readable_winner),
        "cost_of_readability": board.cost_of_readability,
        "simplest": board.simplest,
        "nested_mse": board.nested_mse,
        "nested_se": None if board.nested_mse is None else board.nested_se,
        "left_out": board.left_out,
    }


def _predictions(predicted: TablePredictions) -> list[dict[str, Any]]:
    found = predicted.predictions
    columns = {"value": found.values, "low": found.low, "high": found.high, "extrapolated": predicted.extrapolated}
    if counts := predicted.counts:
        columns |= {"count": counts.values, "count_low": counts.low, "count_high": counts.high}
    rows = zip(*(array.tolist() for array in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
