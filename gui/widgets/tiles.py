"""A pictured choice, as on the Start and Learn pages."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from resources import COVERS

from .controls import Text, described
from .layouts import column
from .theme import GAP, PAD, RADIUS, TIGHT, Appearance, Theme

Picture = Callable[[QPainter, QRectF, Theme], None]
_PICTURE_LINES, _WORD_LINES, _WIDTH_LINES = 7, 3, 10  # the least sizes, in line heights


def cover(name: str) -> Picture:
    """A drawing in resources/covers, whose colours are the theme's."""
    return partial(_paint_drawing, (COVERS / f"{name}.svg").read_text(encoding="utf-8"))


def _paint_drawing(drawing: str, painter: QPainter, area: QRectF, theme: Theme) -> None:
    renderer = QSvgRenderer(theme.coloured(drawing).encode())
    renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
    renderer.render(painter, area)


class PaintedButton(QAbstractButton):
    """It paints itself, and is repainted as the mouse comes and goes."""

    def __init__(self, name: str, tip: str, on_click: Callable[[], object]) -> None:
        super().__init__()
        described(self, name, tip)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda: on_click())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class Tile(PaintedButton):
    def __init__(self, title: str, words: str, appearance: Appearance, on_click: Callable[[], object]) -> None:
        super().__init__(title, words, on_click)
        self._appearance = appearance
        self._picture: Picture | None = None
        self.progress = 0.0  # a share, drawn along the foot
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.title, self.words = Text(title, bold=True), Text(words, muted=True)
        for label in (self.title, self.words):
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        line = self.fontMetrics().height()
        column(None, self.title, self.words, holder=self, margin=PAD, spacing=TIGHT // 2)
        self.setMinimumSize(QSize(_WIDTH_LINES * line, (_PICTURE_LINES + _WORD_LINES) * line + 2 * PAD))

    def show_picture(self, picture: Picture) -> None:
        self._picture = picture
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, whole = self._appearance.theme, QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen("accent" if self.underMouse() or self.hasFocus() else "edge"))
            painter.setBrush(theme.colour("background"))
            painter.drawRoundedRect(whole.adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)
            inner = whole.width() - 2 * PAD
            for share, role in ((self.progress > 0, "edge"), (self.progress, "accent")):
                painter.fillRect(QRectF(PAD, whole.bottom() - GAP, inner * share, 3), theme.colour(role))
            if self._picture:
                area = QRectF(PAD, GAP, inner, self.title.y() - 2 * GAP)
                painter.setClipRect(area)
                self._picture(painter, area, theme)
