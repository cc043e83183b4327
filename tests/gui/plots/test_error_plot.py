import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.data.synthetic import TRUTHS, Synthetic
from engine.project.edits import with_model
from engine.project.project import synthetic_project
from gui.plots.points import Points
from gui.plots.ticks import date_ticks, log_ticks, number_ticks


def shapes(plot):
    return {layer.marker.shape for layer in plot.layers if isinstance(layer, Points)}


def test_clicking_a_degree_shows_it(student):
    plot = student.bench.error_plot
    student.click(plot.viewport(), plot.position_of(9, plot.frame.top - 0.05).toPoint())
    assert student.shows("Degree 9") and student.bench.model.slider.value() == 9


def test_huge_errors_become_arrows_and_leave_the_rest_readable(launch):
    user = launch(replace(with_model(synthetic_project(Synthetic(rows=40)), max_complexity=40), metric="mse"))
    plot = user.bench.error_plot
    assert np.nanmax(user.analysis.curves.validation) > 1e15
    assert plot.frame.top - plot.frame.bottom < 6 and "up" in shapes(plot)


def test_zero_errors_become_arrows(launch):
    user = launch(synthetic_project(Synthetic(TRUTHS["Cubic"], noise=0)))
    plot = user.bench.error_plot
    assert np.isfinite([plot.frame.bottom, plot.frame.top]).all() and "down" in shapes(plot)


@given(
    st.sampled_from([0, 2019, 2_450_000, 1.7e9, -3e-7]), st.floats(-4, 9), st.sampled_from([number_ticks, date_ticks])
)
def test_ticks_lie_in_view_and_numbers_read_back(low, exponent, make):
    high = low + 10**exponent
    ticks = make(low, high, 8)
    assert ticks and all(low - 1e-9 <= value <= high + 1e-9 for value, _ in ticks)
    if make is number_ticks:
        for value, text in ticks:
            assert float(text.replace(",", "").replace("−", "-")) == pytest.approx(value, abs=(high - low) / 100)


def test_years_and_dates_read_as_such():
    assert [text for _, text in number_ticks(2018.5, 2021.5, 3)] == ["2019", "2020", "2021"]
    assert [text for _, text in date_ticks(17_800, 18_900, 3)] == ["2020"]
    assert [text for _, text in log_ticks(-1, 1, 2)] == ["0.1", "1", "10"]
