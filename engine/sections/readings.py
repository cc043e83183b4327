"""x from y, for each of the user's readings."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.measure.inverse import Solution, can_solve
from ..data.phrases import digits_for, value_text
from .findings import Findings
from .interval_words import interval_basis, rows_sentence
from .parts import Field, Grid, Part, Words, filled, texts
from .topic import Topic


class Readings(Topic):
    key = "readings"
    name = "x from y"

    def applies(self, analysis: Analysis) -> bool:
        return bool(analysis.project.readings) and can_solve(analysis)

    def title(self, analysis: Analysis) -> str:
        return f"{analysis.project.ungrouped_inputs[0]} from {analysis.project.target}"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis = findings.analysis
        yield readings_grid(analysis, findings.solutions)
        rows = rows_sentence(analysis.model, analysis.study.usable.used_count)
        yield Words(
            f"{rows} The limits are where the 95% prediction band meets the reading. {interval_basis(analysis.model)}",
            "note",
        )


def readings_grid(analysis: Analysis, solutions: Sequence[Solution]) -> Grid:
    """Each row has the digits that its limits deserve."""
    project = analysis.project
    x, y = map(project.table.column, (project.ungrouped_inputs[0], project.target))
    digits = [
        digits_for(each.value, (each.high - each.low) / 2) if np.isfinite(each.high - each.low) else 4
        for each in solutions
    ]

    def found(name: str, key: str) -> Field:
        values = np.array([getattr(each, key) for each in solutions], float)
        shown = [
            "–" if np.isnan(value) else value_text(x, round(value) if x.kind == "date" else value, own)
            for value, own in zip(values.tolist(), digits, strict=True)
        ]
        return Field(replace(x, name=name, values=values), shown_as=shown)

    readings = Field(replace(y, name=y.title, values=np.array([each.y for each in solutions], float)))
    remarks = filled(
        [texts("Group", [each.group or "" for each in solutions]), texts("Remark", [each.remark for each in solutions])]
    )
    return Grid(
        "Readings", [readings, found(x.title, "value"), found("95% from", "low"), found("95% to", "high"), *remarks]
    )
