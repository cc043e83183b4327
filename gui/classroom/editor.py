"""The user's own lesson: its list of steps, and its file."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QGridLayout, QLineEdit, QListWidget, QMessageBox, QWidget

from engine.base.problems import InputError
from engine.teaching.lessons.catalogue import SUFFIX
from engine.teaching.lessons.lesson import Lesson, Step
from engine.teaching.lessons.lesson_file import MAX_STEPS, MAX_TITLE, load_lesson, save_lesson

from ..state.runner import Runner
from ..widgets.controls import Text, button, described, quietly
from ..widgets.layouts import row
from ..widgets.messages import Message
from ..widgets.theme import Appearance
from .classroom import FILE_FILTER
from .step_form import StepForm

_UNTITLED = Lesson("My lesson")
_HINT = "Set up the window as you want it seen, then choose Lessons ▸ Add this view as a step."


def _listed(number: int, step: Step) -> str:
    """Steps on the same data start with the same title, so the caption helps to tell them apart."""
    return f"{number}. {step.title}\n{' '.join(step.caption[:60].split())}"


class LessonEditor(QDialog):
    """It stays open beside the workbench. Closing it keeps the lesson."""

    preview_requested = Signal(int)

    def __init__(self, parent: QWidget, appearance: Appearance) -> None:
        super().__init__(parent)
        self.setWindowTitle("My lesson[*]")
        self.lesson = self._saved = _UNTITLED
        self._path: Path | None = None
        self.runner = Runner(self)
        self.title = described(QLineEdit(maxLength=MAX_TITLE), "Lesson title", "Shown above every step.")
        self.title.textEdited.connect(lambda text: self._change(replace(self.lesson, title=text)))
        self.steps = described(QListWidget(), "Steps", "The steps, in the order that they are shown.")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.currentRowChanged.connect(self._chosen)
        self.form, self.message, self.status = StepForm(appearance), Message(appearance, wide=True), Text(muted=True)
        self.form.edited.connect(self._edited)
        self.buttons = {
            text: button(text, tip, slot)
            for text, tip, slot in (
                ("Up", "Show this step earlier.", partial(self._move, -1)),
                ("Down", "Show this step later.", partial(self._move, 1)),
                ("Remove", "Take this step out of the lesson.", self._remove),
                ("New", "Start an empty lesson.", self._new),
                ("Open…", "Edit a saved lesson.", self._open),
                ("Preview", "Play the lesson from this step.", lambda: self.preview_requested.emit(self._row)),
                ("Save…", "Write one file that holds the steps and all their data, test rows included.", self.save),
                ("Close", "Put this away. The lesson is kept until you quit.", self.hide),
            )
        }
        for text, widget in self.buttons.items():
            widget.setText(text if text == "Close" else f"&{text}")  # Alt+C is the caption's
            widget.setAutoDefault(False)  # Enter in a text field must not move or remove a step
        up, down, remove, new, open_, *rest = self.buttons.values()
        layout = QGridLayout(self)
        layout.addWidget(row("Lesson title", self.title), 0, 0, 1, 2)
        layout.addWidget(self.steps, 1, 0)
        layout.addWidget(row(up, down, remove), 2, 0)
        layout.addWidget(self.form, 1, 1, 2, 1)
        for line, wide in enumerate((self.message, self.status, row(new, open_, None, *rest)), 3):
            layout.addWidget(wide, line, 0, 1, 2)
        layout.setColumnStretch(1, 1)
        self.resize(820, 540)
        self._show(self.lesson, 0)

    @property
    def busy(self) -> bool:
        return self.runner.busy

    @property
    def unsaved(self) -> bool:
        return bool(self.lesson.steps) and self.lesson != self._saved

    @property
    def _row(self) -> int:
        return self.steps.currentRow()

    def add(self, step: Step) -> None:
        if len(self.lesson.steps) >= MAX_STEPS:
            self.message.say(f"A lesson holds up to {MAX_STEPS} steps. Save this one, and start another.")
            return
        self._show(replace(self.lesson, steps=(*self.lesson.steps, step)), len(self.lesson.steps))
        self.form.caption.setFocus()
        self.form.caption.selectAll()  # typing replaces the suggestion

    def save(self) -> None:
        if path := self._ask_path():
            lesson = self.lesson
            self.status.say("Saving…")
            self.runner.submit(lambda _: save_lesson(path, lesson), lambda _: self._kept(path, lesson), self._refused)

    def may_discard(self) -> bool:
        """Asks about unsaved steps. Saving from here waits, since what follows may be the end of the program."""
        if not self.unsaved:
            return True
        answers = QMessageBox.StandardButton
        choices = answers.Save | answers.Discard | answers.Cancel
        answer = QMessageBox.question(self, "Unsaved lesson", "Save the changes to your lesson?", choices, answers.Save)
        if answer == answers.Save and (path := self._ask_path()):
            try:
                save_lesson(path, self.lesson)
                self._kept(path, self.lesson)
            except InputError as error:
                self._refused(error)
        return answer == answers.Discard or not self.unsaved

    def _ask_path(self) -> Path | None:
        suggested = str(self._path or f"lesson{SUFFIX}")
        name = QFileDialog.getSaveFileName(self, "Save the lesson", suggested, FILE_FILTER)[0]
        if not name or name.casefold().endswith(SUFFIX):
            return Path(name) if name else None
        if (path := Path(name + SUFFIX)).exists():  # the dialog has not asked about this one
            self._refused(InputError(f"“{path.name}” already exists. Choose it by its full name to replace it."))
            return None
        return path

    def _kept(self, path: Path | None, lesson: Lesson) -> None:
        self._path, self._saved = path, lesson
        self._change(self.lesson)

    def _refused(self, error: InputError) -> None:
        self._change(self.lesson)
        self.message.say(str(error))
        self.show()

    def _new(self) -> None:
        if self.may_discard():
            self._opened(None, _UNTITLED)

    def _open(self) -> None:
        if self.may_discard() and (name := QFileDialog.getOpenFileName(self, "Edit a lesson", "", FILE_FILTER)[0]):
            self.runner.submit(lambda _: load_lesson(Path(name)), partial(self._opened, Path(name)), self._refused)

    def _opened(self, path: Path | None, lesson: Lesson) -> None:
        self._path, self._saved = path, lesson
        self._show(lesson, 0)

    def _move(self, by: int) -> None:
        steps, at = list(self.lesson.steps), self._row
        steps.insert(at + by, steps.pop(at))
        self._show(replace(self.lesson, steps=tuple(steps)), at + by)

    def _remove(self) -> None:
        before, at = self.lesson, self._row
        self._show(replace(before, steps=before.steps[:at] + before.steps[at + 1 :]), at)
        self.message.say(f"Step {at + 1} was removed.", {"Put it back": partial(self._show, before, at)})

    def _edited(self, step: Step) -> None:
        steps, at = self.lesson.steps, self._row
        self._change(replace(self.lesson, steps=(*steps[:at], step, *steps[at + 1 :])))
        self.steps.item(at).setText(_listed(at + 1, step))

    def _change(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.message.clear()
        self.setWindowModified(self.unsaved)
        self.status.say(f"Saved as {self._path.name}." if self._path and not self.unsaved else _HINT)

    def _show(self, lesson: Lesson, at: int) -> None:
        self._change(lesson)
        self.title.setText(lesson.title)
        with quietly(self.steps):
            self.steps.clear()
            self.steps.addItems([_listed(number, step) for number, step in enumerate(lesson.steps, 1)])
            self.steps.setCurrentRow(min(at, len(lesson.steps) - 1))
        self._chosen()

    def _chosen(self) -> None:
        at, count = self._row, len(self.lesson.steps)
        self.form.show_step(self.lesson.steps[at] if at >= 0 else None)
        possible = {
            "Up": at > 0,
            "Down": 0 <= at < count - 1,
            "Remove": at >= 0,
            "Preview": at >= 0,
            "Save…": count > 0,
        }
        for text, enabled in possible.items():
            self.buttons[text].setEnabled(enabled)
