"""FOLDLAB_MONKEY="actions seed" makes a longer run. With `-s`, on Linux, it also prints its memory."""

import gc
import os
import sys
from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QColorDialog, QInputDialog

from engine.models.registry import families
from engine.project.goals import QUESTIONS
from gui.shell.pages import PAGES
from tests.gui.monkey import TEXTS, Monkey

ACTIONS, SEED = map(int, os.environ.get("FOLDLAB_MONKEY", "200 0").split())
ROUND, GOALS = 100, [f"to {question}" for question in QUESTIONS]


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def test_random_use_raises_nothing_and_shows_a_fresh_analysis(user, monkeypatch):
    monkey = Monkey(user, SEED)
    # These two dialogs block until they are answered.
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (monkey.random.choice(TEXTS), True))
    monkeypatch.setattr(QColorDialog, "getColor", lambda *_: QColor(monkey.random.choice(["#c04000", "cancelled"])))
    for done in range(ROUND, ACTIONS + 1, ROUND):
        monkey.run(ROUND)
        gc.collect()
        if done % 1000 == 0:  # however impatient the monkey is, everything that it began must end
            user.document.cancel()
            user.wait()
        if done % 1000 == 0 and sys.platform == "linux":
            held = f"{len(gc.get_objects()):,} objects, {len(QApplication.allWidgets()):,} widgets"
            print(f"{done:,} actions, {monkey.checks:,} checks: {resident_megabytes():.0f} MB, {held}", flush=True)
    print(dict(monkey.visited), f"{sum(map(len, monkey.test_errors.values()))} test errors seen")
    assert monkey.checks > ACTIONS / 20 and len(monkey.visited.keys() & PAGES.keys()) > 3
    assert ACTIONS < 5000 or monkey.visited.keys() >= {*PAGES, *families(), *GOALS, "yes-no", "count", "a lesson"}
    user.window.document.undo()  # so that the window closes mid-computation
