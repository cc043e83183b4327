"""What `foldlab analyze` prints."""

import json
import math
from typing import Any

from msgspec.structs import asdict

from ..analysis.analysis import Analysis
from ..analysis.equations.equation import equation_of
from ..analysis.equations.styles import render
from ..analysis.inference.model import FittedModel
from ..analysis.inference.prediction import interval_basis
from ..analysis.inference.summary import summary_of
from ..analysis.search_words import board_rows, board_sentences
from ..base.wording import counted, listed, rounded
from ..data.phrases import p_text
from ..io.export.forecasts import forecast_cells, record_cells
from ..project.split_words import describe_split
from .curve_output import parameter_rows, parameters_json
from .forecast_output import forecast_keys
from .measurement_output import measurement_keys, measurement_sections
from .outcome import Outcome
from .search_output import importance_rows, search_json

_MOST_TERMS_IN_LINE = 200  # beyond this the table of terms is easier to read


def as_json(outcome: Outcome) -> str:
    return json.dumps(_without_nan(as_fields(outcome)), indent=2, allow_nan=False)


def as_fields(outcome: Outcome) -> dict[str, Any]:
    analysis = outcome.analysis
    study, sweep, test = analysis.study, analysis.study.sweep, analysis.assessment
    return {
        "rows": {
            "used": study.usable.used_count,
            "dropped": study.usable.dropped,
            "test_rows": study.split.test_rows.tolist(),
        },
        "candidates": [
            {
                "complexity": complexity,
                "name": name,
                "train_mse": sweep.train_mse[complexity],
                "cv_mse": sweep.cv_mse[complexity],
                "cv_se": sweep.cv_se[complexity],
                "cv_sse": sweep.cv_sse[complexity],
                "unavailable": sweep.unavailable[complexity],
            }
            for complexity, name in enumerate(study.axis.names)
        ],
        "best": sweep.best,
        "one_se": sweep.one_se,
        "verdict": analysis.verdict.text,
        "model": _model_json(analysis.model, analysis.refitted, analysis.held_out_r_squared),
        "test": test and {"mse": test.mse, "se": test.se, "rows": len(test.rows)},
        "test_looks": outcome.looks,
        "score": outcome.score and asdict(outcome.score),
        "search": analysis.board and search_json(analysis.board),
        "importance": outcome.importance and [asdict(entry) for entry in outcome.importance.entries],
        "intervals": "calibrated" if analysis.model.calibration or analysis.outlook else "classical",
        **forecast_keys(analysis.outlook),
        **measurement_keys(outcome, _model_json),
        "predictions": outcome.prediction_rows(),
        "warnings": [asdict(notice) for notice in outcome.notices],
    }


def _model_json(model: FittedModel, refitted: bool = False, held_out_r_squared: float = math.nan) -> dict[str, Any]:
    measures = asdict(summary_of(model))
    return {
        "complexity": model.complexity,
        "penalty": model.penalty,
        "refitted": refitted,
        "scale": model.evaluation.recipe.scale,
        "held_out_r_squared": held_out_r_squared,
        **{name: value.tolist() if hasattr(value, "tolist") else value for name, value in measures.items()},
        **parameters_json(model),
    }


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_text(outcome: Outcome) -> str:
    analysis = outcome.analysis
    usable = analysis.study.usable
    dropped = f" Dropped: {listed(usable.reasons)}." if usable.dropped else ""
    sections = [
        f"{counted(usable.used_count, 'row')} used.{dropped} {describe_split(analysis.project, analysis.study.split)}",
        _aligned(board_rows(analysis.board)) if analysis.board else _candidates(analysis),
        " ".join(board_sentences(analysis.project, analysis.board)) if analysis.board else "",
        analysis.verdict.text,
        _aligned(importance_rows(outcome.importance)) if outcome.importance else "",
        _equation(analysis),
        _forecast(analysis) or _model(analysis),
        *measurement_sections(outcome, _aligned),
        _test(analysis),
        _predictions(outcome),
        " ".join(outcome.score.sentences(analysis)) if outcome.score else "",
        "\n".join(f"Warning: {notice.message}" for notice in outcome.notices),
    ]
    return "\n\n".join(filter(None, sections))


def _candidates(analysis: Analysis) -> str:
    sweep, axis = analysis.study.sweep, analysis.study.axis
    rows = [[axis.title, "Training MSE", "Validation MSE", "SE", ""]]
    for at, tick in enumerate(axis.ticks):
        marks = [mark for mark, chosen in (("best", sweep.best), ("one-SE choice", sweep.one_se)) if chosen == at]
        errors = [rounded(values[at], 6) for values in (sweep.train_mse, sweep.cv_mse)]
        rows.append([tick, *errors, rounded(sweep.cv_se[at]), sweep.unavailable[at] or ", ".join(marks)])
    return _aligned(rows)


def _equation(analysis: Analysis) -> str:
    if not analysis.model.has_terms or analysis.model.term_count > _MOST_TERMS_IN_LINE:
        return ""
    equation = equation_of(analysis.model)
    return "\n".join([render(equation, "text"), *equation.cautions, *filter(None, [equation.scale_note])])


def _model(analysis: Analysis) -> str:
    summary = summary_of(analysis.model)
    rows = [["Term", "Coefficient", "SE", "p-value", ""]]
    found = summary.terms, summary.coefficients.tolist(), summary.standard_errors, summary.p_values
    rows += [[term, repr(value), rounded(error), p_text(p), ""] for term, value, error, p in zip(*found, strict=True)]
    rows = parameter_rows(analysis.model) or rows
    measures = (
        f"{summary.r_squared_name} {rounded(summary.r_squared, 4)}, "
        f"held-out R² {rounded(analysis.held_out_r_squared, 4)}, "
        f"residual SD {rounded(summary.residual_sd, 4)}, AIC {rounded(summary.aic, 5)}, BIC {rounded(summary.bic, 5)}"
    )
    dated = any(variable.kind == "date" for variable in analysis.model.sample.variables)
    notes = ["Dates count days since 1970-01-01."] * dated + ["Refitted to all rows."] * analysis.refitted
    if scale := analysis.project.recipe.y_scale:
        notes.append(f"The coefficients and measures are for the {scale.noun} of y, all but the held-out R².")
    return "\n".join([_aligned(rows)] * (len(rows) > 1) + [measures, *notes])


def _forecast(analysis: Analysis) -> str:
    if (outlook := analysis.outlook) is None:
        return ""
    record, steps = (_aligned([[*row, ""] for row in cells(outlook)]) for cells in (record_cells, forecast_cells))
    notes = " ".join(filter(None, [outlook.basis, outlook.seal_note]))
    return f"{outlook.record_title}:\n{record}\n\nForecast of {outlook.title}:\n{steps}\n{notes}"


def _test(analysis: Analysis) -> str:
    if test := analysis.assessment:
        return f"Test MSE {rounded(test.mse, 6)} ± {rounded(test.se)} (one SE), on {counted(len(test.rows), 'row')}."
    return "The test error is sealed. Add --assess once you have chosen." if len(analysis.study.split.test_rows) else ""


def _predictions(outcome: Outcome) -> str:
    rows = [
        [
            str(row),
            *(rounded(found[key], 6) for key in ("value", "low", "high")),
            "extrapolated" * found["extrapolated"],
        ]
        for row, found in enumerate(outcome.prediction_rows(), 1)
    ]
    if not rows:
        return ""
    return (
        _aligned([["Row", "Prediction", "95% from", "to", ""], *rows]) + f"\n{interval_basis(outcome.analysis.model)}"
    )


def _aligned(rows: list[list[str]]) -> str:
    """Right-aligned columns, with a free remark last."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([*map(str.rjust, row[:-1], widths), row[-1]]).rstrip() for row in rows)
