"""Where a question is answered, and where homework asks who the student is."""

import re
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QLineEdit, QWidget

from engine.base.problems import InputError
from engine.io.read.cells import parse_numbers
from engine.teaching.lessons.captions import Writer
from engine.teaching.lessons.lesson import Ask
from engine.teaching.lessons.lesson_file import MAX_OPTIONS, MAX_TITLE

from ..plots.plot import Plot
from ..widgets.controls import Line, described
from ..widgets.theme import Appearance, Theme
from .control_bar import stage_button, style_sheet
from .options import Option, OptionButton
from .player import Player
from .sketchpad import Sketchpad

_INVITATIONS = {
    "number": "Your answer:",
    "sketch": "Draw on the plot, or shape it with the arrow keys.",
    "challenge": "",
}


def is_hand_in(event: QKeyEvent) -> bool:
    is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
    return is_enter and bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)


class _Field(QLineEdit):
    """While it is empty, the arrows keep their meaning on the stage."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_hand_in(event) or (not self.text() and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right)):
            event.ignore()
        else:
            super().keyPressEvent(event)
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                event.accept()


class _Bar(QWidget):
    def lay_out(self, *widgets: QWidget) -> None:
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self._layout.addWidget(widget, isinstance(widget, OptionButton | Line))

    def restyle(self, theme: Theme) -> None:
        self.setStyleSheet(style_sheet(theme))
        self._layout.setSpacing(round(7 * theme.scale))


class AnswerBar(_Bar):
    def __init__(self, player: Player, appearance: Appearance, stage: QWidget, still: bool) -> None:
        super().__init__()
        self._player, self._stage, self._still = player, stage, still
        self.in_hall = False  # options then count hands
        self.sketchpad: Sketchpad | None = None
        self._mistake = ""
        self.invitation, self.status = QLabel(), Line()
        self.options = [OptionButton(number, appearance, self.choose) for number in range(1, MAX_OPTIONS + 1)]
        self.number = described(_Field(maxLength=30), "Your answer", "A number.")
        self.number.textEdited.connect(self._typed)
        self.number.returnPressed.connect(self.commit)
        tip = "The count for each option in turn, with spaces between (H)."
        self.hands = described(_Field(maxLength=40, placeholderText="Hands (H)"), "Show of hands", tip)
        self.hands.textEdited.connect(self._counted)
        self.hands.returnPressed.connect(stage.setFocus)
        self.check_button = stage_button("Check", "Check", "See if it is right (Enter).", self.commit)
        self.tell_button = stage_button("Show me", "Show the answer", "Show the answer (A).", player.tell)
        self.parts = (
            self.invitation,
            *self.options,
            self.number,
            self.check_button,
            self.status,
            self.hands,
            self.tell_button,
        )
        self.lay_out(*self.parts)

    @property
    def in_use(self) -> bool:
        return not all(part.isHidden() for part in self.parts)

    @property
    def fills_a_row(self) -> bool:
        return not self.options[0].isHidden() or (self.sketchpad is not None and self._player.asking)

    def enter(self, sketched_on: Plot | None) -> None:
        """At each beat."""
        player, response = self._player, self._player.quiz.responses.get(self._player.index)
        if self.sketchpad:
            self.sketchpad.hide()
            self.sketchpad.deleteLater()
        self.sketchpad = Sketchpad(sketched_on, self._sketched) if sketched_on and player.at_question else None
        if self.sketchpad:
            self.sketchpad.show_values(response.values if response else (), not player.asking)
        self.number.setText(
            response.text or "".join(f"{value:.10g}" for value in response.values[:1]) if response else ""
        )
        self._mistake = ""
        self.refresh()

    def take_focus(self) -> None:
        """Alone, the answer needs no Tab."""
        if self._player.asking and not self.in_hall and not self._still:
            if self.sketchpad:
                self.sketchpad.setFocus()
            elif self.number.isVisible():
                self.number.setFocus()

    def refresh(self) -> None:
        player, shown = self._player, list[QWidget]()
        if player.written.ask and player.at_question:
            shown = self._parts_for(player.written.ask)
            kept = player.fixed and player.asking and player.index in player.quiz.responses
            self.status.setText(self._mistake or ("Kept, until you change it." if kept else ""))
            self.tell_button.setEnabled(player.asking)
            self.number.setReadOnly(not player.asking)
        for part in self.parts:
            part.setVisible(part in shown)

    def _parts_for(self, ask: Ask) -> list[QWidget]:
        player, counts = self._player, self._player.quiz.hands.get(self._player.index)
        parts: list[QWidget] = []
        if ask.kind == "choice" or (ask.kind == "number" and ask.options and (self.in_hall or counts)):
            parts += self._show_options()
            if self.in_hall:
                parts.append(self.hands)
            if not self.hands.hasFocus():
                self.hands.setText(" ".join(map(str, counts or ())))
        elif not self._still and (player.asking or ask.kind == "number"):
            self.invitation.setText(_INVITATIONS[ask.kind])
            parts += [self.invitation, self.status]
            if ask.kind == "number":
                parts.append(self.number)
            if player.asking and not player.fixed:
                parts.append(self.check_button)
        if parts and not (self.in_hall or self._still or player.fixed):
            parts.append(self.tell_button)
        return parts

    def press_digit(self, digit: int) -> None:
        """A choice's options are numbered. A number's are numbers themselves."""
        if ask := self._player.step.ask:
            names = ask.options if ask.kind == "number" else tuple(map(str, range(1, len(ask.options) + 1)))
            if str(digit) in names:
                self.choose(names.index(str(digit)) + 1)

    def choose(self, number: int, hands: int = 1) -> None:
        player = self._player
        if not self.options[number - 1].isVisible() or not player.step.ask:
            return
        if self.in_hall:
            counts = list(player.quiz.hands.get(player.index, [0] * len(player.step.ask.options)))
            counts[number - 1] = max(counts[number - 1] + hands, 0)
            player.quiz.count_hands(player.index, counts)
        elif hands > 0 and player.step.ask.kind == "choice":
            player.answer((float(number),))
            player.check()

    def count_hands(self) -> None:
        if self.hands.isVisible():
            self.hands.setFocus()
            self.hands.selectAll()

    def commit(self) -> None:
        """Practice is checked. Homework has been kept already, so the keys go back to the stage."""
        player, ask = self._player, self._player.step.ask
        if not (ask and player.asking):
            return
        if ask.kind == "challenge":
            player.answer()
        response = player.quiz.responses.get(player.index)
        if response and (response.values or ask.kind == "challenge"):
            player.check()
            self.number.selectAll()
            if player.fixed:
                self._stage.setFocus()
        elif not self._mistake and ask.kind != "choice":
            self._mistake = "Type a number first." if ask.kind == "number" else "Draw it first."
            self.refresh()

    def restyle(self, theme: Theme) -> None:
        super().restyle(theme)
        for field in (self.number, self.hands):
            field.setFixedWidth(round(100 * theme.scale))

    def _show_options(self) -> list[OptionButton]:
        player, quiz, ask = self._player, self._player.quiz, self._player.written.ask
        assert ask is not None
        writer, response, counts = (
            Writer(player.step, player.moment),
            quiz.responses.get(player.index),
            quiz.hands.get(player.index),
        )
        mark = quiz.marks.get(player.index) if player.answer_shown else None
        texts = quiz.wording.get(player.index, ("", ask.options))[1]
        for number, (button, text) in enumerate(zip(self.options, texts, strict=False), 1):
            chosen = ask.kind == "choice" and response is not None and response.values == (number,)
            right = number == mark.option if mark else False if chosen and quiz.nudge else None
            hands = counts[number - 1] if counts else None
            share = hands / sum(counts) if counts and hands else 0
            button.show_option(Option(tuple(writer.pieces(text)), chosen, right, hands, share, ask.kind == "choice"))
        return self.options[: len(texts)]

    def _typed(self, text: str) -> None:
        """Each key is kept, so that nothing typed is ever missing from a save."""
        values, self._mistake = tuple[float, ...](), ""
        try:
            values = parse_numbers(text)
        except InputError as error:
            self._mistake = str(error)
        if len(values) > 1:
            values, self._mistake = (), "Type just one number."
        self._player.answer(values, text.strip())
        self.refresh()

    def _sketched(self) -> None:
        self._mistake = ""
        if self.sketchpad:
            self._player.answer(self.sketchpad.values)

    def _counted(self, text: str) -> None:
        player = self._player
        if ask := player.step.ask:
            counts = [int(count) for count in re.findall(r"[0-9]{1,6}", text)]
            player.quiz.count_hands(player.index, (counts + [0] * len(ask.options))[: len(ask.options)])


class NameBar(_Bar):
    def __init__(self, on_start: Callable[[str, str], None], on_open: Callable[[], None]) -> None:
        super().__init__()
        self._on_start = on_start
        tip = "Your own sample comes from it, and your marks go to it. Give the same ID to carry on later."
        self.name = described(_Field(maxLength=MAX_TITLE), "Your name", "As your instructor knows it.")
        self.id = described(_Field(maxLength=40), "Your student ID", tip)
        for field in (self.name, self.id):
            field.returnPressed.connect(self._start)
        self.start_button = stage_button("Start", "Start the homework", tip, self._start)
        about = "Carry on from a file of answers that you saved, on this or another computer."
        self.open_button = stage_button("Open my answers…", "Open my answers", about, on_open)
        self.lay_out(QLabel("Name"), self.name, QLabel("Student ID"), self.id, self.start_button, self.open_button)
        self.hide()

    def _start(self) -> None:
        name, number = (" ".join(field.text().split()) for field in (self.name, self.id))
        if name and number:
            self._on_start(name, number)
        else:
            (self.id if name else self.name).setFocus()
