"""x from y, for each of the user's readings."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.measure.inverse import Solution, can_solve
from ..base.arrays import Floats
from ..data.phrases import digits_for, number_text, value_text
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
        rows = rows_sentence(analysis.model, analysis.study.usable)
        yield Words(
            f"{rows} The limits are where the 95% prediction band meets the reading. {interval_basis(analysis.model)}",
            "note",
        )


def readings_grid(analysis: Analysis, solutions: Sequence[Solution]) -> Grid:
    y = analysis.project.table.column(analysis.project.target)
    readings = Field(replace(y, name=y.title, values=np.array([each.y for each in solutions], float)))
    remarks = [
        texts("Group", [each.group or "" for each in solutions]),
        texts("Remark", [each.remark for each in solutions]),
    ]
    found = limit_fields(analysis, [(each.value, each.low, each.high) for each in solutions])
    return Grid("Readings", [readings, *found, *filled(remarks)])


def limit_fields(analysis: Analysis, found: Sequence[tuple[float, float, float]]) -> list[Field]:
    """Values of x and their limits. Each row has the digits that its limits deserve."""
    x = analysis.project.table.column(analysis.project.ungrouped_inputs[0])
    margins = [(high - low) / 2 if np.isfinite(high - low) else np.fmax(high - at, at - low) for at, low, high in found]
    digits = [digits_for(own[0], margin) if margin < np.inf else 3 for own, margin in zip(found, margins, strict=True)]

    def written(value: float, digits: int) -> str:
        if np.isnan(value):
            return "–"
        return value_text(x, round(value)) if x.kind == "date" else number_text(value, digits)

    def column(name: str, values: Floats) -> Field:
        shown = list(map(written, values.tolist(), digits))
        return Field(replace(x, name=name, values=values), shown_as=shown)

    return list(map(column, (x.title, "95% from", "95% to"), np.reshape(found, (-1, 3)).T))
