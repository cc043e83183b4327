"""Starting the window."""

import gc
import os
import signal
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from threading import Thread

from PySide6.QtCore import (
    QEvent,
    QLocale,
    QMessageLogContext,
    QSettings,
    QStandardPaths,
    QTimer,
    QtMsgType,
    Signal,
    qInstallMessageHandler,
)
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from engine.base.regional import adopt_system_marks
from engine.io.examples import list_examples
from resources import EXAMPLES, FOLDER

from ..widgets.theme import tall_enough
from .failures import show_failure
from .startup import note, report_failure
from .window import MainWindow

_COLLECT_MS = 1000
_FULL_COLLECTION_EVERY = 10


class Application(QApplication):
    file_requested = Signal(object)  # macOS sends a file this way, and not as an argument

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_requested.emit(Path(event.file()))
            return True
        return super().event(event)


def run_window(file: Path | None, lesson: str | None, present: bool) -> int:
    application = _started()
    prepare(application)
    adopt_system_marks(QLocale.system().decimalPoint())
    data = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
    window = MainWindow(list_examples(EXAMPLES)[0].project(), QSettings(), data / "recovery")
    sys.excepthook = partial(show_failure, window)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C in the terminal ends it, as a crash would
    application.file_requested.connect(window.opener.open)
    window.show()
    window.offer_recovery()
    window.begin(file, lesson, present)
    note("The window is open")
    return application.exec()


def _started() -> Application:
    """Where Qt cannot reach the screen it aborts the process, having named the cause only in its warnings."""
    said: list[str] = []

    def hear(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
        said.append(text)
        if kind == QtMsgType.QtFatalMsg:
            report_failure(said[0], "\n".join(said))
            os._exit(1)

    qInstallMessageHandler(hear)
    application = Application(sys.argv[:1])
    qInstallMessageHandler(None)
    for text in said:
        note(text)
    return application


def prepare(application: QApplication) -> None:
    application.setOrganizationName("Foldlab")
    application.setApplicationName("Foldlab")
    application.setDesktopFileName("foldlab")
    application.setStyle("Fusion")
    if (font := tall_enough(application.font())) != application.font():
        application.setFont(font)
    application.setWindowIcon(QIcon(str(FOLDER / "icon.svg")))
    _collect_on_this_thread(application)
    # Intervals need scipy, which is too slow to import before the first plot, or at the first prediction.
    QTimer.singleShot(_COLLECT_MS, application, lambda: Thread(target=import_module, args=["scipy.special"]).start())


def _collect_on_this_thread(application: QApplication) -> None:
    """Python's collector may run on any thread, and Qt objects freed on a worker crash the program."""
    gc.freeze()
    gc.disable()
    ticks = 0

    def collect() -> None:
        nonlocal ticks
        ticks += 1
        gc.collect(1 if ticks % _FULL_COLLECTION_EVERY else 2)

    timer = QTimer(application)
    timer.timeout.connect(collect)
    timer.start(_COLLECT_MS)
