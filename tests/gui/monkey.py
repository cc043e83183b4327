"""Random but seeded use of the real window."""

import contextlib
import random
import time
from collections import Counter, defaultdict

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QTabBar,
)
from shiboken6 import isValid

from engine.analysis.analyst import analyse
from engine.base.problems import InputError
from engine.io.examples import list_examples
from engine.models.registry import families
from engine.project.edits import with_family
from engine.project.goals import QUESTIONS, question_of
from engine.sections.answer import verdict_of
from gui.pages.fit.leaderboard import Leaderboard
from gui.plots.plot import Plot
from gui.plots.split_strip import SplitStrip
from gui.shell.pages import PAGES
from resources import EXAMPLES
from tests.gui.user import LEFT, NO_KEYS

FILES = {
    "years.csv": "year,sales,shop\n" + "".join(f"{1990 + i},{i * i % 17 + i},{'abc'[i % 3]}\n" for i in range(35)),
    "messy.csv": "Report\n\nday;<b>y</b>;R&D\n"
    + "".join(f"0{i % 9 + 1}/03/20{10 + i};{i},5;{i % 4}\n" for i in range(14)),
    "twins.csv": "x,y\n" + "".join(f"{i % 20},{i % 20 * 3 % 7}\n" for i in range(40)) + "3,NA\n",
    "blocks.csv": "Run 7\n\nx,y\n1,2\n2,5\n3,4\n4,9\nMean,5\n\nx,y\n" + "".join(f"{i},{i % 5}\n" for i in range(12)),
    "trial.csv": "arm,age,visits,tested,ill\n"
    + "".join(
        f"{'ABC'[i % 3]},{20 + i * 7 % 45},{i * i % 6},{6 + i % 9},{'Yes' if i * i % 7 < 2 else 'No'}\n"
        for i in range(60)
    ),
    "runs.csv": "time,heat,y\n"
    + "".join(f"{a},{b},{50 - (a - 2.2) ** 2 - (b - 1.7) ** 2 + a * b % 3 / 9}\n" for a in range(5) for b in range(4)),
    "bars.csv": "I,V,dV\n" + "".join(f"{i},{4.7 * i + i * i % 3 / 9},{0.1 + i / 50}\n" for i in range(1, 9)),
    "stores.csv": "month,store,offer,sales\n"
    + "".join(
        f"{2020 + i // 24}-{i // 2 % 12 + 1:02}-01,{'NS'[i % 2]},{i % 5 // 4},{90 + i + i * i % 11}\n"
        for i in range(72)
    ),
    "flat.csv": "x,y,z\n1,5,1\n1,5,2\n1,5,4\n",
    "tiny.csv": "x,y\n1,2\n2,5\n",
    "empty.csv": "",
    "broken.foldlab": "PK",
}
TEXTS = ["", "0", "3", "-2.5", "1e40", "1e300", "abc", "2001-02-03", "log(x)", "x, x^2, sin(x)", "9^9^9", "(x", "<i>"]
NUMBERS = [0, 1, 2, 3, 5, 12, 25, 40, 90, 200]
KEYS = [
    "PgDown",
    "PgDown",
    "PgDown",
    "PgUp",
    "Left",
    "Right",
    "Up",
    "Down",
    "Space",
    "Esc",
    "Tab",
    "Del",
    "N",
    "Home",
    "End",
    "F5",
    "?",
    "Ctrl+Z",
    "Ctrl+Z",
    "Ctrl+Y",
    "Ctrl+A",
]
BRIEF_SECONDS, PATIENT_SECONDS = 0.3, 8
BUTTONS = QMessageBox.StandardButton


class Monkey:
    def __init__(self, user, seed):
        self.user, self.window, self.random = user, user.window, random.Random(seed)
        self.inputs = [user.write(name, text) for name, text in FILES.items()]
        self.checks, self.visited, self.test_errors = 0, Counter(), defaultdict(set)
        user.document.analysed.connect(self.note_what_is_shown)

    def run(self, actions):
        moves = [self.click, self.choose, self.spin, self.type, self.drag, self.key, self.command, self.open]
        moves += [self.turn, self.example, self.family, self.search, self.reveal, self.goal, self.tab]
        for _ in range(actions):
            self.user.answer = self.random.choice([BUTTONS.Discard] * 4 + [BUTTONS.Cancel, BUTTONS.Save])
            self.user.chosen_file = self.user.folder / self.random.choice(["work.foldlab", "out", "years.csv.new"])
            self.random.choices(moves, [6, 4, 3, 2, 6, 6, 6, 0.5, 2, 0.5, 0.7, 0.1, 0.7, 1, 2])[0]()
            QApplication.processEvents()
            self.tidy()
            if self.random.random() < 0.25 and self.wait():  # otherwise the next action comes mid-computation
                self.check()

    def wait(self):
        """Whether the window came to rest. Like a person, it mostly goes on while a search runs, and cancels a fit
        that would take minutes, such as leave-one-out of a huge ridge model."""
        is_patient = self.random.random() < 0.1
        deadline = time.monotonic() + (PATIENT_SECONDS if is_patient else BRIEF_SECONDS)
        while self.window.busy:
            if time.monotonic() > deadline:
                if is_patient:
                    self.user.document.cancel()
                return False
            time.sleep(0.003)
            QApplication.processEvents()
        self.user.wait()
        return True

    def any_of(self, *kinds):
        """Within the dialog, if one blocks the window."""
        top = QApplication.activeModalWidget() or self.window
        widgets = [w for kind in kinds for w in top.findChildren(kind) if w.isVisible() and w.isEnabled()]
        return self.random.choice(widgets) if widgets else None

    def place(self, widget):
        return QPoint(self.random.randrange(max(widget.width(), 1)), self.random.randrange(max(widget.height(), 1)))

    def click(self):
        button = self.any_of(QAbstractButton)
        if button and not (hasattr(button, "menu") and button.menu()):  # that would block until a choice is made
            button.click()

    def choose(self):
        if (choice := self.any_of(QComboBox)) and choice.count():
            choice.setCurrentIndex(self.random.randrange(choice.count()))

    def spin(self):
        if control := self.any_of(QDoubleSpinBox, QSlider):
            control.setValue(self.random.choice(NUMBERS))

    def type(self):
        if (line := self.any_of(QLineEdit)) and not isinstance(line.parent(), QDoubleSpinBox):
            line.selectAll()
            QTest.keyClicks(line, self.random.choice(TEXTS))
            QTest.keyClick(line, Qt.Key.Key_Return)

    def drag(self):
        if not (widget := self.any_of(Plot, SplitStrip, QAbstractItemView)):
            return
        target = widget.viewport() if hasattr(widget, "viewport") else widget
        start = self.place(target)
        if (groups := [group for group in getattr(widget, "groups", []) if len(group.rows)]) and start.x() % 3:
            points = self.random.choice(groups).points
            index = self.random.randrange(len(points.x))
            if np.isfinite(points.x[index] + points.y[index]):
                start = widget.position_of(points.x[index], points.y[index]).toPoint()
        modifier = self.random.choice([NO_KEYS] * 4 + [Qt.KeyboardModifier.ShiftModifier])
        target.setFocus()
        QTest.mouseMove(target, start)
        if not isValid(target):  # a job that ended has replaced the view
            return
        self.random.choice([QTest.mousePress] * 3 + [QTest.mouseDClick])(target, LEFT, modifier, start)
        end = start
        for _ in range(self.random.randrange(4)):
            QTest.mouseMove(target, end := self.place(target))
            QApplication.processEvents()
            if not isValid(target):  # likewise, so release the button elsewhere
                target = self.window.centralWidget()
        QTest.mouseRelease(target, LEFT, modifier, end)

    def key(self):
        target = QApplication.focusWidget() or self.window
        if not isinstance(target, QAbstractButton | QComboBox):  # Space would open a menu and block
            QTest.keySequence(target, QKeySequence(self.random.choice(KEYS)))

    def command(self):
        if QApplication.activeModalWidget():
            return
        entries = self.window.menuBar().actions()
        while entries := [entry for entry in entries if entry.isEnabled() and entry.text() not in ("", "&Quit")]:
            entry = self.random.choices(entries, [0.2 if e.text() in ("&Lessons", "&Help") else 1 for e in entries])[0]
            if not QMenu.menuInAction(entry):
                entry.trigger()
                return
            QMenu.menuInAction(entry).aboutToShow.emit()
            entries = QMenu.menuInAction(entry).actions()
        self.window.classroom.leave()

    def open(self):
        if not QApplication.activeModalWidget():
            self.window.opener.open(self.random.choice([*self.inputs, self.user.folder / "work.foldlab"]))

    def at_work(self):
        return self.window.rail.isVisible() and not QApplication.activeModalWidget()

    def turn(self):
        if self.at_work():
            self.window.rail.buttons[self.random.choice(list(PAGES))].click()

    def example(self):
        if self.at_work():
            self.window.opener.open_example(self.random.choice(list_examples(EXAMPLES)).worked)

    def family(self):
        if self.at_work():
            with contextlib.suppress(InputError):
                project = with_family(self.user.document.project, self.random.choice(list(families())))
                self.user.document.edit(project, "change of model")

    def goal(self):
        if self.at_work():
            self.user.bench.data.goal_choice.setCurrentIndex(self.random.randrange(len(QUESTIONS)))

    def tab(self):
        if tabs := self.any_of(QTabBar):
            offered = [at for at in range(tabs.count()) if tabs.isTabVisible(at)]
            tabs.setCurrentIndex(self.random.choice(offered or [0]))

    def search(self):
        if self.at_work():
            self.window.pages.turn_to("fit")
            self.window.findChild(Leaderboard).start()

    def reveal(self):
        if self.at_work():
            QTest.keySequence(self.window, QKeySequence("Ctrl+T"))

    def note_what_is_shown(self):
        """Its own tally of the test errors that reached the screen, however briefly."""
        if not (shown := self.user.document.analysis):
            return
        self.visited[shown.project.recipe.family.tag()] += 1
        self.visited[f"to {question_of(shown.project)}"] += 1
        self.visited[shown.model.loss.outcome] += 1
        if shown.assessment and shown.assessment.mse > shown.study.sweep.rounding:
            self.test_errors[shown.project.source.identity].add(f"{shown.assessment.mse:.5e}")

    def tidy(self):
        lesson = not self.window.rail.isVisible()
        self.visited["a lesson" if lesson else self.window.pages.current] += 1
        while popup := QApplication.activePopupWidget():
            popup.hide()
        if self.random.random() < 0.15:
            for dialog in self.window.findChildren(QDialog):
                if dialog.isVisible() and not isinstance(dialog, QMenu):
                    self.random.choice([dialog.accept, dialog.reject])()
        if self.random.random() < 0.03:
            self.window.classroom.leave()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def check(self):
        """What is shown equals a fresh analysis of the project."""
        document, bench, fresh = self.user.document, self.user.bench, None
        self.checks += 1
        assert document.look_count >= len(self.test_errors[document.project.source.identity])
        if str(document.problem).startswith("The fit was cancelled"):
            return
        with contextlib.suppress(InputError):
            fresh = analyse(document.project)
        if document.problem:
            assert fresh is None or str(document.problem).startswith("With the test rows'"), document.problem
            return
        shown = document.analysis
        assert fresh and shown.asked == document.project
        np.testing.assert_array_equal(shown.study.sweep.cv_mse, fresh.study.sweep.cv_mse)
        assert bench.result.headline.text() == verdict_of(fresh).headline
        assert bench.model.slider.value() == fresh.complexity or fresh.notices[0].code == "cannot-fit"
        split, plotted = fresh.study.split, [group for group in bench.fit_plot.groups if group.title != "Excluded"]
        drawn, allowed = {row for group in plotted for row in group.rows}, {*split.training_rows}
        allowed |= set(split.test_rows if shown.assessment else ())
        assert drawn <= allowed if shown.forecast else drawn == allowed  # a forecast draws steps, not rows
        rows = self.window.pages.data.table.rows
        hidden = {row for at, row in enumerate(rows.order) if rows.data(rows.index(at, 2)) == "sealed"}
        assert hidden == set(() if shown.assessment else split.sealed_rows) & set(rows.order)
        if self.window.pages.data.search.text():
            return
        assert len(rows.order) == document.project.table.row_count - len(document.project.deleted)
        assert sorted(rows.order) == sorted(
            set(range(document.project.table.row_count)) - set(document.project.deleted)
        )
