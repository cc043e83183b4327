import gc
import itertools
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from engine.data.synthetic import Synthetic
from engine.project.project import synthetic_project
from tests.gui.user import User, example

_GENERATIONS = itertools.cycle([0] * 7 + [2])  # a full collection is too slow to follow every test


@pytest.fixture(scope="session", autouse=True)
def application(qapp):
    qapp.setStyle("Fusion")
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(autouse=True)
def no_leaked_workers(application):
    """As in the program, garbage is collected on this thread only."""
    gc.disable()
    yield
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(next(_GENERATIONS))
    gc.enable()
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("foldlab")]


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Opens windows that share their settings, as successive runs of the program do."""
    from gui.shell.window import MainWindow

    users = []

    def ask(*arguments):
        users[-1].questions.append(arguments[2])
        return users[-1].answer

    monkeypatch.setattr(QMessageBox, "question", ask)
    for dialog in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_, **__: (str(users[-1].chosen_file), ""))
    monkeypatch.setattr("sys.argv", [str(tmp_path / "foldlab")])  # with no launcher, none joins this computer's apps
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(users[-1].folder))

    def start(project=None):
        settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
        window = MainWindow(project or example("auto-mpg"), settings, tmp_path / "recovery")
        window.resize(1280, 720)
        users.append(User(window, tmp_path))
        return users[-1]

    yield start
    users[-1].answer = QMessageBox.StandardButton.Discard
    for user in users:
        assert user.window.close()
        user.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def user(launch):
    """On the worked example."""
    return launch()


@pytest.fixture
def student(launch):
    """On a simulated sine."""
    return launch(synthetic_project(Synthetic()))
