"""From starting Python to the first fitted plot, beside an empty pyqtgraph window."""

import os
import subprocess
import sys
import tempfile

from .figure import Figure, best_seconds
from .live import use_a_display

EMPTY = """
import os
import pyqtgraph as pg

class View(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        os._exit(0)

application = pg.mkQApp()
view = View()
view.show()
application.exec()
"""
FOLDLAB = """
import os
import main
from PySide6.QtWidgets import QApplication

def run(application, run=QApplication.exec):  # a late hook, so that the imports come as they really do
    from gui.plots.fit_plot import FitPlot

    def paint(self, event, paint=FitPlot.paintEvent):
        paint(self, event)
        if self.analysis:
            os._exit(0)

    FitPlot.paintEvent = paint
    run()

QApplication.exec = run
main.main()
"""


def measure():
    use_a_display()
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home, "XDG_STATE_HOME": home}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # the baseline's libraries are compiled too

        def launch(script):
            return lambda: subprocess.run(
                [sys.executable, "-c", script], env=environment, check=True, capture_output=True
            )

        ours, empty = best_seconds(launch(FOLDLAB), launch(EMPTY), repeats=7)
    yield Figure("Launch to the first fitted plot", ours, "empty pyqtgraph window", empty, 1.5)
