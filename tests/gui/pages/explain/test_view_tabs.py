import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QTabBar

from engine.analysis.resampling import learning_curve
from engine.project.edits import with_cells
from gui.pages.explain import learning
from gui.pages.explain.tabs import VIEWS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def gate(monkeypatch):
    """The learning curve runs, reporting progress, until the gate is set."""
    gate = threading.Event()
    gate.threads = []

    def held(study, complexity, progress):
        gate.threads.append(threading.current_thread())
        while not gate.wait(0.005):
            progress(0.25)
        return learning_curve(study, complexity)

    monkeypatch.setattr(learning, "learning_curve", held)
    return gate


def test_the_menu_opens_a_view_and_its_cross_closes_it(qtbot, bench):
    tabs, bar = bench.tabs, bench.tabs.tabBar()
    assert (tabs.count(), tabs.views) == (1, {})
    assert not any(bar.tabButton(0, side) for side in QTabBar.ButtonPosition)
    tabs.menu.popup(tabs.pos())
    action = next(action for action in tabs.menu.actions() if action.text() == "Normal Q-Q")
    qtbot.mouseClick(tabs.menu, LEFT, pos=tabs.menu.actionGeometry(action).center())
    assert (tabs.tabText(tabs.currentIndex()), list(tabs.plots())) == ("Q-Q", ["Error", "Normal Q-Q"])
    bench.click(next(filter(None, (bar.tabButton(1, side) for side in QTabBar.ButtonPosition))))
    assert (tabs.open_keys, tabs.currentWidget()) == ([], tabs.error_plot)


def test_the_metric_is_an_undoable_edit(qtbot, bench):
    qtbot.keyClick(bench.tabs.metric_choice, Qt.Key.Key_Down)
    assert bench.document.project.metric == "sse"
    bench.document.undo()
    assert bench.tabs.metric_choice.currentText() == "RMSE"


def test_restored_views_wait_until_they_are_shown(bench, gate):
    bench.tabs.restore(["learning", "from the future", "qq"])
    assert (bench.tabs.open_keys, bench.tabs.busy, gate.threads) == (["learning", "qq"], False, [])
    gate.set()
    plot = bench.tabs.plots()["Learning curve"]
    bench.tabs.bring_up(plot)
    bench.settle()
    assert plot.layers
    assert gate.threads[0] is not threading.main_thread()


def test_a_hidden_view_drops_its_result_instead_of_computing(bench, parabola, gate):
    gate.set()
    view = bench.open("learning")
    bench.tabs.setCurrentIndex(0)
    bench.open("learning")
    bench.tabs.setCurrentIndex(0)
    bench.edit(replace(parabola, complexity=1))
    assert (len(gate.threads), view.plot.layers) == (1, ())


def test_slow_work_hides_the_old_result_and_can_be_cancelled_and_restarted(qtbot, bench, parabola, gate):
    gate.set()
    view = bench.open("learning")
    gate.clear()
    bench.document.edit(replace(parabola, complexity=1), "test")
    qtbot.waitUntil(view.task.cancel_button.isVisible)
    assert (view.plot.layers, view.plot.message, view.task.bar.value()) == ((), "Working…", 250)
    bench.click(view.task.cancel_button)
    assert (view.plot.message, view.task.isVisible()) == ("Cancelled.", False)
    gate.set()
    bench.click(view.again_button)
    assert view.plot.layers
    assert not view.again_button.isVisible()


def test_leaving_a_tab_stops_its_work(qtbot, bench, gate):
    bench.tabs.open_view("learning")
    qtbot.waitUntil(lambda: bool(gate.threads))
    bench.tabs.setCurrentIndex(0)
    bench.settle()
    gate.set()
    assert bench.open("learning").plot.layers


def test_a_cheap_view_follows_a_drag_without_waiting_for_the_pace(qtbot, bench, parabola):
    view = bench.open("residuals")
    bench.document.paced.disconnect(view.refresh)
    row = int(bench.document.analysis.study.split.training_rows[0])
    bench.document.edit(with_cells(parabola, row, {"y": 500.0}), "drag", gesture="drag")
    bench.settle()
    assert view.plot.scatter.groups[0].points.y[0] > 300


@pytest.mark.parametrize("key", VIEWS)
def test_each_view_says_why_nothing_is_fitted_and_names_its_controls(bench, parabola, key):
    view = bench.open(key)
    assert view.hint.text()
    own = [button for button in view.findChildren(QAbstractButton) if button.text()]
    assert all(button.accessibleName() and button.toolTip() for button in own)
    bench.edit(replace(parabola, inputs=()))
    said = view.hint.text() if key == "compare" else (getattr(view, "plot", None) or view.table).message
    assert "No input is chosen" in said


def test_the_error_tab_stays_in_sight_with_every_view_open(user):
    views = user.window.workbench.views
    for key in VIEWS:
        views.open_view(key)
        user.wait()
        bar = views.tabBar()
        assert bar.tabRect(0).left() >= 0
        assert bar.tabRect(bar.count() - 1).right() <= bar.width()
