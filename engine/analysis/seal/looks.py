"""What has been seen of the test rows. This is kept outside the project, so that undo cannot erase it.

A look is a test error that was seen, and is named by that error. However one comes to the same model on the same
rows, the error is the same, so it tells nothing new and is not counted again.
"""

import hashlib
from collections.abc import Iterable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Ints
from ...base.problems import Notice
from ...project.project import Project
from ..analysis import Analysis
from .old_looks import counted_by_version_1

REDEALT = Notice(
    "test-redealt",
    "The test rows were changed after the data had been seen. That is harmless unless it swayed your choice of model.",
)
RESEALED = Notice(
    "test-resealed", "Test rows were shown among the training rows and then sealed again. That counts as one look."
)
_RESEALING = "resealed"  # the name of that look
_MOST_WITNESSES = 64


class Opening(Struct, frozen=True, order=True):
    """Sealed rows that a change of the split brought into view: how many, and a few of them as witnesses."""

    count: int
    witnesses: tuple[int, ...]

    @classmethod
    def of(cls, rows: Ints) -> "Opening":
        return cls(len(rows), tuple(rows[:: -(-len(rows) // _MOST_WITNESSES)].tolist()))

    def undone_by(self, sealed: Ints) -> bool:
        """Whether most of them are sealed again, or most of the sealed rows are among them."""
        if not (len(sealed) and self.witnesses):
            return False
        nearest = sealed.take(sealed.searchsorted(self.witnesses), mode="clip")
        return bool(self.count * np.mean(nearest == self.witnesses) > min(self.count, len(sealed)) / 2)


class Looks(Struct, frozen=True):
    """Each entry begins with the identity of the data that it is about."""

    seen: frozenset[tuple[str, str]] = frozenset()  # the names of looks
    redealt: frozenset[str] = frozenset()  # data whose test rows have not always been the same
    opened: frozenset[tuple[str, Opening]] = frozenset()

    def __or__(self, other: "Looks") -> "Looks":
        return Looks(self.seen | other.seen, self.redealt | other.redealt, self.opened | other.opened)

    def after(self, project: Project, names: Iterable[str]) -> "Looks":
        return self | Looks(frozenset((project.source.identity, name) for name in names))

    def after_redealing(self, project: Project, openings: Iterable[Opening] = ()) -> "Looks":
        identity = project.source.identity
        return self | Looks(redealt=frozenset([identity]), opened=frozenset((identity, each) for each in openings))

    def at(self, project: Project) -> frozenset[str]:
        """The looks at this project's data, under any shuffle and for any target."""
        return frozenset(name for identity, name in self.seen if identity == project.source.identity)

    def was_redealt(self, project: Project) -> bool:
        return project.source.identity in self.redealt

    def openings(self, project: Project) -> frozenset[Opening]:
        return frozenset(opening for identity, opening in self.opened if identity == project.source.identity)

    def after_scoring(self, analysis: Analysis) -> "Looks":
        """With each test error that the analysis shows."""
        project, study, curve = analysis.project, analysis.study, analysis.test_curve
        errors = {} if curve is None else {at: mse for at, mse in enumerate(curve.tolist()) if not np.isnan(mse)}
        if analysis.assessment:
            errors[analysis.complexity] = analysis.assessment.mse
        if not errors:
            return self
        counted = counted_by_version_1(self.at(project), study)
        return self.after(
            project, (_name(mse * (mse > study.sweep.rounding)) for at, mse in errors.items() if at not in counted)
        )

    def after_dealing(self, before: "Deal | None", deal: "Deal") -> "Looks":
        """Once `deal` has taken the place of `before` on the screen.

        A new draw of test rows is only disclosed, since all training rows are always on show. Going back to rows that
        were opened is a look: they would pass for the untouched ones that they were.
        """
        project, looks = deal.project, self
        if before and before.sealed is not deal.sealed and before.project.source.identity == project.source.identity:
            rows = min(before.project.table.row_count, project.table.row_count)  # appended rows were never shown
            earlier, later = (sealed[: sealed.searchsorted(rows)] for sealed in (before.sealed, deal.sealed))
            if not np.array_equal(earlier, later):
                opened = earlier[~np.isin(earlier, later, kind="table")]
                looks = looks.after_redealing(project, [Opening.of(opened)] if len(opened) else [])
        if any(opening.undone_by(deal.sealed) for opening in looks.openings(project)):
            looks = looks.after(project, [_RESEALING])
        return looks

    def disclosed(self, analysis: Analysis) -> Analysis:
        """With a notice of how its test rows fall short of untouched ones."""
        notices = []
        if analysis.assessment and self.was_redealt(analysis.project):
            notices.append(REDEALT)
        if len(analysis.study.split.test_rows) and (analysis.project.source.identity, _RESEALING) in self.seen:
            notices.append(RESEALED)
        missing = [notice for notice in notices if notice not in analysis.notices]
        return replace(analysis, notices=(*analysis.notices, *missing)) if missing else analysis


class Deal(Struct, frozen=True, eq=False):
    """Which of a project's rows are hidden."""

    project: Project
    sealed: Ints

    @classmethod
    def of(cls, analysis: Analysis) -> "Deal":
        return cls(analysis.project, analysis.study.split.sealed_rows)


def _name(mse: float) -> str:
    """Nine digits tell models apart on a million rows, and leave room for rounding between two routes to one model."""
    return hashlib.sha256(f"{mse:.8e}".encode()).hexdigest()[:16]


def looks_notice(count: int) -> Notice | None:
    if count < 2:
        return None
    cause = (
        f"{count} models have been scored on test rows of this data, so the test error is no longer a clean estimate."
    )
    return Notice("test-reused", f"{cause} Choosing among them flatters it; only new data can restore it.")
