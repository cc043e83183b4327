"""Which models have been scored on the test rows. This is kept outside the project, so that undo cannot erase it."""

from collections.abc import Iterable
from dataclasses import dataclass

from .problems import Notice
from .project import Project


@dataclass(frozen=True)
class Looks:
    seen: frozenset[tuple[str, str]] = frozenset()  # (the data's identity, a model's fingerprint)

    def after(self, project: Project, fingerprints: Iterable[str]) -> "Looks":
        return Looks(self.seen | {(project.source.identity, fingerprint) for fingerprint in fingerprints})

    def at(self, project: Project) -> frozenset[str]:
        """The models looked at on this project's data, under any shuffle."""
        return frozenset(fingerprint for identity, fingerprint in self.seen if identity == project.source.identity)


def looks_notice(count: int) -> Notice | None:
    if count < 2:
        return None
    cause = (
        f"{count} models have been scored on test rows of this data, so the test error is no longer a clean estimate."
    )
    return Notice("test-reused", f"{cause} Choosing among them flatters it; only new data can restore it.")
