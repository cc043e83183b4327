"""The window's way into lessons and presenter mode. What these need is imported only once one is asked for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import asdict, replace
from PySide6.QtCore import QByteArray, QObject, QSettings, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QStackedWidget

from engine.base.problems import InputError
from engine.teaching.lessons.catalogue import (
    ANSWERS_SUFFIX,
    SUFFIX,
    Entry,
    find_lesson,
    lesson_after,
    list_lectures,
    list_lessons,
)
from resources import LESSONS

from ..files.shelf import Shelf, abandoned
from ..plots.fit_curves import Overlays
from ..state.document import Document
from ..state.runner import Runner
from ..widgets.texts import menu_text, tooltip
from ..widgets.theme import Appearance
from .lesson_files import DRAFT, FILE_FILTER

if TYPE_CHECKING:
    from engine.teaching.lessons.lesson import Lesson, Step

    from .desk import Desk
    from .editing.editor import LessonEditor
    from .handouts import Handouts
    from .player import Player
    from .stage import Stage

_HANDOUTS = {
    "slides": ("&Slides…", "A PDF with a page for each beat that matters."),
    "worksheet": ("&Worksheet…", "A PDF of the questions to print, with room to write."),
    "key": ("Answer &key…", "The worksheet with its answers."),
    "copy": ("Student's &copy…", "The homework to give out. It holds no answers, so feedback is held back."),
    "copy with feedback": ("Student's copy with &feedback…", "It shows the answers once the work is handed in."),
    "marks": ("&Mark a folder of answers…", "The class's marks, and files for Moodle and Canvas."),
}


class Sight(NamedTuple):
    """What the window shows, beside the project itself."""

    overlays: Overlays = Overlays()
    zoom: tuple[float, float, float, float] | None = None
    views: tuple[str, ...] | None = ()  # of a step, for a page other than Fit; None if no step can show it


class Classroom(QObject):
    refused = Signal(str)
    reported = Signal(str)

    def __init__(
        self,
        window: QMainWindow,
        screens: QStackedWidget,
        document: Document,
        appearance: Appearance,
        settings: QSettings,
        drafts: Path,
    ) -> None:
        super().__init__(window)
        self._window, self._screens, self._document = window, screens, document
        self._appearance, self._settings = appearance, settings
        self.sight: Callable[[], Sight] = Sight
        self._drafts = drafts
        self._handouts: Handouts | None = None
        self.desk: Desk | None = None
        self.stage: Stage | None = None
        self._editor: LessonEditor | None = None
        self._previewing = False  # the lesson on stage is the user's own, from the editor
        self._windowed: QByteArray | None = None  # the geometry to go back to, while presenting
        self._reader = Runner(self)
        appearance.changed.connect(self._follow_appearance)
        self.present_action = self._action("&Present", "Fill the screen, with larger text and lines.", self.present)
        self.present_action.setShortcut(QKeySequence(Qt.Key.Key_F5))
        self.menu = QMenu("&Lessons", window, toolTipsVisible=True)
        for entry in list_lectures(LESSONS):
            tip = "A whole lecture, to give with Page Down alone. F5 fills the screen."
            self.menu.addAction(
                self._action(f"Lecture: {menu_text(entry.title)}", tip, partial(self.start, entry.name))
            )
        self.menu.addSeparator()
        for number, entry in enumerate(list_lessons(LESSONS), 1):
            text, tip = f"{number}. {menu_text(entry.title)}", "Start this lesson. Your own work stays as it is."
            self.menu.addAction(self._action(text, tip, partial(self.start, entry.name)))
        self.menu.addSeparator()
        for text, tip, slot in (
            ("&Open a lesson file…", "Play a lesson that someone saved.", self.open),
            ("&Add this view as a step", "Keep the data, model and plots as a step of your own lesson.", self.add_step),
            ("&Edit my lesson…", "Write captions, reorder steps, and save one file for students.", self.edit),
        ):
            self.menu.addAction(self._action(text, tip, slot))
        self.hand_out_menu = QMenu("&Hand out", window, toolTipsVisible=True)
        self._for_instructors: list[QAction] = []
        for kind, (text, tip) in _HANDOUTS.items():
            self.hand_out_menu.addAction(action := self._action(text, tip, partial(self._hand_out, kind)))
            if kind not in ("slides", "worksheet"):
                self._for_instructors.append(action)
        self.hand_out_menu.aboutToShow.connect(self._offer_handouts)
        self.menu.addMenu(self.hand_out_menu)

    @property
    def busy(self) -> bool:
        return any(
            part is not None and part.busy
            for part in (self._reader, self.stage, self._editor, self._handouts, self.desk)
        )

    @property
    def presenting(self) -> bool:
        return self._windowed is not None

    @property
    def editor(self) -> "LessonEditor":
        if self._editor is None:
            from .editing.editor import LessonEditor

            self._editor = LessonEditor(self._window, self._appearance, self.hand_out_menu, self._drafts)
            self._editor.play_requested.connect(self._preview)
            self._editor.replace_requested.connect(self._restage)
            self._editor.add_requested.connect(lambda: self.editor.add_after([self._step_on_workbench()]))
            self._editor.previewing.connect(self._count_looks_of)
        return self._editor

    @property
    def handouts(self) -> "Handouts":
        if self._handouts is None:
            from .handouts import Handouts

            self._handouts = Handouts(self._window)
            self._handouts.said.connect(self._say)
            self._handouts.playing.connect(self._count_looks_of)
        return self._handouts

    def abandoned_draft(self) -> Shelf | None:
        return abandoned(self._drafts, DRAFT)

    def recover(self, shelf: Shelf, then: Callable[[], None]) -> None:
        from engine.teaching.lessons.lesson_file import load_lesson

        def recovered(lesson: "Lesson") -> None:
            self.editor.recover(lesson)
            self.editor.keeper.supersede(shelf)
            self.edit()
            then()

        if self.may_close():
            self._reader.submit(lambda _: load_lesson(shelf.copy), recovered, self._refuse)

    def is_lesson_file(self, path: str | Path) -> bool:
        return Path(path).suffix.casefold() in (SUFFIX, ANSWERS_SUFFIX)

    def start(self, name_or_path: str, resume: bool = False) -> None:
        """A file may hold large tables, so it is read in the background, and starts once that is done."""
        from engine.teaching.lessons.lesson_file import load_lesson
        from engine.teaching.lessons.playlists import lesson_answered, load_any

        self._reader.cancel()
        try:
            path = find_lesson(str(name_or_path), LESSONS)
            if path.suffix.casefold() == ANSWERS_SUFFIX:
                self._reader.submit(lambda _: lesson_answered(path, LESSONS), partial(self._reopen, path), self._refuse)
            elif path.parent == LESSONS:
                lesson, name = load_any(path, LESSONS), path.stem.partition("-")[2]
                place = int(str(self._settings.value(f"place/{name}", 0, int))) * resume
                self.play(lesson, place if 0 < place < len(lesson.steps) - 1 else 0, lesson_after(path, LESSONS))
                self._follow_progress(name)
            else:
                self._reader.submit(lambda _: load_lesson(path), self.play, self._refuse)
        except InputError as error:
            self._refuse(error)

    def play(self, lesson: "Lesson", index: int = 0, sequel: Entry | None = None) -> None:
        from .player import Player

        player = Player(lesson, index)
        self._count_looks_of(player)
        self._show(player, sequel)
        if self.stage and lesson.homework and lesson.marked:
            self.stage.ask_name()

    def present(self) -> None:
        """The lesson that is open or, without one, the user's own work."""
        if self.stage is None:
            from engine.teaching.lessons.authoring import tour_of

            from .player import Player

            self._show(
                Player(
                    tour_of(replace(self._step_on_workbench(), views=("fit", "errors", "folds"), zoom=None)),
                    borrowed=self._document,
                )
            )
        if self._editor is not None:
            self._editor.hide()
        if not self.presenting:
            self._windowed = self._window.saveGeometry()
            self._window.menuBar().hide()
            if self.stage and not self.stage.player.borrowed:
                _move_to_projector(self._window)
            self._window.showFullScreen()
        assert self.stage is not None
        self.stage.set_presenting(True)

    def leave(self) -> None:
        """Back to the workbench."""
        self._reader.cancel()
        self._stop_presenting()
        self._screens.setCurrentIndex(0)
        self._clear()

    def add_step(self) -> None:
        lesson_player = self.stage.player if self.stage and not self.stage.player.borrowed else None
        if self._is_homework:
            self._say("Homework is not copied into your own lesson. To change it, open your file in the editor.")
            return
        self.editor.add_after([lesson_player.snapshot() if lesson_player else self._step_on_workbench()])
        self.edit()
        if lesson_player is None and self.sight().views is None:
            self.editor.say("A step cannot show that page, so this one shows the fit. Choose others under Views.")

    def progress(self, name: str) -> float:
        """The share of a built-in lesson that has been reached, in this run or an earlier one."""
        return float(str(self._settings.value(f"progress/{name}", 0.0, float)))

    def may_close(self) -> bool:
        return self._editor is None or self._editor.may_discard()

    def close(self) -> None:
        self._reader.close()
        if self._editor is not None:
            self._editor.shut()
        if self._handouts is not None:
            self._handouts.close()
        self.leave()

    def _action(self, text: str, tip: str, slot: Callable[[], None]) -> QAction:
        action = QAction(text, self, toolTip=tooltip(tip), statusTip=tip)
        action.triggered.connect(lambda: slot())
        return action

    def _step_on_workbench(self) -> "Step":
        from engine.teaching.lessons.authoring import step_showing

        document, steps = self._document, self._editor.lesson.steps if self._editor else ()
        sight = self.sight()
        step = step_showing(
            document.project, document.current, [n for n, on in asdict(sight.overlays).items() if on], steps
        )
        return replace(step, zoom=sight.zoom, views=sight.views or step.views)

    def _restage(self) -> None:
        self.editor.restage(self._step_on_workbench())

    @property
    def _is_homework(self) -> bool:
        """Whether a student, and not the author, may be looking at the stage."""
        player = self.stage and self.stage.player
        return bool(player and (player.source.homework or player.source.student_copy or player.quiz.student))

    @property
    def _edited(self) -> "Lesson | None":
        return self._editor.lesson if self._editor and self._editor.isVisible() and self._editor.lesson.steps else None

    def _offer_handouts(self) -> None:
        for action in self._for_instructors:
            action.setVisible(self._edited is not None or not self._is_homework)

    def _hand_out(self, kind: str) -> None:
        """The lesson in the editor or on the stage; with neither, one from a file."""
        from engine.teaching.lessons.lesson_file import load_lesson

        act = partial(self.handouts.make, kind)
        if self._edited:
            act(self._edited)
        elif self.stage and not self.stage.player.borrowed:
            act(replace(self.stage.player.source, student_copy=self._is_homework))
        elif path := QFileDialog.getOpenFileName(self._window, "Choose the lesson", "", FILE_FILTER)[0]:
            self._reader.submit(lambda _: load_lesson(Path(path)), act, self._refuse)

    def _reopen(self, answers: Path, lesson: "Lesson") -> None:
        self.play(lesson)
        assert self.desk is not None
        self.desk.reopen(answers)

    def _say(self, text: str) -> None:
        if self._editor and self._editor.isVisible():
            self._editor.say(text)
        else:
            self.stage.say(text) if self.stage else self.reported.emit(text)

    def _show(self, player: "Player", sequel: Entry | None = None) -> None:
        from .desk import Desk
        from .stage import Stage

        dark = (self.stage.appearance if self.stage else self._appearance).theme.dark  # D lasts into the next lesson
        self._clear()
        self.stage = Stage(player, dark, self._settings, sequel.title if sequel else "")
        if sequel:
            self.stage.sequel_requested.connect(partial(self.start, sequel.name))
        self.desk = Desk(self.stage, self._settings)
        self.stage.escaped.connect(self._escape)
        self.stage.present_requested.connect(self.present)
        self.stage.set_presenting(self.presenting)
        self._screens.setCurrentIndex(self._screens.addWidget(self.stage))
        self.stage.setFocus()
        self.stage.answer_bar.take_focus()
        self._offer_handouts()

    def _clear(self) -> None:
        if self.stage is not None:
            if self.desk:
                self.desk.close()
            self.stage.close()
            self._screens.removeWidget(self.stage)
            self.stage.deleteLater()
        self.stage, self.desk, self._previewing = None, None, False
        self._offer_handouts()

    def _follow_progress(self, name: str) -> None:
        assert self.stage is not None
        player = self.stage.player

        def keep() -> None:
            reached = (player.index + 1) / len(player.lesson.steps)
            self._settings.setValue(f"progress/{name}", max(reached, self.progress(name)))
            self._settings.setValue(f"place/{name}", player.index)

        player.stepped.connect(keep)
        keep()

    def _count_looks_of(self, player: "Player") -> None:
        """A lesson may run on the same rows as the user's work, so what it shows of test rows counts there too."""
        lesson = player.document
        lesson.looks = self._document.looks
        lesson.analysed.connect(lambda: self._document.add_looks(lesson.looks, lesson.analysis))

    def _follow_appearance(self) -> None:
        if self.stage is not None:
            self.stage.appearance.change(dark=self._appearance.theme.dark)

    def _escape(self) -> None:
        """A clicker's stray Esc ends only the full screen, so that it cannot lose the place in a lesson."""
        if self.presenting and self.stage and not self.stage.player.borrowed:
            self._stop_presenting()
            self.stage.set_presenting(False)
        else:
            previewing = self._previewing
            self.leave()
            if previewing:
                self.edit()

    def _stop_presenting(self) -> None:
        if self._windowed is not None:
            self._window.restoreGeometry(self._windowed)
            self._window.menuBar().show()
            self._windowed = None

    def _preview(self, index: int) -> None:
        self.play(replace(self.editor.lesson, homework=False), index)
        self._previewing = True
        self.editor.hide()  # it would cover the stage
        self._window.activateWindow()

    def open(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, "Open a lesson", "", FILE_FILTER)[0]:
            self.start(path)

    def edit(self) -> None:
        self.editor.show()
        self.editor.raise_()
        self.editor.activateWindow()
        self._offer_handouts()

    def _refuse(self, error: InputError) -> None:
        self.leave()  # the message is shown on the workbench
        self.refused.emit(str(error))


def _move_to_projector(window: QMainWindow) -> None:
    from .speaker import projector

    if (screen := projector()) and window.screen() is QGuiApplication.primaryScreen():
        window.showNormal()  # a maximised window cannot be moved
        window.setScreen(screen)
        window.move(screen.geometry().topLeft())
