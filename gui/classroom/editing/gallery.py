"""Where a new step comes from: a pictured template, or any steps of any lesson."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QGridLayout, QListWidget, QWidget

from engine.base.problems import InputError
from engine.teaching.lessons.catalogue import list_lectures, list_lessons
from engine.teaching.lessons.copies import refuse_copy
from engine.teaching.lessons.lesson import Lesson, Step
from engine.teaching.lessons.playlists import load_any
from engine.teaching.lessons.templates import TEMPLATES, Template
from resources import LESSONS

from ...state.runner import Runner
from ...widgets.controls import Choice, button, described, heading
from ...widgets.layouts import Scrolling, column, row
from ...widgets.theme import GAP, Appearance
from ...widgets.tiles import Tile, cover
from ..lesson_files import FILE_FILTER

_COLUMNS = 5


class Gallery(QWidget):
    def __init__(
        self,
        appearance: Appearance,
        add: Callable[[Sequence[Step]], None],
        add_window: Callable[[], None],
        refuse: Callable[[InputError], None],
    ) -> None:
        super().__init__()
        self._add, self._refuse, self.runner = add, refuse, Runner(self)
        self._lesson, self._loaded = Lesson(""), dict[Path, Lesson]()  # kept, so that steps of one lesson share data
        self.tiles = {
            each.cover: Tile(each.title, each.about, appearance, partial(self._use, each)) for each in TEMPLATES
        }
        self.tiles["own"] = Tile("My data", "What the window shows.", appearance, add_window)
        grid = QGridLayout(pictures := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(GAP)
        for place, (name, tile) in enumerate(self.tiles.items()):
            tile.show_picture(cover(name))
            tile.setMinimumWidth(7 * self.fontMetrics().height())
            grid.addWidget(tile, *divmod(place, _COLUMNS))
        entries = list_lessons(LESSONS) + list_lectures(LESSONS)
        sources: dict[Path | None, str] = {entry.path: entry.title for entry in entries}
        self.source = Choice(
            "Lesson", "The lesson to take steps from.", self._choose, sources | {None: "A lesson file…"}
        )
        self.steps = described(QListWidget(), "Its steps", "Click each step that you want. With none, all are added.")
        self.steps.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.add_button = button("Add these steps", "They are copied, with their beats and questions.", self._borrow)
        self.add_button.setAutoDefault(False)
        borrowing = column(heading("Or make a playlist"), self.source, self.steps, self.add_button)
        borrowing.setFixedWidth(16 * self.fontMetrics().height())
        row(column(heading("Start from a template"), Scrolling(pictures)), borrowing, holder=self)
        self._choose(entries[0].path)

    def _use(self, template: Template) -> None:
        self._add([template.made(LESSONS)])

    def _choose(self, path: Path | None) -> None:
        if path in self._loaded:
            self._list(path, self._loaded[path])
        elif chosen := path or QFileDialog.getOpenFileName(self, "Take steps from a lesson", "", FILE_FILTER)[0]:
            self.runner.submit(lambda _: _readable(Path(chosen)), partial(self._list, Path(chosen)), self._refuse)

    def _list(self, path: Path, lesson: Lesson) -> None:
        self._lesson = self._loaded[path] = lesson
        self.steps.clear()
        self.steps.addItems([step.title for step in lesson.steps])

    def _borrow(self) -> None:
        steps = self._lesson.steps
        self._add([step for at, step in enumerate(steps) if self.steps.item(at).isSelected()] or steps)
        self.steps.clearSelection()


def _readable(path: Path) -> Lesson:
    refuse_copy(lesson := load_any(path, LESSONS))
    return lesson
