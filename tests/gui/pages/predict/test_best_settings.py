import itertools

import numpy as np
import pytest

from gui.plots.chart import heat_map_of


@pytest.fixture
def user(launch):
    random, lines = np.random.default_rng(0), ["time,heat,stir,yield"]
    for time, heat, stir in itertools.product([10, 20, 30], [100, 150, 200], [1, 2, 3]):
        a, b = (time - 24) / 10, (heat - 140) / 50
        lines.append(
            f"{time},{heat},{stir},{80 - 3 * a * a - 3 * b * b + 2 * a * b + 0.3 * stir + random.normal(0, 0.01)}"
        )
    user = launch()
    user.open(user.write("runs.csv", "\n".join(lines)))
    user.click(user.bench.fit_bar.map_button)
    return user


def values(view):
    return [float(field.line.text()) for field in view.fields]


def test_an_experiment_is_mapped_and_maximised_with_no_setting_touched(user):
    view = user.window.pages.predict.settings
    assert view.isVisible() and heat_map_of(view.plot.layers) and user.sees("Here stir is 2")
    user.click(view.maximise)
    assert values(view) == pytest.approx([24, 140, 3], abs=0.2)
    assert user.sees("on an edge, at the highest “stir”") and "Highest" in [key.text for key in view.plot.keys]
    report = user.report("best.html").read_text(encoding="utf-8")
    assert "The predicted yield is highest where" in report and "The predicted yield over time and heat" in report
    user.press("Ctrl+Z")
    assert not view.maximise.isChecked() and values(view) == [20, 150, 2]


def test_typing_holds_an_input_and_a_value_can_be_hit(user):
    view = user.window.pages.predict.settings
    user.click(view.maximise)
    user.type(view.fields[1].line, "200")
    assert view.fields[1].held.isChecked() and values(view) == pytest.approx([28, 200, 3], abs=0.2)
    user.click(view.fields[1].held)
    user.click(view.hit)
    user.keys("78\n")
    assert user.sees("The predicted yield is 78 where") and view.hit.isChecked() and not view.maximise.isChecked()
    user.choose(view.across, "heat")
    assert (view.plot.x_axis.title, view.plot.y_axis.title) == ("heat", "time")


def test_the_baseline_is_chosen_beside_the_effect_and_on_the_data_page(launch):
    user = launch()
    rows = [f"{dose},{at + row % 3 / 10}" for row in range(6) for at, dose in enumerate(["low", "medium", "high"])]
    user.open(user.write("doses.csv", "\n".join(["dose,y", *rows])))
    user.choose(user.bench.data.goal_choice, "Find an effect")
    user.choose(user.bench.data.reference_choice, "high")
    assert user.analysis.project.table.column("dose").levels == ("high", "low", "medium")
    panel = user.go("data").column
    user.choose(panel.choice, "dose (text)")
    user.choose(panel.reference, "medium")
    assert user.analysis.project.table.column("dose").levels == ("medium", "low", "high")
