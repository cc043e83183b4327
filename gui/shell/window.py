"""The main window: layout and wiring only."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from engine.project.project import Project
from engine.project.sheet import is_typed
from engine.project.stacking import stacking_text

from ..classroom.classroom import Classroom
from ..files.look_keeper import LookKeeper
from ..files.opening import Opener
from ..files.recent import RecentMenu
from ..files.recovery import Recovery
from ..files.saving import Saver
from ..files.shelf import Shelf
from ..state.document import Document
from ..state.runner import Runner
from ..widgets.layouts import column, row
from ..widgets.messages import Floating, Message, Remedies
from ..widgets.theme import Appearance, Theme
from .menus import Menus
from .pages import Pages
from .rail import Rail
from .tab_bar import AnalysisTabs
from .top_bar import TopBar

_CLOSING_MS = 50
_FIRST_SIZE, _FRAME = QSize(1360, 820), QSize(0, 32)


def _system_is_dark() -> bool:
    return QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark


class MainWindow(QMainWindow):
    def __init__(self, project: Project, settings: QSettings, recovery_folder: Path) -> None:
        super().__init__()
        self.settings = settings
        self._leaving = False
        self._closing = QTimer(self, singleShot=True, interval=_CLOSING_MS)
        self._closing.timeout.connect(self._close_if_written)
        self.document = Document(project, self)
        self.appearance = Appearance(Theme(dark=bool(settings.value("dark", _system_is_dark(), bool))), self)
        self.workspace = QWidget()
        self._restyle()
        self.file_runner = Runner(self)
        self.recent = RecentMenu(settings, self)
        self.saver = Saver(self.document, self.file_runner, self.recent, self)
        self.opener = Opener(self.document, self.file_runner, self.saver, self.recent, self)
        self.recovery = Recovery(self.document, self.saver, recovery_folder, self)
        self.look_keeper = LookKeeper(self.document, self.saver, recovery_folder.with_name("looks.jsonl"), self)
        self.screens = QStackedWidget()  # the workspace, or a lesson's stage in its place
        self.screens.addWidget(self.workspace)
        self.setCentralWidget(self.screens)
        self.classroom = Classroom(self, self.screens, self.document, self.appearance, settings, recovery_folder)
        self.pages = Pages(self.document, self.appearance, self.opener, self.recent, self.classroom)
        self.tabs = AnalysisTabs(self.document)
        self.menus = Menus(self, self.pages, self.classroom, self.opener, self.saver, self.recent, self.file_runner)
        self.menus.offer_tabs(self.tabs.menu_actions)
        self.rail = Rail(self.pages, self.appearance)
        simulator = self.pages.fit.data.generator.runner
        self.top_bar = TopBar(
            self.document, self.tabs, self.menus, self.classroom.present_action, self.file_runner, simulator
        )
        self.top_bar.fitting.shown_changed.connect(self._grey_results)
        row(self.rail, column(self.top_bar, self.pages, spacing=0), holder=self.workspace, spacing=0)
        self.banner = Message(self.appearance, wide=True)
        self.recovery_offer = Message(self.appearance, "accent", wide=True)
        Floating(self.workspace, self.recovery_offer, self.banner)
        self.setAcceptDrops(True)
        self._connect()
        self._restore_layout()
        self._retitle()
        self.pages.setFocus()

    @property
    def busy(self) -> bool:
        parts = self.document, self.file_runner, self.recovery.runner, self.pages, self.classroom, self.menus.export
        return any(part.busy for part in parts) or self.look_keeper.runner.busy or self._closing.isActive()

    def begin(self, file: Path | None, lesson: str | None, present: bool) -> None:
        """Do what the command line asked. A file is read in the background, so presenting it waits for that."""
        is_table = file is not None and not self.classroom.is_lesson_file(file)
        if file:
            self.opener.open(file)
        if lesson:
            self.classroom.start(lesson)
        if present and is_table:
            self.opener.opened.connect(self.classroom.present, Qt.ConnectionType.SingleShotConnection)
        elif present and not self.banner.text():
            self.classroom.present()

    def report(self, text: str) -> None:
        self.banner.clear()
        self.top_bar.report(text)

    def refuse(self, text: str, remedies: Remedies | None = None) -> None:
        self.banner.say(text, {**(remedies or {}), "Dismiss": self.banner.clear})

    def offer_recovery(self) -> None:
        self.recovery_offer.clear()
        if shelf := self.recovery.abandoned():
            recover = partial(self.opener.recover, shelf.copy, partial(self._recovered, shelf))
            text = f"Foldlab did not close properly. Unsaved work from {shelf.when} was kept."
        elif shelf := self.classroom.abandoned_draft():
            recover = partial(self.classroom.recover, shelf, self.offer_recovery)
            text = f"Foldlab did not close properly. An unsaved lesson from {shelf.when} was kept."
        if shelf:
            self.recovery_offer.say(text, {"Recover it": recover, "Discard it": partial(self._discard, shelf)})

    def _recovered(self, shelf: Shelf) -> None:
        self.recovery.supersede(shelf)
        self.offer_recovery()

    def _discard(self, shelf: Shelf) -> None:
        shelf.remove()
        self.offer_recovery()

    def _connect(self) -> None:
        bench, menus = self.pages.fit, self.menus
        speakers = self.saver, self.classroom, self.pages, menus, menus.export, menus.copy_equation
        for source in (self.document, *speakers):
            source.reported.connect(self.report)
        for refuser in (self.opener, self.recovery, self.look_keeper, *speakers):
            refuser.refused.connect(self.refuse)
        self.tabs.refused.connect(self.refuse)
        self.document.paced.connect(self._retitle)
        self.saver.changed.connect(self._retitle)
        self.saver.changed.connect(self._protect_project)
        self.recent.chosen.connect(self.opener.open)
        self.opener.opened.connect(self._opened)
        self.opener.open_lesson = self._open_lesson
        self.classroom.sight = self.pages.sight
        self.screens.currentChanged.connect(self._screen_changed)
        self.appearance.changed.connect(self._restyle)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        bench.data.open_button.clicked.connect(lambda: self.opener.choose_file())
        bench.data.examples_button.setMenu(menus.examples)
        bench.result.copy_button.setMenu(menus.copy_equation)
        self.document.row_menu_requested.connect(menus.rows.offer)

    def _opened(self) -> None:
        self.banner.clear()
        self.classroom.leave()
        project = self.document.project
        is_new_sheet = is_typed(project) and not project.table.row_count
        self.pages.turn_to("data" if is_new_sheet else "fit")
        self.pages.fit.fit_bar.draw_action.setChecked(project.table.row_count == 0 and not is_new_sheet)
        if is_new_sheet:
            self.pages.data.start_a_row()
        elif project.changes.stacking and not self.saver.path:
            self.report(stacking_text(project))
        if self.opener.source:
            self.document.originals.add(self.opener.source)
            self.pages.fit.data.x_choice.setFocus()

    def _protect_project(self) -> None:
        if path := self.saver.path:  # a project knows only its table's name, and the two usually lie together
            self.document.originals |= {path, path.parent / self.document.project.source.name}

    def _open_lesson(self, path: Path) -> bool:
        if is_lesson := self.classroom.is_lesson_file(path):
            self.classroom.start(str(path))
        return is_lesson

    def _grey_results(self) -> None:
        self.pages.grey_results(self.document.outdated or not self.top_bar.fitting.isHidden())

    def _screen_changed(self) -> None:
        self.menus.set_working(self.screens.currentWidget() is self.workspace)

    def _retitle(self) -> None:
        name = self.saver.path.name if self.saver.path else self.document.project.source.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Foldlab")
        self.setWindowModified(self.saver.modified)

    def _follow_system(self) -> None:
        self.appearance.change(dark=_system_is_dark())

    def _restyle(self) -> None:
        self.appearance.theme.apply()
        self.workspace.setStyleSheet(self.appearance.theme.style_sheet())

    def _restore_layout(self) -> None:
        def stored(key: str) -> QByteArray:
            value = self.settings.value(f"layout/{key}")
            return value if isinstance(value, QByteArray) else QByteArray()

        self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - _FRAME))
        self.restoreGeometry(stored("window"))
        self.pages.fit.splitter.restoreState(stored("fit"))

    def _store_layout(self) -> None:
        self.settings.setValue("layout/window", self.saveGeometry())
        self.settings.setValue("layout/fit", self.pages.fit.splitter.saveState())
        if self.appearance.theme.dark == _system_is_dark():  # go on following the system
            self.settings.remove("dark")
        else:
            self.settings.setValue("dark", self.appearance.theme.dark)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and (event.mimeData().hasUrls() or event.mimeData().hasText()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._leaving and self._writing:
            self.report("Foldlab will close once the file is written.")
            self._closing.start()
        elif not self._leaving and self.classroom.may_close():
            self.saver.confirm(self._leave)
        event.setAccepted(self._leaving)

    @property
    def _writing(self) -> bool:
        filing = self.menus.export.busy and not self.opener.reading  # saves share the exports' runner
        return filing or any(page.writing for page in self.pages.built)

    def _close_if_written(self) -> None:
        """A write that failed keeps the window open, with its message."""
        if self._writing:
            self._closing.start()
        elif self.banner.text() or any(page.write_failed for page in self.pages.built):
            self.top_bar.report("")
        else:
            self.close()

    def _leave(self) -> None:
        """After a save this runs later than the request to close, so it closes the window itself."""
        self._leaving = True
        self.classroom.leave()
        self._store_layout()
        self.menus.export.close_dialogs()
        for part in (self.classroom, self.document, self.file_runner, self.recovery, self.look_keeper, self.pages):
            part.close()
        self.close()
