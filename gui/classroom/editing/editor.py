"""The user's own lesson: its list of steps, a live preview, and its file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QMenu,
    QMessageBox,
    QStackedWidget,
    QWidget,
)

from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.teaching.lessons.authoring import contents_of, on_other_data, with_steps
from engine.teaching.lessons.catalogue import SUFFIX
from engine.teaching.lessons.checking import step_problems
from engine.teaching.lessons.copies import refuse_copy
from engine.teaching.lessons.lesson import Lesson, Step
from engine.teaching.lessons.lesson_file import MAX_STEPS, MAX_TITLE, load_lesson, save_lesson
from engine.teaching.lessons.moments import opening_scene
from resources import EXAMPLES

from ...files.shelf import Keeper, Work
from ...state.runner import Runner
from ...widgets.controls import Text, button, checkbox, described, menu_button, quietly
from ...widgets.layouts import Slot, column, filling, row
from ...widgets.messages import Floating, Message
from ...widgets.theme import TIGHT, Appearance
from ..handouts import ask_path
from ..lesson_files import DRAFT, FILE_FILTER
from ..player import Player
from ..stage import Stage
from .beats_tab import listed
from .gallery import Gallery
from .step_form import StepForm, too_long

_UNTITLED = Lesson("My lesson")
_HINT = "Choose a template or some steps. For your own table, set up the window first, and choose My data."
_PAUSE_MS, _UNDO_STEPS = 250, 200


def _listed(number: int, step: Step) -> str:
    """Steps on the same data start with the same title, so the caption helps to tell them apart."""
    return f"{number}. {step.title}\n{listed(step.caption)}"


class LessonEditor(QDialog):
    """It stays open beside the workbench. Closing it keeps the lesson."""

    play_requested = Signal(int)
    replace_requested = Signal()
    add_requested = Signal()  # what the window shows
    previewing = Signal(Player)

    def __init__(self, parent: QWidget, appearance: Appearance, handouts: QMenu, drafts: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("My lesson[*]")
        self.lesson = self._saved = _UNTITLED
        self._path: Path | None = None
        self._past: list[tuple[Lesson, int]] = []
        self._future: list[tuple[Lesson, int]] = []
        self._typing: object = None  # the step and the field that the last edit was to
        self.runner, self._checker = Runner(self), Runner(self)
        self.keeper = Keeper(drafts, DRAFT, self._draft, self)
        self.title = described(QLineEdit(maxLength=MAX_TITLE), "Lesson title", "Shown above every step.")
        self.title.textEdited.connect(lambda text: self._change(replace(self.lesson, title=text), "title"))
        tip = "The lesson then asks for a name and an ID, and gives each student a sample of their own."
        self.homework = checkbox("Homework", tip, lambda on: self._change(replace(self.lesson, homework=on)))
        self.steps = described(QListWidget(), "Steps", "The steps, in the order that they are shown.")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.currentRowChanged.connect(self._chosen)
        self.form, self.message, self.status = StepForm(appearance), Message(appearance, wide=True), Text(muted=True)
        self.form.edited.connect(self._edited)
        self.form.about.refused.connect(self._refused)
        self.gallery = Gallery(appearance, self.add_after, self.add_requested.emit, self._refused)
        self.steps.itemClicked.connect(self._chosen)
        self.problems, self._screen = Text(), filling(column())
        self.preview: Stage | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._show_preview)
        self.form.beats.chosen.connect(self._pause.start)
        self.form.currentChanged.connect(lambda: self._pause.start())
        self.buttons = {
            text: button(text, tip, slot)
            for text, tip, slot in (
                ("Up", "Show this step earlier.", partial(self._move, -1)),
                ("Down", "Show this step later.", partial(self._move, 1)),
                ("Add…", "Add steps after this one, from a template or a lesson.", self._offer_steps),
                ("Copy", "Add another like this one, on the same data.", self._copy),
                ("Remove", "Take this step out of the lesson.", self._remove),
                (
                    "Keep as shown",
                    "Keep the preview's controls for this beat or, on the Question tab, for the answer.",
                    self._keep,
                ),
                (
                    "Replace with the window",
                    "Take the data, model and zoom from the main window.",
                    self.replace_requested.emit,
                ),
                ("Play", "Play the lesson from this step, at full size.", lambda: self.play_requested.emit(self._row)),
                ("New", "Start an empty lesson.", self._new),
                ("Open…", "Edit a saved lesson.", self._open),
                ("Undo", "Take back the last change (Ctrl+Z).", partial(self._travel, self._past, self._future)),
                ("Redo", "Make it again (Ctrl+Shift+Z).", partial(self._travel, self._future, self._past)),
                ("Save…", "Write one file that holds the steps and their data.", self.save),
                ("Close", "Put this away. The lesson is kept until you quit.", self.hide),
            )
        }
        self.buttons["Hand out"] = menu_button("Hand out", "Slides, a worksheet, or marks.", handouts)
        for widget in self.buttons.values():
            widget.setAutoDefault(False)  # Enter in a text field must not move or remove a step
        for keys, name in ((QKeySequence.StandardKey.Undo, "Undo"), (QKeySequence.StandardKey.Redo, "Redo")):
            QShortcut(keys, self, self.buttons[name].click)
        self._lay_out()
        self._show(0)

    def _lay_out(self) -> None:
        up, down, add, copy, remove, keep, window, play, *foot = self.buttons.values()
        new, open_, undo, redo, save, close, hand_out = foot
        line, layout = self.fontMetrics().height(), QGridLayout(self)
        steps = column(self.steps, add, row(up, down, spacing=TIGHT), row(copy, remove, spacing=TIGHT), spacing=TIGHT)
        steps.setFixedWidth(13 * line)
        self.form.setFixedWidth(29 * line)
        layout.addWidget(row("Lesson title", self.title, self.homework), 0, 0, 1, 2)
        layout.addWidget(row(keep, window, None, play), 0, 2)
        self._pages = QStackedWidget()
        self._pages.addWidget(row(self.form, filling(column(self._screen, Slot(3, self.problems)))))
        self._pages.addWidget(self.gallery)
        layout.addWidget(steps, 1, 0)
        layout.addWidget(self._pages, 1, 1, 1, 2)
        layout.setColumnMinimumWidth(1, 29 * line)
        layout.addWidget(Slot(2, self.status), 2, 0, 1, 3)
        layout.addWidget(row(new, open_, undo, redo, None, hand_out, save, close), 3, 0, 1, 3)
        layout.setColumnStretch(2, 1)
        Floating(self._pages, self.message)
        self.resize(1240, 620)

    @property
    def busy(self) -> bool:
        working = any(runner.busy for runner in (self.runner, self._checker, self.keeper.runner, self.gallery.runner))
        return working or self._pause.isActive() or (self.preview is not None and self.preview.busy)

    @property
    def unsaved(self) -> bool:
        return bool(self.lesson.steps) and self.lesson != self._saved

    @property
    def _row(self) -> int:
        return self.steps.currentRow()

    def add_after(self, steps: Sequence[Step]) -> None:
        """After the chosen step."""
        at = self._row + 1
        if len(self.lesson.steps) + len(steps) > MAX_STEPS:
            self.say(f"A lesson holds up to {MAX_STEPS} steps. Save this one, and start another.")
            return
        self._change(with_steps(self.lesson, steps, at))
        self.form.beats.beats.setCurrentRow(0)
        self._show(at + len(steps) - 1)
        is_slide = steps[-1].views in (("title",), ("picture",))
        self.form.setCurrentWidget(self.form.about if is_slide else self.form.beats)
        box = self.form.about.lines["title"] if is_slide else self.form.beats.texts["caption"]
        box.setFocus()
        box.selectAll()  # typing replaces the suggestion
        if steps[-1].views == ("picture",) and not steps[-1].picture:
            self.form.about.choose_picture()

    def restage(self, shown: Step) -> None:
        """The chosen step keeps its words, and takes its data and settings from this one."""
        steps, at = list(self.lesson.steps), self._row
        taken = {name: getattr(shown, name) for name in ("data", "settings", "fold", "zoom")}
        change = replace if shown.data is steps[at].data else on_other_data
        steps[at] = change(steps[at], **taken, knobs=shown.knobs or steps[at].knobs)
        self._rearrange(tuple(steps), at)

    def say(self, text: str) -> None:
        self.message.say(text, {"Dismiss": self.message.clear})

    def recover(self, lesson: Lesson) -> None:
        self._start(None, _UNTITLED)
        self._change(lesson)
        self._show(0)

    def save(self) -> None:
        if path := self._ask_path():
            lesson = self.lesson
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

    def shut(self) -> None:
        """For good, as the program ends."""
        self._pause.stop()
        self.runner.close()
        self._checker.close()
        self.gallery.runner.close()
        self.keeper.close()
        if self.preview:
            self.preview.close()
        self.close()

    def _draft(self) -> Work:
        return (self.lesson, partial(_write_draft, self.lesson)) if self.unsaved else None

    def _ask_path(self) -> Path | None:
        try:
            return ask_path(self, "Save the lesson", self._path or self.lesson.title, SUFFIX)
        except InputError as error:
            self._refused(error)
            return None

    def _kept(self, path: Path | None, lesson: Lesson) -> None:
        self._path, self._saved = path, lesson
        self._show_state()

    def _refused(self, error: InputError) -> None:
        self.say(str(error))
        self.show()

    def _new(self) -> None:
        if self.may_discard():
            self._start(None, _UNTITLED)

    def _open(self) -> None:
        if self.may_discard() and (name := QFileDialog.getOpenFileName(self, "Edit a lesson", "", FILE_FILTER)[0]):
            self.runner.submit(lambda _: _editable(Path(name)), partial(self._start, Path(name)), self._refused)

    def _start(self, path: Path | None, lesson: Lesson) -> None:
        self._path, self.lesson, self._saved = path, lesson, lesson
        self._past.clear()
        self._future.clear()
        self._show(0)

    def _move(self, by: int) -> None:
        steps, at = list(self.lesson.steps), self._row
        steps.insert(at + by, steps.pop(at))
        self._rearrange(tuple(steps), at + by)

    def _offer_steps(self) -> None:
        self._pages.setCurrentWidget(self.gallery)

    def _copy(self) -> None:
        self.add_after([self.lesson.steps[self._row]])

    def _remove(self) -> None:
        steps, at = self.lesson.steps, self._row
        self._rearrange(steps[:at] + steps[at + 1 :], at)

    def _keep(self) -> None:
        if not self.preview or self._pause.isActive():
            return
        player = self.preview.player
        if self.form.currentWidget() is self.form.question and player.step.ask:
            self.form.question.keep(player.moved)
        elif self.form.beat:
            self.form.beats.keep(player.moved)
        else:
            self.restage(player.snapshot())

    def _edited(self, step: Step, field: str) -> None:
        steps, at = self.lesson.steps, self._row
        self._change(replace(self.lesson, steps=(*steps[:at], step, *steps[at + 1 :])), (at, field))
        self.steps.item(at).setText(_listed(at + 1, step))

    def _rearrange(self, steps: tuple[Step, ...], at: int) -> None:
        self._change(replace(self.lesson, steps=steps))
        self._show(at)

    def _change(self, lesson: Lesson, typing: object = None) -> None:
        if typing is None or typing != self._typing:
            self._past[:] = [*self._past[-_UNDO_STEPS:], (self.lesson, self._row)]
        self.lesson, self._typing = lesson, typing
        self._future.clear()
        self._show_state()
        self._pause.start()

    def _travel(self, source: list[tuple[Lesson, int]], target: list[tuple[Lesson, int]]) -> None:
        target.append((self.lesson, self._row))
        (self.lesson, at), self._typing = source.pop(), None
        self._show(max(at, 0))

    def _show(self, at: int) -> None:
        self.title.setText(self.lesson.title)
        self.homework.setChecked(self.lesson.homework)
        with quietly(self.steps):
            self.steps.clear()
            self.steps.addItems([_listed(number, step) for number, step in enumerate(self.lesson.steps, 1)])
            self.steps.setCurrentRow(min(at, len(self.lesson.steps) - 1))
        self._chosen()

    def _chosen(self) -> None:
        self._pages.setCurrentIndex(0 if self._row >= 0 else 1)
        self.form.show_step(self.lesson.steps[self._row] if self._row >= 0 else None)
        self._show_state()
        self._pause.start()

    def _show_state(self) -> None:
        at, count = self._row, len(self.lesson.steps)
        self.message.clear()
        self.setWindowModified(self.unsaved)
        kept = f"Saved as {self._path.name}. " if self._path and not self.unsaved else ""
        self.status.say(kept + contents_of(self.lesson) if count else _HINT)
        possible = {"Up": at > 0, "Down": 0 <= at < count - 1, "Undo": bool(self._past), "Redo": bool(self._future)}
        needing_a_step = "Copy", "Remove", "Keep as shown", "Replace with the window", "Play", "Save…", "Hand out"
        for text, enabled in (possible | dict.fromkeys(needing_a_step, count > 0)).items():
            self.buttons[text].setEnabled(enabled)
        self.keeper.schedule()

    def _show_preview(self) -> None:
        at = self._row
        self._checker.cancel()
        self.problems.say("")
        if self.preview:
            self.preview.setVisible(at >= 0)
        if at < 0:
            return
        step = self.lesson.steps[at]
        alone = Lesson(self.lesson.title, (step,))
        if self.preview is None:
            self.preview = Stage(Player(alone), False, QSettings("", QSettings.Format.IniFormat))
            self.preview.takes_focus = False
            self.preview.views.motion.reduced = True
            for widget in (*self.preview.header.extras, self.preview.header.place):
                widget.hide()
            if layout := self._screen.layout():
                layout.addWidget(self.preview)
            self.previewing.emit(self.preview.player)
        self.preview.player.begin(alone, 0, self.form.beat)
        self._checker.submit(
            lambda _: step_problems(step, opening_scene(step, EXAMPLES)),
            partial(self._checked, step),
            lambda error: self._checked(step, ([str(error)], [])),
        )

    def _checked(self, step: Step, found: tuple[list[str], list[str]]) -> None:
        self.problems.say(" ".join([*too_long(step), *found[0]]))
        self.form.beats.offer_facts(found[1])


def _editable(path: Path) -> Lesson:
    refuse_copy(lesson := load_lesson(path))
    return lesson


def _write_draft(lesson: Lesson, path: Path, _progress: Progress) -> None:
    save_lesson(path, lesson)
