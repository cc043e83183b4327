"""From an edit of 1,000,000 rows by 10 columns until the recovery copy holds it, and what undo keeps of the edit."""

import tracemalloc

import numpy as np
from PySide6.QtTest import QTest

from engine.project import edits
from tests.engine.projects import project_of

from .figure import Figure, seconds
from .live import run_until, window_on

EDITS = 10


def measure():
    values = np.random.default_rng(0).normal(size=(10, 1_000_000))
    project = project_of(("x0",), y=values[9], **{f"x{at}": values[at] for at in range(9)})
    with window_on(project) as (window, folder):
        document = window.document

        def on_disk():
            return {path: path.stat().st_mtime_ns for path in (folder / "recovery").rglob("origin.json")}

        def edit(row):
            document.edit(edits.with_cells(document.project, row, {"y": 0.5}), "edit")

        def until_kept(row):
            before = on_disk()
            edit(row)
            while on_disk() in ({}, before):
                QTest.qWait(5)

        rows = document.analysis.study.split.training_rows.tolist()
        for work in ("The first edit", "A later edit"):
            yield Figure(f"{work}, until it is kept", seconds(lambda: until_kept(rows.pop())), "the budget", 2, 1)
            run_until(lambda: not window.busy)
        tracemalloc.start()
        held = []
        for _ in range(2 + EDITS):
            edit(rows.pop())
            run_until(lambda: not window.busy)
            held.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
        each = max(0, min(held[-2:]) - min(held[1:3])) / (EDITS - 1)
        yield Figure("Memory kept for each edit", each, "one column", values[0].nbytes, unit="bytes")
