"""The real window, set up as the program sets it up, for the benchmarks that drive it."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path


def use_a_display():
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def run_until(done):
    """Sleeps between events, as the real loop does: spinning would take the interpreter from the worker."""
    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    QApplication.processEvents()
    while not done():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


@contextmanager
def window_on(project):
    """Yields the window and a scratch folder."""
    use_a_display()
    from PySide6.QtCore import QSettings
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from gui.shell.application import prepare
    from gui.shell.window import MainWindow

    if QApplication.instance() is None:
        prepare(QApplication([]))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        window = MainWindow(
            project, QSettings(str(folder / "settings"), QSettings.Format.IniFormat), folder / "recovery"
        )
        window.resize(1280, 720)
        window.show()
        QTest.qWaitForWindowExposed(window)
        run_until(lambda: not window.busy)
        yield window, folder
        window.saver.start_from(window.document.project)
        window.close()
        window.deleteLater()
