import numpy as np
import pytest
import statsmodels.api as sm
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from engine.data.table import Column, Table
from engine.project.edits import with_model
from gui.widgets.theme import Theme


def numbers(texts):
    return [float(text.replace("−", "-").replace(",", "")) for text in texts]


def reference(bench, rows=None):
    rows = bench.document.analysis.study.split.training_rows if rows is None else rows
    x, y = (bench.document.project.table.column(name).values[rows] for name in "xy")
    return sm.OLS(y, np.vander(x, 3, increasing=True)).fit()


def pick(bench, table, row, column=0):
    place = table.visualRect(table.model().index(row, column)).center()
    bench.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)


def test_coefficients_and_measures_agree_with_statsmodels(bench, parabola):
    bench.edit(replace(parabola, complexity=2, errors="classical"))
    view, expected = bench.open("terms"), reference(bench)
    terms, *shown, p_values = bench.cells(view.sheets[0]).values()
    assert terms == ["Intercept", "x", "x^2"]
    wanted = [expected.params, expected.bse, *expected.conf_int().T]
    np.testing.assert_allclose([numbers(column) for column in shown], wanted, rtol=5e-3)
    assert p_values == ["< 0.0001"] * 3 and expected.pvalues.max() < 0.0001
    assert "make one curve" in view.hint.text()
    measures = bench.cells(view.sheets[1])
    found = [numbers(measures[name])[0] for name in ("R²", "Log-likelihood", "AIC", "BIC")]
    assert found == pytest.approx([expected.rsquared, expected.llf, expected.aic, expected.bic], rel=1e-4)


def test_coefficients_use_the_test_rows_only_while_refitted(bench, parabola):
    bench.edit(replace(parabola, complexity=2))
    view = bench.open("terms")
    sealed = bench.cells(view.sheets[0])
    bench.document.reveal()
    bench.document.set_refit(True)
    bench.settle()
    assert numbers(bench.cells(view.sheets[0])["Estimate"]) == pytest.approx(reference(bench, slice(None)).params, 1e-3)
    assert "From all 60 rows" in view.hint.text()
    bench.document.seal()
    bench.settle()
    assert bench.cells(view.sheets[0]) == sealed


def test_a_copy_has_every_digit_and_no_formula(qtbot, bench, parabola):
    table = Table((Column("=1+1", "number", parabola.table.column("x").values), *parabola.table.columns))
    bench.edit(replace(parabola, table=table, inputs=("=1+1",), complexity=2))
    view = bench.open("terms")
    bench.click(view.copy_button)
    lines = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert [line[0] for line in lines[:6]] == ["Term", "Intercept", "'=1+1", "'=1+1^2", "", "Rows"]
    pick(bench, view.sheets[0], 1, 1)
    qtbot.keyClick(view.sheets[0], Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    bench.settle()
    assert float(QGuiApplication.clipboard().text()) == pytest.approx(reference(bench).params[1], rel=1e-11)


def test_ridge_says_why_it_has_no_standard_errors(bench, parabola):
    bench.edit(with_model(parabola, family="ridge"))
    view = bench.open("terms")
    assert "SE" not in bench.cells(view.sheets[0])
    assert "A penalty" in view.hint.text()


@pytest.mark.parametrize("metric", ["mse", "rmse", "sse"])
def test_a_pin_scores_as_it_did_on_the_error_plot(bench, parabola, metric):
    bench.edit(replace(parabola, complexity=2, metric=metric))
    view, expected = bench.open("compare"), bench.document.analysis.curves.validation[2]
    bench.click(view.pin_button)
    assert not view.pin_button.isEnabled()
    bench.edit(replace(bench.document.project, inputs=("z",), complexity=1))
    cells = bench.cells(view.table)
    assert cells["Model"] == ["Shown: Degree 1 in z", "Degree 2 in x"]
    assert numbers(cells[f"Validation {metric.upper()}"])[1] == pytest.approx(expected, rel=1e-3)
    pinned = view.table.topLevelItem(1)
    assert pinned.font(3).bold()
    assert pinned.data(0, Qt.ItemDataRole.DecorationRole) == Theme().colour("pin0")


def test_a_pin_can_be_shown_again_and_unpinned_even_while_nothing_fits(qtbot, bench, parabola):
    bench.edit(replace(parabola, complexity=2))
    view = bench.open("compare")
    bench.click(view.pin_button)
    bench.edit(replace(with_model(bench.document.project, family="spline"), inputs=("z",)))
    assert not view.show_button.isEnabled()
    pick(bench, view.table, 1)
    bench.click(view.show_button)
    assert replace(bench.document.project, pins=()) == replace(
        with_model(parabola, fill_gaps=False), complexity=2, auto_family=False
    )
    bench.edit(replace(bench.document.project, inputs=()))
    qtbot.keyClick(view.table, Qt.Key.Key_Delete)
    assert (bench.document.project.pins, view.table.topLevelItemCount()) == ((), 1)


def test_rows_grow_with_the_font(qtbot, bench):
    view = bench.open("terms")
    bench.tabs.setFont(Theme(scale=2).font())
    qtbot.waitUntil(lambda: view.sheets[0].rowHeight(0) > 26 and view.sheets[1].height() > 2 * 26)
