"""A lesson as a PDF: slides, or a worksheet. Each step is played on a stage that nobody sees."""

from msgspec import Struct
from PySide6.QtCore import QBuffer, QMarginsF, QObject, QPointF, QRectF, QSettings, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPageLayout, QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QWidget

from engine.teaching.lessons.captions import Maths, Piece, Quoted, Writer
from engine.teaching.lessons.lesson import Lesson

from ..widgets.theme import Theme
from .caption import Paragraph, question_pieces
from .player import Player
from .stage import Stage
from .typeset import typeset

_SLIDE, _SHARPNESS, _DPI = QSizeF(1280, 720), 2, 96
_POLL_MS, _QUIET_POLLS = 5, 3
_PAPER_MARGIN_MM, _PICTURE_SHARE, _WRITING_LINES = 18, 0.82, 3


class _Shot(Struct, frozen=True, eq=False):
    title: str
    picture: QImage | None
    caption: list[Piece]
    formula: Piece
    question: list[Piece]
    key: list[Piece]


class Printer(QObject):
    """With `answers`, each question is revealed. Simulations and animations are shown at their ends."""

    finished = Signal(bytes)
    progressed = Signal(int)  # the steps done

    def __init__(self, lesson: Lesson, worksheet: bool, answers: bool, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._worksheet, self._answers = worksheet, answers
        self.player = Player(lesson)
        self._stage = Stage(self.player, False, QSettings("", QSettings.Format.IniFormat), still=True)
        self._stage.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._stage.setFixedSize(_SLIDE.toSize())
        self._stage.show()
        self._shots: list[_Shot] = []
        self._quiet, self._played = 0, False
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._advance)
        self._timer.start()

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def close(self) -> None:
        if self.busy:
            self._timer.stop()
            self._stage.close()
            self._stage.deleteLater()

    def _advance(self) -> None:
        player = self.player
        self._quiet = 0 if self._stage.busy else self._quiet + 1
        if self._quiet < _QUIET_POLLS:
            return
        self._quiet = 0
        if self._answers and player.asking:
            player.tell()
        elif not self._played:
            player.play_to_the_end()
            self._played = True
        else:
            self._shots.append(self._shot())
            self.progressed.emit(len(self._shots))
            self._played = False
            if len(self._shots) < len(player.lesson.steps):
                player.go(player.index + 1)
            else:
                self.close()
                self.finished.emit(_pdf(player.lesson.title, self._shots, self._worksheet, self._answers))

    def _shot(self) -> _Shot:
        step, writer = self.player.step, Writer(self.player.step, self.player.moment)
        mark = self.player.marks.get(self.player.index)
        shown = (self._stage.views if step.views else None) if self._worksheet else self._stage
        words = writer.pieces(step.caption), step.formula and writer.formula(step.formula)
        key = writer.pieces(mark.feedback) if mark else []
        return _Shot(step.title, _picture(shown) if shown else None, *words, question_pieces(writer, "\n"), key)


def _picture(widget: QWidget) -> QImage:
    image = QImage(widget.size() * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    image.fill(Theme().colour("background"))
    widget.render(image, renderFlags=QWidget.RenderFlag.DrawChildren)
    return image


def _pdf(title: str, shots: list[_Shot], worksheet: bool, answers: bool) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_DPI)
    writer.setTitle(title)
    writer.setCreator("Foldlab")
    writer.setPageSize(
        QPageSize(QPageSize.PageSizeId.A4) if worksheet else QPageSize(_SLIDE / _DPI, QPageSize.Unit.Inch)
    )
    writer.setPageMargins(QMarginsF(*[_PAPER_MARGIN_MM * worksheet] * 4), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        if worksheet:
            _paint_worksheet(painter, writer, title, shots, answers)
        for at, shot in enumerate([] if worksheet else shots):
            if at:
                writer.newPage()
            painter.drawImage(QRectF(QPointF(), _SLIDE), shot.picture or QImage())
    return bytes(buffer.data().data())


def _paint_worksheet(painter: QPainter, writer: QPdfWriter, title: str, shots: list[_Shot], answers: bool) -> None:
    """No step is parted between pages."""
    theme, width = Theme(), writer.width()
    line = theme.font().pixelSize()

    def words(pieces: list[Piece], size: float = 1, bold: bool = False, role: str = "text") -> Paragraph:
        return Paragraph(pieces, theme.font(size, bold), width, role)

    head = words([title], 1.7, True), words([Quoted("Answer key")] if answers else ["\nName: " + "_" * 50])
    top = 0.0
    for paragraph in head:
        paragraph.draw(painter, QPointF(0, top), theme)
        top += paragraph.height
    for number, shot in enumerate(shots, 1):
        heading, caption = words([f"{number}. {shot.title}"], 1.15, True), words(shot.caption)
        closing = words(shot.question, bold=True), words(shot.key, role="truth")
        formula = typeset(shot.formula.latex, line) if isinstance(shot.formula, Maths) else None
        size = (
            shot.picture.size().toSizeF() * (_PICTURE_SHARE * width / shot.picture.width())
            if shot.picture
            else QSizeF(0, 0)
        )
        ruled = _WRITING_LINES * bool(shot.question and not answers)
        needed = sum(each.height for each in (heading, caption, *closing)) + size.height() + (2 * ruled + 3) * line
        if top + needed + (formula.height if formula else 0) > writer.height() and top:
            writer.newPage()
            top = -line
        heading.draw(painter, QPointF(0, top := top + line), theme)
        top += heading.height + line / 3
        if shot.picture:
            painter.drawImage(QRectF(QPointF((width - size.width()) / 2, top), size), shot.picture)
        caption.draw(painter, QPointF(0, top := top + size.height() + line / 3), theme)
        top += caption.height + line / 3
        if formula:
            formula.draw(painter, QPointF((width - formula.width) / 2, top + formula.ascent), theme.colour("text"))
            top += formula.height + line / 2
        for paragraph in closing:
            paragraph.draw(painter, QPointF(0, top), theme)
            top += paragraph.height
        painter.setPen(theme.pen("line"))
        for _ in range(ruled):
            painter.drawLine(QPointF(0, top := top + 2 * line), QPointF(width, top))
