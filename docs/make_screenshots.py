"""Remake the pictures in docs/images from the real window. From the project's root: python -m docs.make_screenshots"""

import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.data.synthetic import Synthetic
from engine.project import edits
from engine.project.project import synthetic_project
from gui.shell.application import prepare
from gui.shell.window import MainWindow
from tests.benchmarks.live import use_a_display
from tests.gui.user import User, example

IMAGES = Path(__file__).parent / "images"


def workbench(user):
    user.document.load(edits.with_model(synthetic_project(Synthetic(seed=2)), max_complexity=14))


def houses(user):
    project = edits.with_inputs(example("houses"), ["living_area", "year_built", "wall"])
    user.document.load(edits.with_model(project, max_complexity=6))
    user.bench.fit_bar.overlays["prediction_band"].setChecked(True)


def main():
    use_a_display()
    prepare(QApplication([]))
    for scene in (workbench, houses):
        with tempfile.TemporaryDirectory() as name:
            settings = QSettings(f"{name}/settings", QSettings.Format.IniFormat)
            window = MainWindow(example("auto-mpg"), settings, Path(name) / "recovery")
            window.resize(1280, 720)
            user = User(window, Path(name))
            scene(user)
            user.wait()
            QTest.qWait(300)  # nested layouts settle over several turns of the event loop
            window.grab().save(str(IMAGES / f"{scene.__name__}.png"))
            window.saver.start_from(window.document.project)
            window.close()


if __name__ == "__main__":
    main()
