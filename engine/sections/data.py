"""The rows and columns that were used, and everything that was done to them."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.seal.row_roles import RowRoles
from ..base.wording import counted, listed
from ..data.phrases import value_text
from ..project.steps import data_steps
from .findings import Findings
from .parts import Bullets, Grid, Part, Words, numbers, texts
from .topic import Topic

_MOST_COLUMNS, _MOST_NAMED_ROWS = 400, 10_000


class Data(Topic):
    key = "data"
    name = "The data"
    is_printed = False

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis, project = findings.analysis, findings.analysis.project
        steps = data_steps(project, RowRoles(project, analysis).hidden_rows, _MOST_NAMED_ROWS)
        changes = "These changes were made. Rows are counted from the first one under the headings."
        yield Words(" ".join([*_rows(analysis), changes if steps else "No filter, exclusion or edit is on record."]))
        if steps:
            yield Bullets([step.text for step in steps])
        yield _columns(analysis)
        more = len(project.inputs) - _MOST_COLUMNS
        unlisted = f" Not listed: {counted(more, 'more input')}." if more > 0 else ""
        yield Words(f"Of the {counted(len(analysis.study.sample), 'row')} that validation used.{unlisted}", "note")


def rows_used(analysis: Analysis) -> str:
    usable = analysis.study.usable
    return f"{counted(usable.used_count, 'row')} used." + (
        f" Left out: {listed(usable.reasons, 20)}." if usable.dropped else ""
    )


def _rows(analysis: Analysis) -> Iterator[str]:
    project = analysis.project
    yield rows_used(analysis)
    if project.truth:
        yield f"Simulated from {project.truth.truth}, with Gaussian noise of SD {project.truth.noise:g}."
    if project.table.row_count - len(project.changes.added) > project.dealt_rows:
        yield f"Rows after the first {project.dealt_rows:,} were added later."


def _columns(analysis: Analysis) -> Grid:
    project, sample = analysis.project, analysis.study.sample
    columns = [project.table.column(name) for name in (project.target, *project.inputs[:_MOST_COLUMNS])]
    present = [values[~np.isnan(values)] for values in (sample.y, *sample.x.T[:_MOST_COLUMNS])]
    roles, spreads = [], np.full((len(columns), 3), np.nan)
    for column, values, spread in zip(columns, present, spreads, strict=True):
        role = "y" if column.name == project.target else "groups" if column.name == project.group else "input"
        roles.append(f"{role}, {counted(len(np.unique(values)), 'level')}" if column.kind == "category" else role)
        if column.kind != "category" and len(values):
            spread[:] = np.quantile(values, [0, 0.5, 1], method="nearest" if column.kind == "date" else "linear")
    figures = [
        replace(
            numbers(name, values),
            shown_as=[
                "" if np.isnan(value) else value_text(own, value, 4) for own, value in zip(columns, values, strict=True)
            ],
        )
        for name, values in zip(("Lowest", "Median", "Highest"), spreads.T, strict=True)
    ]
    gaps = numbers("Gaps", [len(sample) - len(values) for values in present], decimals=0)
    return Grid(
        "Columns", [texts("Column", [column.described for column in columns]), texts("Role", roles), *figures, gaps]
    )
