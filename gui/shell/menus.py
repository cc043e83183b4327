"""The menu bar: a keyboard route to everything."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu

from engine.base.problems import InputError
from engine.project.classics import CLASSICS
from engine.project.project import Project
from engine.project.sheet import typed_project

from ..classroom.classroom import Classroom
from ..files.examples import ExamplesMenu
from ..files.opening import Opener
from ..files.recent import RecentMenu
from ..files.saving import Saver
from ..pages.data.actions import RowMenu
from ..state.runner import Runner
from ..widgets.controls import action
from .exporting.menu import CopyEquationMenu, ExportMenu
from .help import show_about, show_help
from .pages import PAGES, Pages

if TYPE_CHECKING:
    from ..pages.data.page import DataPage


class Menus(QObject):
    reported = Signal(str)
    refused = Signal(str)

    def __init__(
        self,
        window: QMainWindow,
        pages: Pages,
        classroom: Classroom,
        opener: Opener,
        saver: Saver,
        recent: RecentMenu,
        file_runner: Runner,
    ) -> None:
        super().__init__(window)
        self._window, self._pages, self._classroom = window, pages, classroom
        self._document, self._appearance, self._bench = pages.fit.document, pages.fit.appearance, pages.fit
        self._opener, self._saver, self._recent = opener, saver, recent
        self.examples = ExamplesMenu(opener, window)
        self.export = ExportMenu(self._document, pages.plots, file_runner, window)
        self.copy_equation = CopyEquationMenu(self._document, window, file_runner)
        self.rows = RowMenu(self._document, self._show_data, window)
        self._working = [self._file(), self._edit(), self._data(), self._model(), self._view()]
        window.menuBar().addMenu(classroom.menu)
        help_menu = self._menu("&Help")
        action(help_menu, "&Guide and Shortcuts", "How to use Foldlab.", "F1", partial(show_help, window))
        if sys.platform != "darwin":
            tip = "Put Foldlab in this computer's menu, and open its projects and lessons by double-click."
            action(help_menu, "Add to &My Apps", tip, "", self._register)
        action(help_menu, "&About Foldlab", "The version, and credits for the data.", "", partial(show_about, window))
        window.addActions([self.quit, self.dark, classroom.present_action])  # these also work in a lesson
        self._document.paced.connect(self._refresh)
        self._refresh()

    def set_working(self, working: bool) -> None:
        """A lesson has its own keys, and must not edit the work behind it."""
        for menu in self._working:
            menu.menuAction().setEnabled(working)

    def _register(self) -> None:
        from .desktop import register

        try:
            self.reported.emit(register())
        except InputError as error:
            self.refused.emit(str(error))

    def _set_up(self, set_up: Callable[[Project], Project], name: str) -> None:
        try:
            self._document.edit(set_up(self._document.project), name)
        except InputError as error:
            self.refused.emit(str(error))
        else:
            self._pages.turn_to("fit")

    def _menu(self, title: str) -> QMenu:
        menu = self._window.menuBar().addMenu(title)
        menu.setToolTipsVisible(True)
        return menu

    def offer_tabs(self, actions: Sequence[QAction]) -> None:
        self._file_menu.insertActions(self.quit, list(actions))
        self._file_menu.insertSeparator(self.quit)

    def _file(self) -> QMenu:
        self._file_menu = self._menu("&File")
        menu, opener, saver = self._file_menu, self._opener, self._saver
        tip = "Type or paste your measurements into a blank sheet."
        action(menu, "&New", tip, "Ctrl+N", partial(opener.open_example, typed_project))
        action(menu, "&Open…", "Open a table or a saved project.", "Ctrl+O", opener.choose_file)
        tip = "Open a table, and choose its separator, header row, dates and missing marks."
        action(menu, "&Import with Options…", tip, "Ctrl+I", partial(opener.choose_file, preview=True))
        menu.addMenu(self._recent)
        menu.addMenu(self.examples)
        menu.addSeparator()
        action(menu, "&Save", "Keep the data, edits and settings in one file.", "Ctrl+S", saver.save)
        action(menu, "Save &As…", "Save the project under another name.", "Ctrl+Shift+S", saver.save_as)
        menu.addMenu(self.export)
        menu.addSeparator()
        self.quit = action(menu, "&Quit", "Close Foldlab.", "Ctrl+Q", self._window.close)
        return menu

    def _edit(self) -> QMenu:
        menu = self._menu("&Edit")
        self.undo = action(menu, "&Undo", "Take back the last change.", "Ctrl+Z", self._document.undo)
        self.redo = action(menu, "&Redo", "Make the undone change again.", "Ctrl+Shift+Z; Ctrl+Y", self._document.redo)
        menu.addSeparator()
        tip = "Open cells copied from a spreadsheet."
        action(menu, "&Paste as New Table", tip, "Ctrl+V", self._opener.paste)
        menu.addMenu(self.copy_equation)
        return menu

    def _data(self) -> QMenu:
        menu, bench = self._menu("&Data"), self._bench
        self.new_sample = action(
            menu, "&New Sample", "Draw fresh simulated rows.", "Ctrl+R", bench.data.generator.new_sample
        )
        self.shuffle = action(
            menu, "&Shuffle", "Deal the test rows and folds again.", "Ctrl+L", bench.validation.shuffle
        )
        menu.addSeparator()
        data = self._show_data
        action(menu, "&Find in the Sheet", "Search the rows.", "Ctrl+F", lambda: data().search.setFocus())
        action(menu, "Fi&lter…", "Use only some rows.", "Ctrl+Shift+L", lambda: data().filter_button.click())
        action(
            menu, "New &Column…", "Work one out from others.", "Ctrl+Shift+N", lambda: data().computed_button.click()
        )
        tip = "Use a newer file in this one's place, and keep every setting."
        action(menu, "&Replace the Data…", tip, "Ctrl+Shift+R", lambda: data().ask_for_file(append=False))
        action(menu, "Append Ro&ws…", "Add another file's rows.", "", lambda: data().ask_for_file(append=True))
        menu.addAction(self.export.batch)
        menu.addSeparator()
        menu.addActions([bench.fit_bar.edit_action, bench.fit_bar.draw_action, *self.rows.actions()])
        return menu

    def _model(self) -> QMenu:
        menu, document, result = self._menu("&Model"), self._document, self._bench.result
        for name, (tip, set_up) in CLASSICS.items():
            action(menu, name, tip, "", partial(self._set_up, set_up, name.lower()))
        menu.addSeparator()
        action(menu, "&Simpler", "Show the next simpler model.", "Ctrl+,", partial(document.step_complexity, -1))
        action(
            menu, "More &Complex", "Show the next more complex model.", "Ctrl+.", partial(document.step_complexity, 1)
        )
        action(
            menu, "As &Validation Chooses", "Follow the rule again.", "Ctrl+B", partial(document.show_complexity, None)
        )
        menu.addSeparator()
        action(
            menu, "&Next Fold", "Show the next fold's rows, fit and error.", "Ctrl+]", partial(document.step_fold, 1)
        )
        action(menu, "P&revious Fold", "Show the fold before.", "Ctrl+[", partial(document.step_fold, -1))
        menu.addSeparator()
        self.reveal = action(
            menu, "Reveal the &Test Error", "Score the shown model on the test rows.", "Ctrl+T", document.reveal
        )
        self.seal = action(menu, "Seal the Test Rows &Again", "Hide them. The look still counts.", "", document.seal)
        tip = "For teaching: show every model's test error. Each one counts as a look, so the test rows are spent."
        self.peek = _switch(action(menu, "Pee&k at the Whole Test Curve", tip), False)
        self.peek.triggered.connect(document.set_peeking)
        menu.addSeparator()
        self.pin = action(menu, "P&in to Compare", "Keep this model, to compare it with others.", "Ctrl+K", result.pin)
        action(menu, "&Predict", "Predict y for new values.", "Ctrl+P", self._pages.start_predicting)
        tip = "Response surface: see y over two inputs, and maximise it, minimise it or hit a value."
        action(menu, "Contour &Map and Best Settings", tip, "", partial(self._pages.turn_to, "predict/settings"))
        return menu

    def _view(self) -> QMenu:
        menu, bench, appearance = self._menu("&View"), self._bench, self._appearance
        pages = menu.addMenu("&Go to Page")
        pages.setToolTipsVisible(True)
        for number, (name, tip) in enumerate(PAGES.items(), 1):
            action(pages, f"&{name.capitalize()}", tip, f"Ctrl+{number}", partial(self._pages.turn_to, name))
        menu.addMenu(bench.fit_bar.show_menu)
        menu.addSeparator()
        action(menu, "Zoom &In", "Zoom in on the fit.", "Ctrl++; Ctrl+=", partial(bench.fit_plot.zoom, 1.4))
        action(menu, "Zoom &Out", "Zoom out from the fit.", "Ctrl+-", partial(bench.fit_plot.zoom, 1 / 1.4))
        pan = menu.addMenu("Pa&n")
        for way, step in {"Left": (-0.2, 0), "Right": (0.2, 0), "Up": (0, 0.2), "Down": (0, -0.2)}.items():
            action(pan, f"Pan &{way}", "Move the view of the fit.", f"Alt+{way}", partial(bench.fit_plot.pan, *step))
        menu.addSeparator()
        self.dark = _switch(
            action(menu, "&Dark Theme", "Light text on a dark ground.", "Ctrl+Shift+D"), appearance.theme.dark
        )
        self.dark.triggered.connect(lambda dark: appearance.change(dark=dark))
        appearance.changed.connect(self._refresh)
        menu.addAction(self._classroom.present_action)
        return menu

    def _show_data(self) -> "DataPage":
        self._pages.turn_to("data")
        return self._pages.data

    def _refresh(self) -> None:
        document = self._document
        past, future = document.history.past, document.history.future
        for entry, word, steps in ((self.undo, "&Undo", past), (self.redo, "&Redo", future)):
            entry.setEnabled(bool(steps))
            entry.setText(f"{word} {steps[-1].text}" if steps else word)
        analysis = None if document.problem else document.analysis
        testable = bool(analysis and len(analysis.study.split.test_rows))
        revealed, peeking = bool(analysis and analysis.assessment), bool(analysis and analysis.test_curve is not None)
        self.reveal.setEnabled(testable and not revealed)
        self.seal.setEnabled(revealed or peeking)
        self.peek.setEnabled(testable)
        self.peek.setChecked(peeking)
        self.pin.setEnabled(analysis is not None)
        self.new_sample.setEnabled(document.project.source.synthetic is not None)
        self.shuffle.setEnabled(self._bench.validation.random)
        self.dark.setChecked(self._appearance.theme.dark)


def _switch(entry: QAction, on: bool) -> QAction:
    entry.setCheckable(True)
    entry.setChecked(on)
    return entry
