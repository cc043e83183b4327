"""The error of every candidate and pinned model, as CSV."""

from pathlib import Path

import numpy as np

from ...analysis.analysis import Analysis
from ...base.arrays import Floats
from ...base.progress import Progress, unreported
from ...data.table import Column, text_column
from ...sections.method import remarks
from .csv_file import save_csv


def write_errors(path: str | Path, analysis: Analysis, progress: Progress = unreported) -> None:
    study, sweep, pins = analysis.study, analysis.study.sweep, analysis.pins

    def numbers(name: str, candidates: Floats, pinned: list[float] | None = None) -> Column:
        return Column(name, "number", np.append(candidates, pinned or [np.nan] * len(pins)))

    loss = study.project.recipe.objective
    error = "MSE" if loss.outcome == "number" else loss.error_name
    training = numbers(f"training {error}", sweep.train_mse, [pin.train_mse for pin in pins])
    validation = numbers(f"validation {error}", sweep.cv_mse, [pin.cv_mse for pin in pins])
    columns = [
        numbers("complexity", np.arange(len(study.axis), dtype=float), [pin.pin.complexity for pin in pins]),
        text_column("model", [*study.axis.names, *(pin.label for pin in pins)]),
        training,
        validation,
        numbers(f"SE of validation {error}", sweep.cv_se, [pin.cv_se for pin in pins]),
    ]
    if loss.outcome == "number":
        columns += [
            Column("training RMSE", "number", np.sqrt(training.values)),
            Column("validation RMSE", "number", np.sqrt(validation.values)),
            Column("training SSE", "number", training.values * len(study.sample)),
            numbers("validation SSE", sweep.cv_sse),
        ]
    if study.true_mse is not None:
        columns.append(numbers("true MSE", study.true_mse))
    if (test := _revealed_errors(analysis)) is not None:
        columns.append(numbers(f"test {error}", test))
    notes = [*remarks(analysis), *(", ".join(filter(None, ["pinned", pin.unavailable])) for pin in pins)]
    save_csv(path, [*columns, text_column("note", notes)], progress)


def _revealed_errors(analysis: Analysis) -> Floats | None:
    """The test MSE of each candidate that has been looked at, with NaN for the rest. None while sealed."""
    if analysis.test_curve is not None or analysis.assessment is None:
        return analysis.test_curve
    return np.where(np.arange(len(analysis.study.axis)) == analysis.complexity, analysis.assessment.mse, np.nan)
