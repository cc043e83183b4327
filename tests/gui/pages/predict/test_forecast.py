"""From a file of dated rows to a forecast, as a new user would."""

import pytest
from PySide6.QtWidgets import QApplication

from engine.data.table import date_text
from engine.io.examples import list_examples
from engine.io.export.report import findings_of, write_report
from engine.project.edits import with_validation
from gui.plots.layers import Band
from gui.plots.press import QtPress
from resources import EXAMPLES
from tests.engine.series import months, sales


@pytest.fixture
def forecaster(user):
    lines = [f"{date_text(day)},{value:.1f}" for day, value in zip(months(70), sales(70), strict=True)]
    user.open(user.write("sales.csv", "\n".join(["when,sold", *lines])))
    user.click(user.bench.result.notes.shown["forecast"].buttons["Forecast 12 months"])
    user.document.edit(with_validation(user.document.project, test_fraction=0.1), "test share")
    user.wait()
    return user


def band_of(plot):
    (band,) = [layer for layer in plot.chart.layers if isinstance(layer, Band)]
    return band


def test_one_step_reveals_the_latest_rows_and_forecasts_from_the_last(forecaster):
    user, plot = forecaster, forecaster.bench.fit_plot
    looks = user.document.look_count  # sealing rows that have been fitted is one
    assert user.analysis.complexity == 2 and "95% prediction" in [key.text for key in plot.keys]
    assert user.document.look_count == looks and band_of(plot).x[0] == months(63)[-1] and "7 test rows" in plot.note
    assert user.bench.result.scores.reveal_button.text() == "Reveal and forecast"
    user.click(user.bench.result.scores.reveal_button)
    assert user.document.look_count == looks + 1 and band_of(plot).x.tolist() == months(82)[69:].tolist()
    assert plot.spans[0][1] > months(82)[-1] and plot.spans[1][1] > band_of(plot).high.max()
    user.type(user.bench.model.main.controls["forecast"], "18")
    assert user.document.look_count == looks + 1 and band_of(plot).x[-1] == months(88)[-1]
    user.document.show_complexity(0)
    user.wait()
    assert user.document.look_count == looks + 1 and band_of(plot).x[0] == months(63)[-1]


def test_the_tab_has_a_table_to_copy_and_only_for_a_forecast(forecaster):
    user = forecaster
    page = user.go("predict")
    view = page.forecast
    assert page.tabs.tabText(page.tabs.currentIndex()) == "Forecast" and not page.tabs.isTabVisible(0)
    user.click(view.reveal_button)
    user.type(view.horizon.controls["forecast"], "10")
    assert (
        view.panel.table.model().rowCount() == 10 and not view.reveal_button.isVisible() and user.sees("95% interval")
    )
    user.click(view.panel.copy_button)
    assert "2015-11-01" in QApplication.clipboard().text()
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert page.case.isVisible() and not page.tabs.isTabVisible(1)


def test_the_report_has_the_forecast_and_no_sealed_value(forecaster, tmp_path):
    write_report(tmp_path / "report.html", [findings_of(forecaster.analysis, 0)], QtPress())
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("Forecast of sold for the 12 months after March 2015", "Same as last year"))
    assert "March 2016" in page and "April 2016" not in page and "Sealed." in page


def test_the_example_opens_onto_a_forecast_from_its_last_row(user):
    user.document.load(next(each for each in list_examples(EXAMPLES) if each.key == "employment").worked())
    user.wait()
    found = user.analysis.forecast
    assert user.analysis.complexity == 2 and date_text(found.time.values[0]) == "2016-01-01"
    assert found.overall.high[-1] > found.overall.values[-1] > found.overall.past[-1]
    page = user.go("explain")
    for at in range(page.tabs.count()):
        if page.tabs.isTabVisible(at):
            page.tabs.setCurrentIndex(at)
            user.wait()
    assert user.document.problem is None
