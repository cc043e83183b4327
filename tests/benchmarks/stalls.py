"""The longest that the event loop waits during each job on 1,000,000 rows, beside the whole job's time."""

import time
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog

from engine.data.synthetic import Synthetic
from engine.project import edits
from engine.project.project import synthetic_project

from .figure import Figure
from .live import run_until, window_on

ROWS = 1_000_000


def stall(work, window, act):
    ticks, timer = [time.perf_counter()], QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start(2)
    act()
    run_until(lambda: not window.busy)
    idle = len(ticks)
    run_until(lambda: len(ticks) > idle + 3 and not window.busy)  # the last repaint counts too
    timer.stop()
    assert not window.banner.text(), window.banner.text()
    return Figure(f"Longest stall: {work}", float(np.diff(ticks).max()), "the whole job", ticks[-1] - ticks[0])


def entry(menu, text):
    return next(action for action in menu.actions() if text in action.text().replace("&", "").lower())


def measure():
    with window_on(synthetic_project(Synthetic())) as (window, folder):
        bench, export, source = window.pages.fit, window.menus.export, folder / "large.csv"
        x, y = (column.values for column in Synthetic(rows=ROWS).table().columns)
        np.savetxt(source, np.column_stack([x, y]), "%.9g", ",", header="x,y", comments="")
        yield stall("open a CSV of 1,000,000 rows", window, lambda: window.opener.open(source))
        assert window.document.analysis.study.usable.used_count == ROWS
        yield stall("shuffle and fit", window, bench.validation.shuffle)
        yield stall("show a fold", window, lambda: window.document.show_fold(3))
        window.document.show_fold(None)
        yield stall("reveal the test error", window, window.document.reveal)
        yield stall("zoom", window, lambda: bench.fit_plot.zoom(1.4))
        yield stall(
            "open the Data page and sort the table",
            window,
            lambda: window.pages.data.table.view.sortByColumn(2, Qt.SortOrder.AscendingOrder),
        )
        for work, name, act in (
            ("save", "large.foldlab", window.saver.save),
            ("export the rows", "rows.csv", entry(export, "rows").trigger),
            ("export the report", "report.pdf", entry(export, "report").trigger),
        ):
            with patch.object(QFileDialog, "getSaveFileName", return_value=(str(folder / name), "")):
                yield stall(work, window, act)
            assert (folder / name).exists()
        window.document.select(np.arange(ROWS // 2))
        excluded = edits.with_excluded(window.document.project, window.document.selection)
        yield stall("exclude half the rows", window, lambda: window.document.edit(excluded, "exclude rows"))
        window.document.select(np.array([ROWS - 1]))
        yield stall("delete a row", window, window.menus.rows.delete.trigger)
