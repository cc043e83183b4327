import threading

import pytest
from PySide6.QtTest import QTest

from engine.io.read.reading import read_table
from engine.project import edits
from engine.project.discovery import discovery_of
from engine.project.formula_edits import watched_discoveries
from gui.pages.fit import formulas
from resources import EXAMPLES
from tests.gui.user import LEFT


@pytest.fixture
def astronomer(launch):
    table = read_table(EXAMPLES / "planets.csv").table
    return launch(edits.with_validation(edits.opened_table(table, "planets.csv"), folds=2))


def test_one_button_finds_keplers_law_and_another_measures_it(astronomer):
    search, document = astronomer.bench.formulas, astronomer.document
    astronomer.click(search.find_button)
    assert astronomer.sees("year = 365.2") and astronomer.sees("a row that it has not seen")
    assert "distance<sup>3/\u20602</sup>" in astronomer.bench.result.written.text.text()
    record = discovery_of(document.project)
    document.step_complexity(-1)
    astronomer.wait()
    assert astronomer.sees("simpler than the chosen formula") and discovery_of(document.project) is record
    astronomer.press("Ctrl+Z")
    astronomer.click(search.curve_button)
    (row,) = astronomer.analysis.model.terms
    assert row.low < 365.25 < row.high and not search.isVisible()
    astronomer.press("Ctrl+Z")
    assert discovery_of(document.project) is record
    astronomer.press("Ctrl+Z")
    assert discovery_of(document.project) is None and not document.history.past


def test_cancel_keeps_the_best_so_far_and_the_search_can_be_finished(astronomer, monkeypatch, qtbot):
    release, search, document = threading.Event(), astronomer.bench.formulas, astronomer.document

    def slow(project, progress):
        for record in watched_discoveries(project, progress):
            yield record
            while record.outcome.chosen and not release.wait(0.005):
                progress(0.1)

    monkeypatch.setattr(formulas, "watched_discoveries", slow)
    QTest.mouseClick(search.find_button, LEFT)
    qtbot.waitUntil(lambda: (record := discovery_of(document.project)) is not None and record.outcome.chosen > 0)
    qtbot.waitUntil(search.task.cancel_button.isVisible)
    astronomer.click(search.task.cancel_button)
    assert astronomer.sees("distance³⁄²") and astronomer.sees("The search was stopped")
    release.set()
    astronomer.click(search.again_button)
    assert discovery_of(document.project).stage == "done" and search.longer_button.isVisible()


def test_a_changed_cell_or_a_longer_look_searches_again(astronomer):
    search, document = astronomer.bench.formulas, astronomer.document
    astronomer.click(search.find_button)
    document.edit(edits.with_cells(document.project, 3, {"year": 6870}), "cell")
    astronomer.wait()
    assert astronomer.sees("Row 4 lies far from the rest")
    steps = len(document.history.past)
    astronomer.click(search.longer_button)
    assert document.project.recipe.family.effort == "long" and discovery_of(document.project).stage == "done"
    assert len(document.history.past) == steps + 1
