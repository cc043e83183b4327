"""The x of each named sample."""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.measure.unknowns import Measured, unknowns_of
from .findings import Findings
from .interval_words import interval_basis
from .parts import Grid, Part, Words, filled, numbers, texts
from .readings import limit_fields
from .topic import Topic

METHOD = (
    "Each value is the mean of its replicates, times its dilution. "
    "Its limits are where the 95% band for a mean of that many readings meets theirs."
)


class Unknowns(Topic):
    key = "unknowns"
    name = "The unknowns"

    def applies(self, analysis: Analysis) -> bool:
        return bool(unknowns_of(analysis))

    def parts(self, findings: Findings) -> Iterator[Part]:
        yield unknowns_grid(findings.analysis, findings.unknowns)
        yield Words(f"{METHOD} {interval_basis(findings.analysis.model)}", "note")


def unknowns_grid(analysis: Analysis, found: Sequence[Measured]) -> Grid:
    y = analysis.project.table.column(analysis.project.target)
    is_diluted = any(each.dilution != 1 for each in found)
    value, low, high = limit_fields(analysis, [(each.value, each.low, each.high) for each in found])
    cvs = numbers("CV %", [each.cv for each in found], "The replicates' SD, as a share of their mean.", decimals=1)
    fields = [
        texts("Sample", [each.name for each in found]),
        numbers("n", [len(each.readings) for each in found], "The number of readings.", decimals=0),
        numbers(f"Mean {y.title}", [each.mean_reading for each in found], digits=4),
        *filled([numbers("Dilution", [each.dilution if is_diluted else math.nan for each in found], digits=None)]),
        value,
        *filled([replace(cvs, shown_as=["–" if math.isnan(each.cv) else f"{each.cv:.1f}" for each in found])]),
        low,
        high,
        *filled([texts("Group", [each.group or "" for each in found])]),
        *filled([texts("Remark", [each.remark for each in found])]),
    ]
    return Grid("Unknowns", fields)
