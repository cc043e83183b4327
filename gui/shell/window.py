"""The main window: layout and wiring only."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from engine.project.project import Project

from ..classroom.classroom import Classroom
from ..pages.fit.workbench import Workbench
from ..plots.plot import Plot
from ..state.document import Document
from ..state.runner import Runner
from ..widgets.layouts import column
from ..widgets.messages import Message, Remedies
from ..widgets.progress import ProgressStrip
from ..widgets.theme import Appearance, Theme
from .files.opening import Opener
from .files.recent import RecentMenu
from .files.recovery import Recovery, Shelf
from .files.saving import Saver
from .menus import Menus

_REPORT_MS, _CLOSING_MS = 12_000, 50
_FIRST_SIZE, _FRAME = QSize(1360, 820), QSize(0, 32)


class MainWindow(QMainWindow):
    def __init__(self, project: Project, settings: QSettings, recovery_folder: Path) -> None:
        super().__init__()
        self.settings = settings
        self._leaving = False
        self._closing = QTimer(self, singleShot=True, interval=_CLOSING_MS)
        self._closing.timeout.connect(self._close_if_written)
        self.document = Document(project, self)
        self.appearance = Appearance(Theme(dark=bool(settings.value("dark", False, bool))), self)
        self._restyle()
        self.file_runner = Runner(self)
        self.recent = RecentMenu(settings, self)
        self.saver = Saver(self.document, self.file_runner, self.recent, self)
        self.opener = Opener(self.document, self.file_runner, self.saver, self.recent, self)
        self.recovery = Recovery(self.document, self.saver, recovery_folder, self)
        self.workbench = Workbench(self.document, self.appearance)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.workbench)
        self.banner = Message(self.appearance, wide=True)
        self.recovery_offer = Message(self.appearance, "training", wide=True)
        self.setCentralWidget(column(self.recovery_offer, self.banner, self.pages, spacing=0))
        self.classroom = Classroom(self, self.pages, self.document, self.appearance, settings)
        self.menus = Menus(self)
        self.fitting = ProgressStrip(self.document.runner, "Fitting", self.document.cancel)
        self.filing = ProgressStrip(self.file_runner, "Reading or writing")
        for strip in (self.fitting, self.filing, ProgressStrip(self.workbench.data.generator.runner, "Simulating")):
            self.statusBar().addPermanentWidget(strip)
        self.statusBar().setFixedHeight(self.fitting.sizeHint().height() + 4)  # so that the plots never shift
        self.setAcceptDrops(True)
        self._connect()
        self._restore_layout()
        self._retitle()

    @property
    def busy(self) -> bool:
        parts = self.document, self.file_runner, self.recovery.runner, self.workbench, self.classroom, self.menus.export
        return any(part.busy for part in parts) or self._closing.isActive()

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

    def plots(self) -> dict[str, Plot]:
        return {"Fit": self.workbench.fit_plot, **self.workbench.views.plots()}

    def report(self, text: str) -> None:
        self.banner.clear()
        self.statusBar().showMessage(text, _REPORT_MS)

    def refuse(self, text: str, remedies: Remedies | None = None) -> None:
        self.banner.say(text, {**(remedies or {}), "Dismiss": self.banner.clear})

    def offer_recovery(self) -> None:
        self.recovery_offer.clear()
        if shelf := self.recovery.abandoned():
            recover = partial(self.opener.recover, shelf.copy, partial(self._recovered, shelf))
            text = f"Foldlab did not close properly. Unsaved work from {shelf.when} was kept."
            self.recovery_offer.say(text, {"Recover it": recover, "Discard it": partial(self._discard, shelf)})

    def _recovered(self, shelf: Shelf) -> None:
        self.recovery.supersede(shelf)
        self.recovery_offer.clear()

    def _discard(self, shelf: Shelf) -> None:
        shelf.remove()
        self.offer_recovery()

    def _connect(self) -> None:
        bench, menus = self.workbench, self.menus
        for source in (self.document, self.saver, menus.export, menus.copy_equation):
            source.reported.connect(self.report)
        for refuser in (self.saver, self.opener, self.recovery, self.classroom, menus.export, menus.copy_equation):
            refuser.refused.connect(self.refuse)
        self.document.analysed.connect(self.fitting.restart)
        self.document.paced.connect(self._retitle)
        self.saver.changed.connect(self._retitle)
        self.saver.changed.connect(self._protect_project)
        self.recent.chosen.connect(self.opener.open)
        self.opener.opened.connect(self._opened)
        self.opener.open_lesson = self._open_lesson
        self.classroom.overlays = lambda: bench.fit_plot.overlays
        self.pages.currentChanged.connect(self._page_changed)
        self.appearance.changed.connect(self._restyle)
        bench.data.open_button.clicked.connect(lambda: self.opener.choose_file())
        bench.data.examples_button.setMenu(menus.examples)
        bench.result.copy_button.setMenu(menus.copy_equation)
        bench.data.table.menu_requested.connect(menus.rows.offer)
        bench.fit_plot.editor.menu_requested.connect(menus.rows.offer)

    def _opened(self) -> None:
        self.banner.clear()
        self.classroom.leave()
        self.workbench.views.setCurrentIndex(0)
        self.workbench.fit_bar.draw_action.setChecked(self.document.project.table.row_count == 0)
        if self.opener.source:
            self.document.originals.add(self.opener.source)
            self.workbench.data.x_choice.setFocus()

    def _protect_project(self) -> None:
        if path := self.saver.path:  # a project knows only its table's name, and the two usually lie together
            self.document.originals |= {path, path.parent / self.document.project.source.name}

    def _open_lesson(self, path: Path) -> bool:
        if is_lesson := self.classroom.is_lesson_file(path):
            self.classroom.start(str(path))
        return is_lesson

    def _page_changed(self, page: int) -> None:
        self.menus.set_working(page == 0)
        self.statusBar().setVisible(page == 0)

    def _retitle(self) -> None:
        name = self.saver.path.name if self.saver.path else self.document.project.source.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Foldlab")
        self.setWindowModified(self.saver.modified)

    def _restyle(self) -> None:
        self.appearance.theme.apply()

    def _restore_layout(self) -> None:
        def stored(key: str) -> QByteArray:
            value = self.settings.value(f"layout/{key}")
            return value if isinstance(value, QByteArray) else QByteArray()

        self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - _FRAME))
        self.restoreGeometry(stored("window"))
        self.workbench.restoreState(stored("columns"))
        self.workbench.plots.restoreState(stored("plots"))
        self.workbench.views.restore(str(self.settings.value("layout/views", "")).split())

    def _store_layout(self) -> None:
        self.settings.setValue("layout/window", self.saveGeometry())
        self.settings.setValue("layout/columns", self.workbench.saveState())
        self.settings.setValue("layout/plots", self.workbench.plots.saveState())
        self.settings.setValue("layout/views", " ".join(self.workbench.views.open_keys))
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
        return filing or any(view.errand.runner.busy for view in self.workbench.views.sheet_views)

    def _close_if_written(self) -> None:
        """A write that failed keeps the window open, with its message."""
        if self._writing:
            self._closing.start()
        elif self.banner.text() or any(view.status.text() for view in self.workbench.views.sheet_views):
            self.statusBar().clearMessage()
        else:
            self.close()

    def _leave(self) -> None:
        """After a save this runs later than the request to close, so it closes the window itself."""
        self._leaving = True
        self.classroom.leave()
        self._store_layout()
        for part in (self.classroom, self.document, self.file_runner, self.recovery):
            part.close()
        self.workbench.shut_down()
        self.close()
