"""An analyst's jobs in the window: an adjusted effect, a yes or no, and a rate."""

import docx
import numpy as np
import pytest
from PySide6.QtCore import QPoint

from engine.io.examples import list_examples
from resources import EXAMPLES


def imports():
    return next(each for each in list_examples(EXAMPLES) if each.key == "imports").worked()


def test_an_effect_is_drawn_before_and_after_adjusting_and_its_table_goes_to_word(launch, tmp_path):
    user = launch(imports())
    panel = user.bench.effect
    assert user.sees("origin is associated with mpg") and panel.isVisible()
    assert "Japan, raw" in panel.plot.y_axis.names
    user.click(user.bench.data.randomised)
    assert user.sees("origin changes mpg")
    user.click(panel.table_button)
    view = user.window.pages.explain.views["models"]
    user.chosen_file = tmp_path / "table.docx"
    user.click(view.word_button)
    (table,) = docx.Document(str(user.chosen_file)).tables
    cells = {row.cells[0].text: [cell.text for cell in row.cells[1:]] for row in table.rows}
    assert cells["n"] == ["392"] * 3 and cells["weight"][0] == "" and cells["origin: Japan"][0] == "10.42***"


def test_an_interaction_is_ticked_and_pictured(launch):
    user = launch(imports())
    user.bench.data.products.pairs.aboutToShow.emit()
    user.pick(user.bench.data.products.pairs, "origin × weight")
    assert user.analysis.model.term_count == 7
    view = user.go("explain").open_view("interactions")
    user.wait()
    assert [key.text for key in view.plots[0].keys] == [f"origin = {name}" for name in ("America", "Europe", "Japan")]


def test_one_class_is_chosen_against_the_rest_and_the_threshold_moves_the_calls(user):
    data = user.bench.data
    user.choose(data.y_choice, "origin (text)")
    assert user.sees("one class against the rest")
    user.choose(data.outcome.detail, "Japan")
    assert user.sees("for always guessing “not Japan”") and user.sees("Odds ratios") == (user.analysis.complexity == 1)
    view = user.go("explain").open_view("calls")
    user.wait()
    view.slider.setValue(20)
    user.wait()
    called = sum(int(view.sheets[0].model().index(row, 1).data()) for row in range(2))
    assert called == np.count_nonzero(user.analysis.held_out_predictions >= 0.2)
    user.go("predict")
    assert user.sees("Chance that origin is Japan ≈")


def test_a_dragged_yes_becomes_a_no_and_never_a_third_value(user):
    rows = "".join(f"{x},{'Yes' if x > 9 or x == 4 else 'No'}\n" for x in range(20))
    user.open(user.write("ill.csv", f"x,y\n{rows}"))
    user.document.set_editing(True)
    plot = user.bench.fit_plot
    user.drag(plot.viewport(), user.point(15), QPoint(user.point(15).x(), user.point(0).y() - 20))
    column = user.document.project.table.column("y")
    assert column.text(column.values[15]) == "No" and user.analysis.response.values.sum() == 10


def test_the_offer_of_a_rate_is_taken_with_one_click(user):
    random = np.random.default_rng(0)
    x, holders = np.arange(60) % 4, random.integers(20, 900, 60)
    rows = "".join(
        f"{a},{b},{c}\n" for a, b, c in zip(x, holders, random.poisson(holders * 0.02 * 1.3**x), strict=True)
    )
    user.open(user.write("claims.csv", f"x,holders,y\n{rows}"))
    user.click(user.bench.result.notes.shown["count-offer"].buttons["Fit the rate per holders"])
    assert user.bench.data.outcome.detail.value == "holders"
    assert user.bench.fit_plot.spans[1][1] < 0.5  # framed for the rates, not the counts
    user.choose(user.bench.data.goal_choice, "Find an effect")
    assert user.sees("rate ratio") and user.analysis.effects[0].ratio.value == pytest.approx(1.3, rel=0.05)
    table = user.go("explain").open_view("compare").table
    assert table.headerItem().text(3) == "Validation deviance"
    assert float(table.topLevelItem(0).text(3)) == pytest.approx(user.analysis.model.cv_mse, rel=1e-3)
