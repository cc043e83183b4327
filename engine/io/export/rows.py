"""Every row with its role, fold, predictions and residual, as CSV."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ...analysis.analysis import Analysis
from ...analysis.checks.residuals import row_results
from ...base.arrays import Floats
from ...base.progress import Progress, portion, unreported
from ...data.table import Column
from ...project.outcomes import entered_table
from .csv_file import beside, save_csv

ROLES = ("training", "validation", "test", "excluded", "incomplete")


def write_rows(path: str | Path, analysis: Analysis, progress: Progress = unreported) -> None:
    """Deleted rows are left out. A sealed row has its number and role, and nothing else."""
    project, split = analysis.project, analysis.study.split
    count, training = project.table.row_count, split.training_rows
    results = row_results(analysis.study, analysis.complexity, portion(progress, 0, 0.4))
    fold, fitted, held_out = np.full((3, count), np.nan)
    fold[training] = np.where(split.folds.labels >= 0, split.folds.labels + 1.0, np.nan)
    fitted[training], held_out[training] = results.fitted, results.held_out
    if test := analysis.assessment:
        fitted[test.rows] = held_out[test.rows] = test.predictions
    if analysis.refitted:
        fitted[analysis.study.usable.used] = analysis.model.fit.predict(analysis.model.sample.x)
    own = _own_columns(analysis)
    residual = project.table.column(project.target).values - fitted
    response, expected = analysis.response, []
    if response and response.totals:
        expected = [Column(f"expected {response.name}", "number", fitted * response.totals.values)]
    name = response.subject if response else "prediction"
    number, *added = beside(
        own,
        [
            Column("row", "number", np.arange(1.0, count + 1)),
            Column("role", "category", _roles(analysis), ROLES),
            Column("fold", "number", fold),
            Column(name, "number", fitted),
            Column(f"held-out {name}", "number", held_out),
            Column("residual", "number", residual),
            *expected,
        ],
    )
    listed = project.deleted.others(count)
    save_csv(path, [number, *own, *added], portion(progress, 0.4, 1), listed, project.source.read_as)


def is_sealed(analysis: Analysis) -> bool:
    return analysis.assessment is None and len(analysis.study.split.sealed_rows) > 0


def _own_columns(analysis: Analysis) -> list[Column]:
    columns, split = entered_table(analysis.project).columns, analysis.study.split
    if not is_sealed(analysis):
        return list(columns)
    shown = np.ones(analysis.project.table.row_count, bool)
    shown[split.sealed_rows] = False
    return [replace(column, values=np.where(shown, column.values, np.nan)) for column in columns]


def _roles(analysis: Analysis) -> Floats:
    split = analysis.study.split
    roles = np.full(analysis.project.table.row_count, float(ROLES.index("incomplete")))
    roles[analysis.project.excluded.array] = ROLES.index("excluded")
    roles[split.training_rows] = ROLES.index("training")
    if split.folds.count == 1:
        roles[split.training_rows[split.folds.held_out(0)]] = ROLES.index("validation")
    roles[split.test_rows] = ROLES.index("test")
    return roles
