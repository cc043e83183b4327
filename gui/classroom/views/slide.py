"""Steps that plot nothing: a title, or the instructor's own picture."""

from PySide6.QtCore import QBuffer, QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.teaching.lessons.captions import Writer

from ...widgets.theme import Appearance
from ..paragraph import fitted
from ..player import Player

_MOST_PIXELS = 40_000_000


def decoded(raw: bytes) -> QImage:
    """Upright, as a camera meant it. A null image if it cannot be read, or is huge."""
    buffer = QBuffer()
    buffer.setData(QByteArray(raw))
    reader = QImageReader(buffer)
    reader.setAutoTransform(True)
    return reader.read() if reader.size().width() * reader.size().height() <= _MOST_PIXELS else QImage()


class _Slide(QWidget):
    def __init__(self, player: Player, appearance: Appearance) -> None:
        super().__init__()
        self._player, self._appearance = player, appearance
        appearance.changed.connect(self.update)

    def refresh(self) -> None:
        step = self._player.step
        self.setAccessibleName(step.title)
        self.setAccessibleDescription(Writer(step, self._player.moment).plain(step.caption))
        self.update()


class TitleView(_Slide):
    def paintEvent(self, event: QPaintEvent) -> None:
        theme, step, left = self._appearance.theme, self._player.step, 0.08 * self.width()
        room, gap = (0.84 * self.width(), 0.4 * self.height()), 14 * theme.scale
        title = fitted([step.title], theme, room, 3.2, bold=True)
        words = fitted(Writer(step, self._player.moment).pieces(step.caption), theme, room, 1.6, "muted")
        top = 0.45 * (self.height() - title.height - words.height - 2 * gap)
        with QPainter(self) as painter:
            title.draw(painter, QPointF(left, top))
            rule = QRectF(left, top + title.height + gap / 2, 6 * gap, gap / 4)
            painter.fillRect(rule, theme.colour("accent"))
            words.draw(painter, QPointF(left, rule.bottom() + gap))


class PictureView(_Slide):
    _image: tuple[bytes, QImage] | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        raw, theme = self._player.step.picture, self._appearance.theme
        if self._image is None or self._image[0] is not raw:
            self._image = raw, decoded(raw)
        image = self._image[1]
        with QPainter(self) as painter:
            if image.isNull():
                painter.setFont(theme.font())
                painter.setPen(theme.colour("muted"))
                reason = "This picture cannot be read." if raw else "No picture has been chosen."
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, reason)
                return
            area = QRectF(QPointF(), image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio).toSizeF())
            area.moveCenter(QRectF(self.rect()).center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, image)
