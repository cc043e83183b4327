import threading

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton

from engine.analysis.checks.resampling import learning_curve
from engine.project.edits import with_cells, with_model
from gui.pages.explain import learning
from gui.pages.explain.page import VIEWS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def gate(monkeypatch):
    """The learning curve runs, reporting progress, until the gate is set."""
    gate = threading.Event()
    gate.threads = []

    def held(analysis, progress):
        gate.threads.append(threading.current_thread())
        while not gate.wait(0.005):
            progress(0.25)
        return learning_curve(analysis.study, analysis.complexity)

    monkeypatch.setattr(learning, "scored_learning_curve", held)
    return gate


def test_a_view_is_built_when_its_tab_is_clicked_and_works_off_the_gui_thread(qtbot, bench, gate):
    page = bench.tabs
    assert (list(page.views), gate.threads) == (["matters"], [])
    gate.set()
    qtbot.mouseClick(page.tabs, LEFT, pos=page.tabs.tabRect(list(page.entries).index("learning")).center())
    bench.settle()
    assert page.plots()["Learning curve"].layers
    assert gate.threads[0] is not threading.main_thread()


def test_a_hidden_view_drops_its_result_instead_of_computing(bench, parabola, gate):
    gate.set()
    view = bench.open("learning")
    bench.tabs.open_view("residuals")
    bench.open("learning")
    bench.tabs.open_view("residuals")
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
    bench.tabs.open_view("residuals")
    bench.settle()
    gate.set()
    assert bench.open("learning").plot.layers


def test_a_cheap_view_follows_a_drag_without_waiting_for_the_pace(qtbot, bench, parabola):
    view = bench.open("residuals")
    bench.document.paced.disconnect(view.refresh)
    row = int(bench.document.analysis.study.split.training_rows[0])
    bench.document.edit(with_cells(parabola, row, {"y": 500.0}), "drag", gesture="drag")
    bench.settle()
    assert view.plot.groups[0].points.y[0] > 300


@pytest.mark.parametrize("key", VIEWS)
def test_each_view_says_why_nothing_is_fitted_and_names_its_controls(bench, parabola, key):
    if key == "penalties":
        bench.edit(with_model(parabola, family="ridge"))
    view = bench.open(key)
    view = view.effect if key == "matters" else view
    assert view.hint.text()
    own = [button for button in view.findChildren(QAbstractButton) if button.text()]
    assert all(button.accessibleName() and button.toolTip() for button in own)
    bench.edit(replace(parabola, inputs=()))
    said = view.hint.text() if key == "compare" else (getattr(view, "plot", None) or view.table).message
    assert "No input is chosen" in said


def test_an_effect_is_put_into_words_under_its_plot(bench):
    view = bench.tabs.open_view("matters").effect
    bench.settle()
    assert "the predicted y" in view.hint.text() and view.hint.isVisible()
