"""A student's homework on the stage: starting it, keeping it on this computer, and its file."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, QSettings, QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox

from engine.base.problems import InputError
from engine.base.wording import counted
from engine.io.save.atomic import write_bytes
from engine.teaching.lessons.answers_file import answers_bytes, answers_from_bytes, load_answers
from engine.teaching.lessons.catalogue import ANSWERS_SUFFIX
from engine.teaching.lessons.homework import Answers, Assignment, assigned, normalised, same_id
from engine.teaching.lessons.lesson_file import lesson_id
from engine.teaching.lessons.questions import BY_NAME
from resources import EXAMPLES

from ..state.runner import Runner
from .handouts import ask_path
from .stage import Stage

_KEEP_MS = 300


class Desk(QObject):
    def __init__(self, stage: Stage, settings: QSettings) -> None:
        super().__init__(stage)
        self._stage, self._player, self._settings = stage, stage.player, settings
        self._runner = Runner(self)
        self._opened: Answers | None = None  # from a version 1 file, which is waiting for the student's ID
        self._pause = QTimer(self, singleShot=True, interval=_KEEP_MS)  # a challenge's answer changes with each frame
        self._pause.timeout.connect(self._keep)
        stage.named.connect(self._start)
        stage.reopen_requested.connect(self._choose_file)
        stage.save_requested.connect(partial(self._save, False))
        stage.hand_in_requested.connect(self._hand_in)
        stage.player.quiz.recorded.connect(self._pause.start)

    @property
    def busy(self) -> bool:
        return self._runner.busy

    def close(self) -> None:
        if self._pause.isActive():
            self._keep()
        self._runner.close()

    def reopen(self, path: Path) -> None:
        try:
            answers = load_answers(self._player.source, path)
        except InputError as error:
            self._stage.say(f"{path.name} cannot be used. {error}")
            return
        if answers.id:
            kept = self._kept(self._key(same_id(answers.id)))
            self._begin(replace(answers, handed_in=answers.handed_in or bool(kept and kept.handed_in)))
        else:
            self._opened = answers
            self._stage.ask_name()
            self._stage.name_bar.name.setText(answers.student)
            self._stage.name_bar.id.setFocus()

    def _choose_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self._stage, "Open your answers", "", f"*{ANSWERS_SUFFIX}")[0]:
            self.reopen(Path(path))

    def _start(self, name: str, number: str) -> None:
        """The same ID carries on where it stopped. Version 1 kept answers by name, and drew their sample from it."""
        earlier = self._opened or self._kept(self._key(same_id(number))) or self._kept(self._key(normalised(name)))
        if earlier is None or (earlier.id and same_id(earlier.id) != same_id(number)):
            earlier = Answers(name)
        by_name = any(response.draw == BY_NAME for response in earlier.responses.values())
        self._begin(replace(earlier, student=earlier.student if by_name else name, id=number))

    def _begin(self, answers: Answers) -> None:
        work = partial(assigned, self._player.source, answers, EXAMPLES)
        self._runner.submit(work, partial(self._assigned, answers), self._refused)

    def _assigned(self, answers: Answers, assignment: Assignment) -> None:
        lesson, index = self._player.source, max(answers.responses, default=0)
        self._stage.ask_name(False)
        self._player.begin(
            lesson, index, lesson.steps[index].last_beat if answers.responses else 0, (answers, assignment)
        )
        self._stage.set_presenting(self._stage.header.presenting)

    def _hand_in(self) -> None:
        lesson, quiz = self._player.source, self._player.quiz
        missing = len(lesson.marked) - len(quiz.answers.responses)
        words = [f"{counted(missing, 'question')} still to answer."] if missing else []
        if not lesson.held_back:
            words.append("Handing in shows the right answers, and yours can then no longer be changed.")
        if words and not quiz.final:
            buttons = QMessageBox.StandardButton
            asked = " ".join([*words, "Hand in now?"])
            if QMessageBox.question(self._stage, "Hand in", asked, buttons.Yes | buttons.No, buttons.No) != buttons.Yes:
                return
        self._save(True)

    def _save(self, handing_in: bool) -> None:
        """The file is small, and is written at once, so that answers are never fixed without one."""
        lesson, answers = self._player.source, self._player.quiz.answers
        name = f"{lesson.title} - {answers.student} - {answers.id}"
        try:
            if not (path := ask_path(self._stage, "Save your answers", name, ANSWERS_SUFFIX)):
                return
            write_bytes(path, answers_bytes(lesson, replace(answers, handed_in=answers.handed_in or handing_in)))
        except InputError as error:
            self._refused(error)
            return
        if handing_in:
            self._player.hand_in()
        held = f"Saved {path.name}, with {len(answers.responses)} of {counted(len(lesson.marked), 'answer')}."
        words = "Send that file to your instructor." if handing_in else "Open it on any computer to carry on."
        self._stage.say(f"{held} {words}")

    def _key(self, student: str) -> str:
        return f"homework/{lesson_id(self._player.source)}-{student.encode(errors='replace').hex()[:180]}"

    def _kept(self, key: str) -> Answers | None:
        with suppress(InputError):  # none are kept
            return answers_from_bytes(self._player.source, str(self._settings.value(key, "", str)).encode())
        return None

    def _keep(self) -> None:
        self._pause.stop()
        answers = self._player.quiz.answers
        self._settings.setValue(self._key(same_id(answers.id)), answers_bytes(self._player.source, answers).decode())
        self._settings.sync()

    def _refused(self, error: InputError) -> None:
        self._stage.say(str(error))
