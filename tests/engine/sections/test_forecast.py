import numpy as np
import openpyxl
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.io.export.grids import write_grid
from engine.io.render.text import as_text
from engine.sections.findings import Findings
from engine.sections.forecast.tables import forecast_grid
from engine.sections.registry import sections_of
from tests.engine.series import chain, forecasting, sales


def text_of(project):
    return " ".join(as_text(sections_of(Findings(analyse(project)))).split())


@pytest.mark.parametrize(
    ("project", "said", "unsaid"),
    [
        (lambda: forecasting(sales(60)), ["weighted mean of", "Theta (", "a season of 12 months"], "Teunter"),
        (lambda: forecasting(sales(8)), ["kept simple for want of history"], "autoregression"),
        (lambda: forecasting(1.0 * np.random.default_rng(0).poisson(0.3, 60)), ["Teunter, Syntetos"], "Theta"),
        (lambda: replace(forecasting(sales(60)), complexity=1), ["The forecast is the same as last year."], "Theta"),
        (chain, ["the total is their sum", "they add up to the total"], "p-value"),
    ],
)
def test_the_report_names_the_method_that_was_used_and_speaks_of_no_test_rows(project, said, unsaid):
    text = text_of(project())
    assert [words for words in said if words not in text] == []
    assert [words for words in (unsaid, "test row", "look", "Look", "simplest") if words in text] == []


def test_one_table_holds_the_total_and_every_group():
    analysis = analyse(chain(horizon=2))
    store, _, value, low, high = (field.column for field in forecast_grid(analysis, analysis.forecast).fields)
    assert list(map(store.text, store.values)) == ["Total", "Total", "s0", "s0", "s1", "s1", "s2", "s2"]
    np.testing.assert_allclose(value.values[:2], value.values[2:].reshape(3, 2).sum(0))
    assert (low.values < value.values).all() and (value.values < high.values).all()


def test_the_saved_table_shows_the_decimals_of_the_screen_and_keeps_every_digit(tmp_path):
    analysis = analyse(forecasting(sales(48)))
    write_grid(tmp_path / "forecast.xlsx", forecast_grid(analysis, analysis.forecast))
    cell = openpyxl.load_workbook(tmp_path / "forecast.xlsx").active["B2"]
    assert (cell.value, cell.number_format) == (pytest.approx(analysis.forecast.overall.values[0]), "#,##0.0")
