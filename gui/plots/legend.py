"""What a legend says, and its rows in a strip above the plot, where it hides no data."""

from collections.abc import Sequence

from msgspec import Struct

from engine.project.figure_style import Pattern

from ..widgets.theme import SHAPES, Theme
from .lettering import metrics_of, wrapped

LINE_LOOKS = ("line", "dashed", "thin")
KEY_SIZE, NOTE_SIZE = 0.92, 0.85
SAMPLE_GAP, KEY_GAP = 4, 12


class Key(Struct, frozen=True):
    """`look`: one of LINE_LOOKS, a shape, "band", "marker" (the role's), "series" (on a line) or "heading"."""

    text: str
    role: str
    look: str = "marker"
    shape: str | None = None  # in place of the look's own
    pattern: Pattern | None = None

    @property
    def symbol(self) -> str:
        return self.shape or (SHAPES.get(self.role, "circle") if self.look in ("marker", "series") else self.look)

    @property
    def sample_width(self) -> int:
        if self.look == "heading":
            return 0
        return 20 if self.look in (*LINE_LOOKS, "series") else 13


class Row(Struct, frozen=True):
    """Keys side by side, each with its text broken into lines."""

    top: float
    entries: list[tuple[Key, list[str]]]


class Legend:
    """The keys in rows `width` wide, and under them a note on how to read the plot."""

    def __init__(self, keys: Sequence[Key], note: str, width: float, theme: Theme) -> None:
        self.keys = tuple(keys)
        self.rows: list[Row] = []
        metrics, left, self.height = metrics_of(theme, KEY_SIZE), 0.0, 0.0
        for key in keys:
            indent = (key.sample_width + SAMPLE_GAP) * theme.scale
            lines = wrapped(key.text, metrics, width - indent, 2)
            needed = indent + max(map(metrics.horizontalAdvance, lines), default=0)
            if not self.rows or left + needed > width:
                left = 0
                self.rows.append(Row(self.height, []))
            self.rows[-1].entries.append((key, lines))
            left += needed + KEY_GAP * theme.scale
            self.height = max(self.height, self.rows[-1].top + metrics.height() * (len(lines) + 0.2))
        self.note_top = self.height
        self.note_lines = wrapped(note, metrics_of(theme, NOTE_SIZE), width, 4)
        self.height += len(self.note_lines) * metrics_of(theme, NOTE_SIZE).height()
