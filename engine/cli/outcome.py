"""Everything that one `analyze` worked out."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from ..analysis.analysis import Analysis
from ..analysis.explain.importance import Importance
from ..analysis.inference.prediction import TablePredictions
from ..analysis.measure.groups import Groups
from ..analysis.measure.inverse import Solution
from ..analysis.seal.looks import looks_notice
from ..analysis.seal.scoring import Score
from ..base.problems import Notice, merged
from ..io.read.outcome import CHOSEN_OPTIONS


class Outcome(Struct, frozen=True):
    analysis: Analysis
    looks: int
    predicted: TablePredictions | None
    score: Score | None = None
    importance: Importance | None = None
    groups: Groups | None = None
    solutions: Sequence[Solution] = ()
    other_notices: tuple[Notice, ...] = ()

    @property
    def notices(self) -> list[Notice]:
        reused = looks_notice(self.looks)
        notices = [
            *(notice for notice in self.analysis.project.source.notices if notice.code != CHOSEN_OPTIONS),
            *self.analysis.notices,
            *(self.predicted.notices if self.predicted else ()),
            *self.other_notices,
            *([reused] if reused else []),
        ]
        return list(merged(notices))

    def prediction_rows(self) -> list[dict[str, Any]]:
        return rows_of(self.predicted) if self.predicted else []


def rows_of(predicted: TablePredictions) -> list[dict[str, Any]]:
    found = predicted.predictions
    columns = (array.tolist() for array in (found.values, found.low, found.high, predicted.extrapolated))
    return [dict(zip(("value", "low", "high", "extrapolated"), row, strict=True)) for row in zip(*columns, strict=True)]
