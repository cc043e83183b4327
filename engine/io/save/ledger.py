"""The looks that were taken on this computer, whether or not their project was saved.

Lines are only ever appended, so several windows can share the file, and a crash spoils one line at most.
"""

from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np

from ...analysis.seal.looks import Looks, Opening
from ...analysis.seal.sketch import Sketch, same_rows, sketch_of
from ...base.problems import InputError
from ...project.project import Project


class _Line(msgspec.Struct, frozen=True, omit_defaults=True):
    identity: str
    looks: frozenset[str] = frozenset()
    redealt: bool = False
    opened: frozenset[Opening] = frozenset()
    sketch: tuple[bytes, ...] = ()

    def looks_at(self, project: Project) -> Looks:
        looks = Looks().after(project, self.looks)
        return looks.after_redealing(project, self.opened) if self.redealt else looks


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._sketched: tuple[tuple[str, str, int], Sketch] | None = None

    def merged(self, project: Project, looks: Looks) -> Looks:
        """Enter what is new in `looks`, and return all that is known of this project's rows under any identity."""
        lines, identity = self._lines(), project.source.identity
        nothing_seen = not (looks.at(project) or looks.was_redealt(project))
        if nothing_seen and not lines:
            return Looks()
        sketch = self._sketch(project)
        alike = {line.identity for line in lines if same_rows(sketch, _decoded(line.sketch))}
        known = Looks()
        for line in lines:
            if line.identity == identity or line.identity in alike:
                known |= line.looks_at(project)
        new = _Line(
            identity,
            looks.at(project) - known.at(project),
            looks.was_redealt(project),
            looks.openings(project) - known.openings(project),
            () if identity in alike else tuple(tokens.astype("<u8").tobytes() for tokens in sketch),
        )
        sketched = any(line.sketch == new.sketch for line in lines if line.identity == identity)
        if known | new.looks_at(project) != known or (not nothing_seen and new.sketch and not sketched):
            self._append(new)
        return known | new.looks_at(project)

    def _sketch(self, project: Project) -> Sketch:
        """A few edits leave a sketch good, so it is made again only once the table has doubled."""
        key = project.source.identity, project.target, project.table.row_count.bit_length()
        if self._sketched is None or self._sketched[0] != key:
            self._sketched = key, sketch_of(project.table, project.target)
        return self._sketched[1]

    def _lines(self) -> list[_Line]:
        lines = []
        with suppress(OSError), self.path.open("rb") as file:  # a fault is reported when there is something to write
            for text in file:
                with suppress(ValueError, msgspec.DecodeError):
                    lines.append(msgspec.json.decode(text, type=_Line))
        return lines

    def _append(self, line: _Line) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab", buffering=0) as file:
                file.write(b"\n" + msgspec.json.encode(line))  # the break comes first, to end a line that was cut short
        except OSError as error:
            cause = f"Looks at the test rows could not be recorded in “{self.path}”: {error.strerror or error}."
            raise InputError(f"{cause} Save the project to keep their count.") from error


def _decoded(sketch: tuple[bytes, ...]) -> Sketch:
    return tuple(np.frombuffer(raw, "<u8", len(raw) // 8) for raw in sketch)
