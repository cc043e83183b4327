"""Why a case got its prediction: a bar for each input's step, from the typical case to this one."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.sections.case_words import Step

from ...plots.plot import padded
from ...widgets.controls import described
from ...widgets.theme import GAP, Appearance

_TIP = "How far each input that differs from the typical case moves the prediction. The steps add up."
_ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class Waterfall(QWidget):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        described(self, "Why this prediction", _TIP)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._appearance, self.message = appearance, ""
        self.steps: Sequence[Step] = ()
        appearance.changed.connect(self.update)

    def show_steps(self, steps: Sequence[Step], message: str = "") -> None:
        """The message is shown where there are no steps."""
        self.steps, self.message = steps, message
        self.setAccessibleDescription("; ".join(f"{step.name}, {step.text}" for step in steps) or message)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.steps:
                self._paint_steps(painter)
            else:
                painter.setPen(self._appearance.theme.colour("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)

    def _paint_steps(self, painter: QPainter) -> None:
        """Each name and number stands over its bar, so that a long name has the whole width."""
        theme, last = self._appearance.theme, len(self.steps) - 1
        metrics = QFontMetricsF(theme.font(bold=True))
        ends = [end for step in self.steps for end in (step.start, step.end)]
        span, line = padded(min(ends), max(ends), 0.01), metrics.height()
        height = min(self.height() / len(self.steps), 2.8 * line)
        thickness = min(max(height - line - GAP / 2, 3), 0.8 * line)
        for position, step in enumerate(self.steps):
            total, top = position in (0, last), position * height
            start, end = np.interp([step.start, step.end], span, (1, self.width() - 1)).tolist()
            painter.setPen(theme.pen("edge"))
            painter.drawLine(QPointF(0, middle := top + line + thickness / 2), QPointF(self.width(), middle))
            role = "model" if total else "accent" if step.end > step.start else "validation"
            painter.fillRect(
                QRectF(min(start, end) - 1, top + line, abs(end - start) + 2, thickness), theme.colour(role)
            )
            painter.setPen(theme.colour("text"))
            painter.setFont(theme.font(bold=total))
            room, area = self.width() - metrics.horizontalAdvance(step.text) - GAP, QRectF(0, top, self.width(), line)
            painter.drawText(
                area, _ONE_LINE, painter.fontMetrics().elidedText(step.name, Qt.TextElideMode.ElideMiddle, int(room))
            )
            painter.drawText(area, _ONE_LINE | Qt.AlignmentFlag.AlignRight, step.text)
