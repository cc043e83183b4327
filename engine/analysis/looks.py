"""What has been seen of the test rows. This is kept outside the project, so that undo cannot erase it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..base.problems import Notice
from ..project.project import Project
from .analysis import Analysis

REDEALT = Notice(
    "test-redealt",
    "The test rows were changed after the data had been seen. That is harmless unless it swayed your choice of model.",
)


@dataclass(frozen=True)
class Looks:
    seen: frozenset[tuple[str, str]] = frozenset()  # (the data's identity, a model's fingerprint)
    redealt: frozenset[str] = frozenset()  # the identities of data whose test rows have not always been the same

    def __or__(self, other: "Looks") -> "Looks":
        return Looks(self.seen | other.seen, self.redealt | other.redealt)

    def after(self, project: Project, fingerprints: Iterable[str]) -> "Looks":
        return self | Looks(frozenset((project.source.identity, fingerprint) for fingerprint in fingerprints))

    def after_redealing(self, project: Project) -> "Looks":
        return replace(self, redealt=self.redealt | {project.source.identity})

    def at(self, project: Project) -> frozenset[str]:
        """The models looked at on this project's data, under any shuffle."""
        return frozenset(fingerprint for identity, fingerprint in self.seen if identity == project.source.identity)

    def was_redealt(self, project: Project) -> bool:
        return project.source.identity in self.redealt


def looks_after(looks: Looks, before: Analysis | None, shown: Analysis) -> Looks:
    """Once `shown` has taken the place of `before` on the screen."""
    project, study = shown.project, shown.study
    if shown.assessment:
        looks = looks.after(project, [shown.fingerprint])
    if shown.test_curve is not None:
        looks = looks.after(project, map(study.fingerprint, np.flatnonzero(~np.isnan(shown.test_curve)).tolist()))
    if before is None or before.study is study or before.project.source.identity != project.source.identity:
        return looks
    same_rows = np.array_equal(before.study.split.sealed_rows, study.split.sealed_rows)
    return looks if same_rows else looks.after_redealing(project)


def with_redealing_notice(analysis: Analysis, looks: Looks) -> Analysis:
    if analysis.assessment and looks.was_redealt(analysis.project):
        return replace(analysis, notices=(*analysis.notices, REDEALT))
    return analysis


def looks_notice(count: int) -> Notice | None:
    if count < 2:
        return None
    cause = (
        f"{count} models have been scored on test rows of this data, so the test error is no longer a clean estimate."
    )
    return Notice("test-reused", f"{cause} Choosing among them flatters it; only new data can restore it.")
