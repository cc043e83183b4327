import threading

import pytest
from PySide6.QtTest import QTest

from engine.analysis.search import search
from engine.project import edits
from gui.pages.fit import leaderboard
from tests.engine.analysis.test_search import bent, tangled
from tests.gui.user import LEFT


@pytest.fixture
def analyst(launch):
    return launch(edits.with_validation(edits.opened_table(bent(150).table, "bent.csv"), folds=3))


@pytest.fixture
def halted(analyst, monkeypatch, qtbot):
    """A search that has listed three entries, and gets no further until it is cancelled or released."""
    analyst.release = threading.Event()

    def slow(project, progress):
        for board in search(project, progress):
            yield board
            while len(board.entries) == 3 and not analyst.release.wait(0.005):
                progress(0.1)

    monkeypatch.setattr(leaderboard, "search", slow)
    panel = analyst.bench.leaderboard
    QTest.mouseClick(panel.find_button, LEFT)
    qtbot.waitUntil(lambda: panel.table.model().rowCount() == 3 and analyst.document.current is not None)
    return analyst


def test_one_button_gives_a_readable_answer_that_is_saved(analyst):
    panel = analyst.bench.leaderboard
    analyst.click(panel.find_button)
    assert analyst.document.project.inputs == ("a", "b", "idle") and panel.isVisible()
    assert analyst.analysis.is_search_winner and analyst.sees("the whole search is off by")
    assert analyst.sees("What drives y") and "<b>a</b> from" in analyst.bench.result.written.text.text()
    board, analyst.chosen_file = panel.board, analyst.folder / "work.foldlab"
    analyst.press("Ctrl+S")
    analyst.press("Ctrl+Z")
    assert analyst.document.project.board is None and not panel.isVisible()
    analyst.open(analyst.folder / "work.foldlab")
    analyst.click(panel.find_button)
    assert panel.isVisible() and panel.board == board


def test_a_click_opens_an_entry_in_the_ordinary_controls(analyst):
    panel = analyst.bench.leaderboard
    analyst.click(panel.find_button)
    at = [entry.name for entry in panel.board.entries].index("Lasso")
    analyst.click(panel.table.viewport(), panel.table.visualRect(panel.table.model().index(at, 0)).center())
    assert analyst.bench.model.family.value == "lasso" and analyst.analysis.entry == at
    view = analyst.go("explain").open_view("penalties")
    analyst.wait()
    assert {"a", "b"} <= {key.text for key in view.plot.keys}
    analyst.press("Ctrl+Z")
    assert not view.isVisible()


def test_cancel_keeps_the_best_so_far(halted):
    panel = halted.bench.leaderboard
    panel.task.cancel_button.click()
    halted.wait()
    assert len(panel.board.entries) == 3 and halted.analysis.is_search_winner
    assert halted.sees("stopped early") and panel.again_button.isVisible()
    assert panel.again_button.visibleRegion().boundingRect() == panel.again_button.rect()


def test_cancel_never_trades_the_model_on_show_for_a_worse_one(analyst, monkeypatch, qtbot):
    def stuck(project, progress):
        yield next(search(project, progress))
        while not threading.Event().wait(0.005):
            progress(0.1)

    monkeypatch.setattr(leaderboard, "search", stuck)
    panel = analyst.bench.leaderboard
    QTest.mouseClick(panel.find_button, LEFT)
    qtbot.waitUntil(lambda: panel.board is not None and analyst.document.current is not None)
    before = analyst.analysis
    panel.task.cancel_button.click()
    analyst.wait()
    assert [entry.name for entry in panel.board.entries] == ["Mean of y"] and before.complexity > 0
    assert analyst.analysis.fingerprint == before.fingerprint


def test_other_rows_stop_it(halted):
    halted.document.edit(edits.reshuffled(halted.document.project), "shuffle")
    halted.wait()
    assert halted.document.project.board is None and not halted.bench.leaderboard.isVisible()


def test_a_model_picked_meanwhile_stays(halted):
    halted.document.edit(edits.with_family(halted.document.project, "ridge"), "family")
    halted.release.set()
    halted.wait()
    assert halted.bench.model.family.value == "ridge" and halted.analysis.board.nested_mse is not None


def test_the_report_holds_the_leaderboard(analyst):
    analyst.click(analyst.bench.leaderboard.find_button)
    page = analyst.report("report.html").read_text(encoding="utf-8")
    assert "The search chose it." in page and "Mean of y" in page and "the whole search is off by" in page


def test_intervals_are_calibrated_until_another_kind_is_chosen(user):
    page = user.go("predict")
    assert user.sees("A calibrated interval") and page.below_zero.isVisible()
    user.choose(page.intervals, "Classical")
    assert user.sees("A classical interval") and not page.below_zero.isVisible()


def test_the_most_accurate_model_is_shown_and_the_readable_one_is_a_click_away(launch):
    user = launch(tangled())
    panel = user.bench.leaderboard
    user.click(panel.find_button)
    board = panel.board
    assert user.analysis.entry == board.chosen != board.readable and user.sees("readability costs")
    assert panel.table.verticalScrollBar().value() == 0
    user.click(panel.table.viewport(), panel.table.visualRect(panel.table.model().index(board.readable, 0)).center())
    assert user.sees("is the best readable one") and not panel.again_button.isVisible()
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert user.document.project.board is None


def test_another_loss_offers_another_search(analyst):
    panel = analyst.bench.leaderboard
    analyst.click(panel.find_button)
    line = edits.with_model(edits.with_family(analyst.document.project, "polynomial"), max_complexity=1)
    analyst.document.edit(edits.with_model(line, loss="huber"), "loss")
    analyst.wait()
    assert panel.again_button.isVisible()
