"""The window's way into lessons and presenter mode. What these need is imported only once one is asked for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QStackedWidget

from engine.base.problems import InputError
from engine.teaching.lessons.catalogue import SUFFIX, Entry, find_lesson, lesson_after, list_lessons
from resources import LESSONS

from ..plots.fit_curves import Overlays
from ..state.document import Document
from ..state.runner import Runner
from ..widgets.texts import menu_text, tooltip
from ..widgets.theme import Appearance

if TYPE_CHECKING:
    from engine.teaching.lessons.lesson import Lesson, Step

    from .editor import LessonEditor
    from .player import Player
    from .stage import Stage

FILE_FILTER = f"Foldlab lessons (*{SUFFIX})"


class Classroom(QObject):
    refused = Signal(str)

    def __init__(
        self,
        window: QMainWindow,
        screens: QStackedWidget,
        document: Document,
        appearance: Appearance,
        settings: QSettings,
    ) -> None:
        super().__init__(window)
        self._window, self._screens, self._document = window, screens, document
        self._appearance, self._settings = appearance, settings
        self.overlays: Callable[[], Overlays] = Overlays
        self.stage: Stage | None = None
        self._editor: LessonEditor | None = None
        self._previewing = False  # the lesson on stage is the user's own, from the editor
        self._windowed: Qt.WindowState | None = None  # the state to go back to, while presenting
        self._reader = Runner(self)
        appearance.changed.connect(self._follow_appearance)
        self.present_action = self._action("&Present", "Fill the screen, with larger text and lines.", self.present)
        self.present_action.setShortcut(QKeySequence(Qt.Key.Key_F5))
        self.menu = QMenu("&Lessons", window, toolTipsVisible=True)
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

    @property
    def busy(self) -> bool:
        return any(part is not None and part.busy for part in (self._reader, self.stage, self._editor))

    @property
    def presenting(self) -> bool:
        return self._windowed is not None

    @property
    def editor(self) -> "LessonEditor":
        if self._editor is None:
            from .editor import LessonEditor

            self._editor = LessonEditor(self._window, self._appearance)
            self._editor.preview_requested.connect(self._preview)
        return self._editor

    def is_lesson_file(self, path: str | Path) -> bool:
        return Path(path).suffix.casefold() == SUFFIX

    def start(self, name_or_path: str) -> None:
        """A file may hold large tables, so it is read in the background, and starts once that is done."""
        from engine.teaching.lessons.lesson_file import load_lesson

        self._reader.cancel()
        try:
            path = find_lesson(str(name_or_path), LESSONS)
            if path.parent == LESSONS:
                self.play(load_lesson(path), sequel=lesson_after(path, LESSONS))
                self._follow_progress(next(entry.name for entry in list_lessons(LESSONS) if entry.path == path))
            else:
                self._reader.submit(lambda _: load_lesson(path), self.play, self._refuse)
        except InputError as error:
            self._refuse(error)

    def play(self, lesson: "Lesson", index: int = 0, sequel: Entry | None = None) -> None:
        from .player import Player

        player = Player(lesson, index)
        player.document.looks = self._document.looks
        player.document.analysed.connect(self._count_looks)
        self._show(player, sequel)

    def present(self) -> None:
        """The lesson that is open or, without one, the user's own work."""
        if self.stage is None:
            from engine.teaching.lessons.authoring import tour_of

            from .player import Player

            self._show(Player(tour_of(self._step_on_workbench()), borrowed=self._document))
        if self._editor is not None:
            self._editor.hide()
        if not self.presenting:
            self._windowed = self._window.windowState()
            self._window.menuBar().hide()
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
        self.editor.add(lesson_player.snapshot() if lesson_player else self._step_on_workbench())
        self.edit()

    def progress(self, name: str) -> float:
        """The share of a built-in lesson that has been reached, in this run or an earlier one."""
        return float(str(self._settings.value(f"progress/{name}", 0.0, float)))

    def may_close(self) -> bool:
        return self._editor is None or self._editor.may_discard()

    def close(self) -> None:
        self._reader.close()
        if self._editor is not None:
            self._editor.runner.close()
            self._editor.close()
        self.leave()

    def _action(self, text: str, tip: str, slot: Callable[[], None]) -> QAction:
        action = QAction(text, self, toolTip=tooltip(tip), statusTip=tip)
        action.triggered.connect(lambda: slot())
        return action

    def _step_on_workbench(self) -> "Step":
        from engine.teaching.lessons.authoring import step_showing

        document, steps = self._document, self._editor.lesson.steps if self._editor else ()
        shown = {name for name, on in vars(self.overlays()).items() if on}
        return step_showing(document.project, document.current, shown, steps)

    def _show(self, player: "Player", sequel: Entry | None = None) -> None:
        from .stage import Stage

        dark = (self.stage.appearance if self.stage else self._appearance).theme.dark  # D lasts into the next lesson
        self._clear()
        self.stage = Stage(player, dark, self._settings, sequel.title if sequel else "")
        if sequel:
            self.stage.sequel_requested.connect(partial(self.start, sequel.name))
        self.stage.escaped.connect(self._escape)
        self.stage.present_requested.connect(self.present)
        self.stage.set_presenting(self.presenting)
        self._screens.setCurrentIndex(self._screens.addWidget(self.stage))
        self.stage.setFocus()

    def _clear(self) -> None:
        if self.stage is not None:
            self.stage.close()
            self._screens.removeWidget(self.stage)
            self.stage.deleteLater()
        self.stage, self._previewing = None, False

    def _follow_progress(self, name: str) -> None:
        assert self.stage is not None
        player = self.stage.player

        def keep() -> None:
            reached = (player.index + 1) / len(player.lesson.steps)
            self._settings.setValue(f"progress/{name}", max(reached, self.progress(name)))

        player.stepped.connect(keep)
        keep()

    def _count_looks(self) -> None:
        """A lesson may run on the same rows as the user's work, so what it shows of test rows counts there too."""
        if self.stage:
            lesson = self.stage.player.document
            self._document.add_looks(lesson.looks, lesson.analysis)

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
            self._window.setWindowState(self._windowed)
            self._window.menuBar().show()
            self._windowed = None

    def _preview(self, index: int) -> None:
        self.play(self.editor.lesson, index)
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

    def _refuse(self, error: InputError) -> None:
        self.leave()  # the message is shown on the workbench
        self.refused.emit(str(error))
