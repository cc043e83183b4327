"""The jobs of a business, from opening the file."""

import numpy as np
from PySide6.QtWidgets import QApplication
from python_calamine import load_workbook

from engine.data.table import date_text
from tests.engine.series import months, sales


def forecast(user, header, *columns):
    lines = [",".join(map(str, cells)) for cells in zip(*columns, strict=True)]
    user.open(user.write("sales.csv", "\n".join([header, *lines])))
    user.choose(user.bench.data.goal_choice, "Forecast")
    return user.bench.forecast


def test_each_store_and_the_total_as_small_plots_and_one_table_for_excel(user, tmp_path):
    stores, y = np.repeat(["north", "=south", "west"], 48), np.outer([2, 1, 5], sales(48)).ravel()
    panel = forecast(user, "month,store,sales", list(map(date_text, months(48))) * 3, stores, y)
    assert [plot.note for plot in panel.groups.plots if plot.isVisible()] == ["west", "north", "=south"]
    assert user.sees("Error of one group") and user.bench.fit_bar.hint.text() == ""
    user.chosen_file = tmp_path / "out.xlsx"
    user.click(panel.save_button)
    with load_workbook(user.chosen_file) as book:
        header, *rows = book.get_sheet_by_name("Forecast", load_merged_cells=False).to_python()
    assert header == ["store", "month", "Forecast", "95% low", "95% high"] and str(rows[0][1]) == "2014-01-01"
    assert [row[0] for row in rows[::12]] == ["Total", "=south", "north", "west"]
    total, *each = np.reshape([row[2] for row in rows], (4, 12))
    np.testing.assert_allclose(total, sum(each))
    user.click(panel.copy_button)
    assert len(QApplication.clipboard().text().splitlines()) == 1 + 4 * 12


def test_receipts_become_monthly_totals_with_one_choice(user):
    panel = forecast(user, "day,amount", map(date_text, months(1)[0] + np.arange(730).repeat(2)), 5 + sales(1460) % 1)
    user.choose(panel.step, "Month")
    assert abs(user.analysis.forecast.overall.values[0] - 31 * 11) < 15 and panel.combine.currentText() == "Add up"
    user.choose(panel.combine, "Average")
    assert abs(user.analysis.forecast.overall.values[0] - 5.5) < 0.2


def test_a_typed_plan_moves_the_forecast_and_can_be_undone(user):
    offers = 1 * (np.random.default_rng(0).random(63) < 0.3) * (np.arange(63) < 60)
    y = [*(sales(60) + 40 * offers[:60]), "", "", ""]
    panel = forecast(user, "month,offer,sales", map(date_text, months(63)), offers, y)
    before, model = user.analysis.forecast.overall.values, panel.table.model()
    assert (
        user.sees("“offer” adds") and not model.flags(model.index(0, 2)) & model.flags(model.index(0, 1)).ItemIsEditable
    )
    model.setData(model.index(1, 1), "1")
    user.wait()
    np.testing.assert_allclose(user.analysis.forecast.overall.values - before, [0, 40, 0], rtol=0.2)
    model.setData(model.index(0, 1), "soon")
    assert "is not a number" in panel.status.text()
    user.press("Ctrl+Z")
    assert np.array_equal(user.analysis.forecast.overall.values, before)
