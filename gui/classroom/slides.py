"""A lesson as a vector PDF: slides, or a worksheet. It is played on a stage that nobody sees."""

from collections.abc import Iterator

from PySide6.QtCore import QBuffer, QMarginsF, QObject, QPoint, QPointF, QSettings, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QWidget

from engine.teaching.lessons.captions import Piece, Quoted, Writer
from engine.teaching.lessons.lesson import Lesson

from ..widgets.theme import Theme
from .caption import words_at
from .paragraph import Paragraph
from .player import Player
from .stage import Stage
from .typeset import Formula, typeset

_SLIDE, _DPI, _DOTS = QSizeF(1280, 720), 96, 4  # the page has this many dots to a pixel
_POLL_MS, _QUIET_POLLS = 2, 3
_PAPER_MARGIN_MM, _PICTURE_SHARE, _WRITING_LINES = 18, 0.82, 2


class Printer(QObject):
    """With `answers`, each question is revealed. Simulations and animations are shown at their ends."""

    finished = Signal(bytes)
    progressed = Signal(int)  # the steps done

    def __init__(self, lesson: Lesson, worksheet: bool, answers: bool, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._answers, self.player = answers, Player(lesson)
        self._stage = Stage(self.player, False, QSettings("", QSettings.Format.IniFormat), still=True)
        self._stage.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._stage.setFixedSize(_SLIDE.toSize())
        self._stage.show()
        self._pages = _Pages(lesson.title, worksheet)
        self._script = self._worksheet() if worksheet else self._slides()
        self._quiet = 0
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._advance)
        self._timer.start()

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def close(self) -> None:
        if self.busy:
            self._timer.stop()
            self._pages.painter.end()
            self._stage.close()
            self._stage.deleteLater()

    def _advance(self) -> None:
        """The script is resumed each time that the stage has settled."""
        self._quiet = 0 if self._stage.busy else self._quiet + 1
        if self._quiet >= _QUIET_POLLS:
            self._quiet = 0
            if next(self._script, True):
                self.close()
                self.finished.emit(self._pages.content)

    def _slides(self) -> Iterator[None]:
        """A page for each beat that is marked for one, and for the last. An answer has a page of its own."""
        player = self.player
        for index in range(len(player.lesson.steps)):
            player.go(index)
            while True:
                yield
                player.remote.play_to_the_end()
                yield
                is_line = bool(player.written.derivation) and not player.written.beats
                if player.at_question or (player.step.slide and not is_line):
                    self._pages.add_slide(self._stage)
                if player.at_question:
                    break
                player.forward()
            if player.asking and self._answers:
                player.tell()
                yield
                self._pages.add_slide(self._stage)
            self.progressed.emit(index + 1)

    def _worksheet(self) -> Iterator[None]:
        """Only the steps that ask something, since the others give the answers. Nor can paper take a challenge."""
        player, steps = self.player, self.player.lesson.steps
        asked = [at for at, ask in player.lesson.asked.items() if ask.on_paper and ask.kind != "challenge"]
        asked = asked or [at for at, step in enumerate(steps) if step.question and not step.ask]
        self._pages.add_heading(player.lesson.title, self._answers)
        for number, index in enumerate(asked or range(len(steps)), 1):
            player.begin(player.lesson, index, steps[index].last_beat)
            yield
            player.remote.play_to_the_end()
            yield
            step, writer = player.step, Writer(player.step, player.moment)
            words, question, key = words_at(writer, step.caption), self._question(writer), list[Piece]()
            if self._answers and step.ask:
                player.tell()
                yield
                mark = player.quiz.marks[index]
                key = [f"({mark.option}) " if step.ask.kind == "choice" else "", *writer.pieces(mark.feedback)]
            formula = typeset(words.formula.latex, Theme().font().pixelSize()) if words.formula else Formula()
            title = f"Question {number}" if asked else f"{number}. {step.title}"  # a title may give the answer
            ruled = bool(question) and not self._answers and not (step.ask and step.ask.kind != "number")
            views = self._stage.views if step.views and "title" not in step.views else None
            self._pages.add_exercise(title, views, words.sentence, formula, question, key, ruled)
            self.progressed.emit(index + 1)

    def _question(self, writer: Writer) -> list[Piece]:
        step, ask = writer.step, writer.step.ask
        if not step.question or (ask and (ask.kind == "challenge" or not ask.on_paper)):
            return []
        question, options = self.player.quiz.wording.get(self.player.index, (step.question, ask.options if ask else ()))
        pieces = writer.pieces(question)
        for number, option in enumerate(options if ask and ask.kind == "choice" else (), 1):
            pieces += [f"\n({number}) ", *writer.pieces(option)]
        return pieces


class _Pages:
    """Measured in the stage's pixels."""

    def __init__(self, title: str, paper: bool) -> None:
        self._buffer, self._theme, self._top = QBuffer(), Theme(), 0.0
        self._buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        self._writer = writer = QPdfWriter(self._buffer)
        writer.setResolution(_DPI * _DOTS)
        writer.setTitle(title)
        writer.setCreator("Foldlab")
        writer.setPageSize(
            QPageSize(QPageSize.PageSizeId.A4) if paper else QPageSize(_SLIDE / _DPI, QPageSize.Unit.Inch)
        )
        writer.setPageMargins(QMarginsF(*[_PAPER_MARGIN_MM if paper else 0] * 4), QPageLayout.Unit.Millimeter)
        self._width, self._height = writer.width() / _DOTS, writer.height() / _DOTS
        self.painter = QPainter(writer)
        self.painter.scale(_DOTS, _DOTS)

    @property
    def content(self) -> bytes:
        return bytes(self._buffer.data().data())

    def add_slide(self, stage: QWidget) -> None:
        self._make_room(self._height)
        self._draw(stage, 0, 1)

    def add_heading(self, title: str, is_key: bool) -> None:
        self._write(self._words([title], 1.7, bold=True))
        self._write(self._words([Quoted("Answer key") if is_key else f"\nName: {'_' * 40}    Student ID: {'_' * 20}"]))

    def add_exercise(
        self,
        title: str,
        views: QWidget | None,
        caption: list[Piece],
        formula: Formula,
        question: list[Piece],
        key: list[Piece],
        ruled: bool,
    ) -> None:
        """None is parted between pages."""
        line, lines = self._theme.font().pixelSize(), _WRITING_LINES if ruled else 0
        heading, said = self._words([title], 1.15, bold=True), self._words(caption)
        closing = self._words(question, bold=True), self._words(key, role="truth")
        scale = _PICTURE_SHARE * self._width / _SLIDE.width()
        drawn = formula.height + (scale * views.height() if views else 0)
        self._make_room(sum(each.height for each in (heading, said, *closing)) + drawn + (2 * lines + 3) * line)
        self._top += line
        self._write(heading)
        if views:
            self._draw(views, (self._width - scale * views.width()) / 2, scale)
        self._write(said)
        formula.draw(self.painter, QPointF((self._width - formula.width) / 2, self._top + formula.ascent), self._theme)
        self._top += formula.height + line / 3
        for paragraph in closing:
            self._write(paragraph)
        self.painter.setPen(self._theme.pen("line"))
        for _ in range(lines):
            self._top += 2 * line
            self.painter.drawLine(QPointF(0, self._top), QPointF(self._width, self._top))

    def _words(self, pieces: list[Piece], size: float = 1, role: str = "text", bold: bool = False) -> Paragraph:
        return Paragraph(pieces, self._theme, self._width, size, role, bold)

    def _write(self, paragraph: Paragraph) -> None:
        paragraph.draw(self.painter, QPointF(0, self._top))
        self._top += paragraph.height + 3

    def _make_room(self, height: float) -> None:
        if self._top and self._top + height > self._height:
            self._writer.newPage()
            self._top = 0

    def _draw(self, widget: QWidget, left: float, scale: float) -> None:
        self.painter.save()
        self.painter.translate(left, self._top)
        self.painter.scale(scale, scale)
        widget.render(self.painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
        self.painter.restore()
        self._top += scale * widget.height()
