"""A beat's sentence, with its formula beside it and the step's question under it."""

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.analysis.seal.looks import looks_notice
from engine.teaching.lessons.beats import staged
from engine.teaching.lessons.captions import WAITING, Maths, Piece, Quoted, Writer, words_of
from engine.teaching.lessons.claims import broken_claims
from engine.teaching.lessons.data import Saved
from engine.teaching.lessons.lesson import Step

from ..widgets.theme import Appearance
from .paragraph import Paragraph
from .player import Player
from .typeset import Formula, typeset

_TEXT_SIZE, _FORMULA_SIZE = 1.22, 1.3
_FORMULA_SHARE = 0.42  # of the width, at most
_HEIGHT_SHARE = 0.3  # of the stage, at most; longer text is made smaller
_ALONE_SIZE, _ALONE_SHARE = 1.25, 0.76
_SQUEEZE = 0.8  # how far words shrink before they take room from the plots
_NOT_SO = "That is no longer so on the screen: R puts it back."
_HOW_TO_GO_ON = "The Right arrow key goes on."
_VERDICTS = {"Right.": "truth", "Not quite.": "problem"}


class Words(Struct, frozen=True):
    sentence: list[Piece]
    formula: Maths | None = None
    question: tuple[Piece, ...] = ()
    doubted: bool = False  # the screen does not bear the sentence out


def words_at(writer: Writer, sentence: str, invite: str = "") -> Words:
    pieces, step = writer.pieces(sentence), writer.step
    formula = writer.formula(step.formula) if step.formula else None
    if isinstance(formula, str):
        return Words([*pieces, "\n", formula])
    return Words([*pieces, Quoted("  " + writer.plain(invite), "muted")] if invite else pieces, formula)


def words_now(player: Player, still: bool, alone: bool) -> Words:
    """Feedback takes the sentence's place, so that the question stays where it is."""
    step, quiz = player.step, player.quiz
    writer, mark = Writer(step, player.moment), quiz.marks.get(player.index) if player.answer_shown else None
    if feedback := mark.feedback if mark else quiz.nudge:
        lead = next((lead for lead in _VERDICTS if feedback.startswith(lead)), "")
        words = words_at(writer, feedback.removeprefix(lead))
        words = replace(words, sentence=[Quoted(lead, _VERDICTS.get(lead, "")), *words.sentence])
    elif player.answer_shown:
        words = words_at(writer, "")
    elif player.moment and not player.busy_simulating and not _is_being_changed(player) and broken_claims(writer):
        words = replace(words_at(writer, step.caption, _NOT_SO), doubted=True)
    else:
        is_first = alone and bool(step.beats) and (player.index, player.beat) == (0, 0)
        words = words_at(writer, step.caption, "" if still else step.invite or (_HOW_TO_GO_ON if is_first else ""))
    if not player.at_question or not step.question or (still and step.ask and step.ask.kind == "challenge"):
        return words
    return replace(words, question=tuple(writer.pieces(quiz.wording.get(player.index, (step.question,))[0])))


def remark_on(player: Player) -> str:
    """What the class should be told about the model on show."""
    analysis = player.document.analysis
    if analysis is None:
        return ""
    if player.declined:
        return player.declined
    notices = [notice for notice in analysis.notices if notice.code == "cannot-fit"]
    if analysis.assessment and isinstance(player.step.data, Saved):  # the built-in lessons reuse test rows on purpose
        notices += filter(None, [looks_notice(player.document.look_count)])
    return " ".join(notice.message for notice in notices)


def _is_being_changed(player: Player) -> bool:
    """A challenge asks for the screen to be changed."""
    return player.asking and player.step.ask is not None and player.step.ask.kind == "challenge"


class Caption(QWidget):
    """It keeps room for every beat of its step, the question and the feedback, so that the plots hold still."""

    def __init__(self, appearance: Appearance, still: bool) -> None:
        super().__init__()
        self._appearance, self._still = appearance, still
        self._words, self._coming = Words([]), list[Words]()
        self.paragraphs: list[Paragraph] = []
        self._formula = Formula()
        self._alone = False  # the step has no views, so the words have the stage
        self._rooms = 0.0, 0.0  # the heights for the sentence and for the question
        self.text_pixels = self.formula_pixels = 0
        self.setAccessibleName("Caption")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        appearance.changed.connect(self.start_afresh)

    def expect(self, step: Step) -> None:
        self._alone, self._coming = not step.views, []
        for beat in range(len(step.beats) + 1):
            writer = Writer(own := staged(step, beat))
            self._coming.append(words_at(writer, own.caption, "" if self._still else own.invite))
        asked = tuple(writer.pieces(step.question)) if step.question else ()
        self._coming.append(replace(words_at(writer, f"Right. {step.ask.why}" if step.ask else ""), question=asked))
        self._coming = [replace(words, sentence=list(map(_as_a_number, words.sentence))) for words in self._coming]

    def say(self, words: Words) -> None:
        if words != self._words:
            self._words = words
            said = [*words.sentence, " ", *words.question, " ", words.formula or ""]
            self.setAccessibleDescription(" ".join("".join(map(words_of, said)).split()))
            self._arrange()

    def start_afresh(self) -> None:
        theme, everything = self._appearance.theme, [self._words, *self._coming]
        two_lines = Paragraph(["0\n0"], theme, 100, _TEXT_SIZE).height  # so that most steps' plots are of one size
        question = max(self._question(words, 1).height for words in everything)
        sentence = max(two_lines - question, *(self._needed(words, 1) for words in everything))
        self._rooms = min(sentence, self._most), min(question, self._most / 2)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.start_afresh()

    @property
    def _most(self) -> float:
        return max((_ALONE_SHARE if self._alone else _HEIGHT_SHARE) * (self.parentWidget() or self).height(), 40)

    def _size(self, share: float) -> float:
        return share * (_ALONE_SIZE if self._alone else 1)

    def _set_formula(self, words: Words) -> tuple[Formula, int]:
        if not words.formula:
            return Formula(), 0
        size, unit = self._appearance.theme.font(self._size(_FORMULA_SIZE)).pixelSize(), typeset(words.formula.latex, 1)
        room = (self.width(), self._most / 2) if self._alone else (_FORMULA_SHARE * self.width(), 0.42 * self._most)
        pixels = int(min(size, room[0] / (unit.width or 1), room[1] / (unit.height or 1)))
        return typeset(words.formula.latex, pixels), pixels

    def _sentence(self, words: Words, share: float) -> Paragraph:
        formula, pixels = self._set_formula(words)
        width = max(self.width() - (0 if self._alone else formula.width + 1.5 * pixels), 50)
        role = "muted" if words.doubted else "text"
        return Paragraph(words.sentence, self._appearance.theme, width, self._size(share * _TEXT_SIZE), role)

    def _question(self, words: Words, share: float) -> Paragraph:
        size = self._size(0.95 * share * _TEXT_SIZE)
        return Paragraph(words.question, self._appearance.theme, max(self.width(), 50), size, bold=True)

    def _needed(self, words: Words, share: float) -> float:
        (formula, pixels), height = self._set_formula(words), self._sentence(words, share).height
        return height + formula.height + pixels if self._alone else max(height, formula.height)

    def _arrange(self) -> None:
        words, shares = self._words, [shrink / 20 for shrink in range(20, 5, -1)]
        share = next((each for each in shares if self._needed(words, each) <= self._rooms[0]), shares[-1])
        if share < _SQUEEZE and self._rooms[0] < self._most:
            self._rooms = min(max(self._needed(words, _SQUEEZE), self._rooms[0] + 1), self._most), self._rooms[1]
            self._arrange()
            return
        asked = next((each for each in shares if self._question(words, each).height <= self._rooms[1]), shares[-1])
        self.paragraphs = [self._sentence(words, share), self._question(words, asked)]
        self._formula, self.formula_pixels = self._set_formula(words)
        self.text_pixels = self._appearance.theme.font(self._size(share * _TEXT_SIZE)).pixelSize()
        self.setFixedHeight(round(sum(self._rooms)) + 2)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, formula = self._appearance.theme, self._formula
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("background"))
            for paragraph, top in zip(self.paragraphs, (0, self._rooms[0]), strict=False):
                paragraph.draw(painter, QPointF(0, top))
            corner = QPointF(self.width() - formula.width - 2, (self._rooms[0] - formula.height) / 2)
            if self._alone:
                corner = QPointF((self.width() - formula.width) / 2, self._rooms[0] - formula.height)
            formula.draw(painter, corner + QPointF(0, formula.ascent), theme)


def _as_a_number(piece: Piece) -> Piece:
    return Quoted("0.000") if piece == Quoted(WAITING) else piece
