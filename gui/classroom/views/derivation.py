"""A derivation, a line at a time. Each has its reason."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.teaching.lessons.captions import Maths, Piece, Writer, words_of
from engine.teaching.lessons.maths import as_text

from ...widgets.theme import Appearance
from ..paragraph import Paragraph
from ..player import Player
from ..typeset import typeset

_LEADING, _REASON_SHARE = 0.75, 0.36  # in ems; of the width


class DerivationView(QWidget):
    """Every line has its place from the start, so that a new one moves none."""

    def __init__(self, player: Player, appearance: Appearance) -> None:
        super().__init__()
        self._player, self._appearance = player, appearance
        self._lines: list[tuple[str, str, list[Piece]]] = []  # each side of the &, and the reason
        self.shown = self.pixels = 0
        self._arrival = 1.0  # of the newest line
        self._derivation = player.step.derivation
        self._widest = 0.0, 0.0  # each side so far, so that a changing number does not shake the lines
        self.setAccessibleName("Derivation")
        appearance.changed.connect(self.update)

    def refresh(self) -> None:
        player, lines = self._player, []
        if player.step.derivation != self._derivation:
            self._derivation, self._widest = player.step.derivation, (0.0, 0.0)
        writer = Writer(player.step, player.moment)
        for line in player.step.derivation:
            left, _, right = ("", "", line.formula) if r"\begin" in line.formula else line.formula.rpartition("&")
            sides = (writer.formula(side) if side.strip() else Maths("") for side in (left, right))
            left, right = (side.latex if isinstance(side, Maths) else as_text(side) for side in sides)
            lines.append((left, right, writer.pieces(line.why)))
        if (lines, player.beat + 1) != (self._lines, self.shown):
            self._lines, self.shown = lines, player.beat + 1
            said = (
                piece for left, right, why in lines[: self.shown] for piece in (Maths(left + right), ". ", *why, " ")
            )
            self.setAccessibleDescription("".join(map(words_of, said)))
            self.update()

    def fade_in(self, share: float) -> None:
        if share != self._arrival:
            self._arrival = share
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._lines:
            return
        theme = self._appearance.theme
        units = [[typeset(side or r"\,", 1) for side in line[:2]] for line in self._lines]
        left, right = (max(side.width for side in sides) + 0.15 for sides in zip(*units, strict=True))
        left, right = self._widest = max(left, self._widest[0]), max(right, self._widest[1])
        ups, downs = ([max(getattr(side, way) for side in line) for line in units] for way in ("ascent", "descent"))
        # Where it is narrow, only the newest reason is given, at the foot.
        reasoned = any(why != [""] for *_, why in self._lines)
        beside, foot = reasoned and self.width() > 1.7 * self.height(), 2.6 * theme.font(1.1).pixelSize()
        room = self.width() * (1 - _REASON_SHARE * beside), self.height() - (foot if reasoned and not beside else 0)
        tall = sum(ups) + sum(downs) + _LEADING * len(units)
        size = min(room[0] / (left + right + 1), room[1] / tall, theme.font(1.9).pixelSize())
        self.pixels, top = int(size), (room[1] - (tall - _LEADING) * size) / 2
        start = (room[0] - (left + right) * size) / 2 + left * size
        with QPainter(self) as painter:
            for at, (*sides, why) in enumerate(self._lines[: self.shown]):
                newest, baseline = at == self.shown - 1, top + ups[at] * size
                painter.setOpacity(self._arrival if newest else 1)
                before, after = (typeset(side or r"\,", size) for side in sides)
                before.draw(painter, QPointF(start - before.width - 0.15 * size, baseline), theme)
                after.draw(painter, QPointF(start + 0.15 * size, baseline), theme)
                if beside or newest:
                    reason = Paragraph(why, theme, self.width() - room[0] * beside, 1.1, "text" if newest else "muted")
                    place = (
                        QPointF(room[0], baseline - 0.3 * size - reason.height / 2) if beside else QPointF(0, room[1])
                    )
                    reason.draw(painter, place)
                top = baseline + (downs[at] + _LEADING) * size
