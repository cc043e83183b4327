"""Groups, and their total."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine import analyze
from engine.analysis.analyst import analyse
from engine.base.progress import Cancelled
from engine.project import edits
from tests.engine.projects import values
from tests.engine.series import chain, forecasting, months, sales


def codes(analysis):
    return {notice.code for notice in analysis.notices}


def test_each_store_gets_the_forecast_that_it_would_alone_and_they_add_up():
    project = chain()
    found, ys = analyse(project).forecast, values(project, "y").reshape(3, 60)
    assert project.group == "store" and [group.name for group in found.groups] == ["s0", "s1", "s2"]
    for code, (group, y) in enumerate(zip(found.groups, ys, strict=True)):
        alone = analyse(forecasting(y, horizon=6)).forecast
        np.testing.assert_allclose([group.values, group.high], [alone.overall.values, alone.overall.high])
        assert found.record.by_group[code] == pytest.approx(alone.record.rmse[2])
    np.testing.assert_allclose(found.overall.values, sum(group.values for group in found.groups))
    np.testing.assert_allclose(found.overall.past, ys.sum(0))
    np.testing.assert_allclose(
        found.record.rmse[:2], analyse(forecasting(ys.sum(0), horizon=6)).forecast.record.rmse[:2]
    )


def test_readings_are_averaged_over_their_groups():
    summed, averaged = (analyse(edits.with_model(chain(), combine=way)).forecast for way in ("sum", "mean"))
    for part in ("past", "values", "low", "high"):
        np.testing.assert_allclose(3 * getattr(averaged.overall, part), getattr(summed.overall, part))
    np.testing.assert_allclose(3 * averaged.record.rmse, summed.record.rmse)


def test_the_totals_interval_knows_whether_the_errors_go_together():
    def narrowing(ys):
        table = {"day": np.tile(months(60), 9).astype("datetime64[D]"), "store": np.repeat(list("abcdefghi"), 60)}
        found = analyze(table | {"sales": np.ravel(ys)}, "sales", "day", forecast=1)
        widths = [level.forecast[0].high - level.forecast[0].low for level in found.by.levels.values()]
        return (found.forecast[0].high - found.forecast[0].low) / sum(widths)

    assert narrowing([sales(60)] * 9) == pytest.approx(1)
    assert narrowing([sales(60, seed) for seed in range(9)]) == pytest.approx(1 / 3, rel=0.35)


def test_a_store_that_has_not_yet_reported_is_no_fall():
    whole, late = analyse(chain()).forecast, analyse(edits.with_deleted(chain(), [179])).forecast
    assert late.time.values.tolist() == whole.time.values.tolist() and len(late.groups) == 3
    np.testing.assert_allclose(late.overall.values, whole.overall.values, rtol=0.08)
    assert late.overall.past[-1] > 0.7 * whole.overall.past[-1]


def test_a_store_that_closed_is_named_and_one_that_has_just_opened_is_forecast():
    analysis = analyse(edits.with_deleted(chain(), [*range(40, 60), *range(60, 118)]))
    found = analysis.forecast
    assert found.ended == ["s0"] and "ended-groups" in codes(analysis)
    assert [group.name for group in found.groups] == ["s1", "s2"]
    assert np.isfinite([found.overall.low, found.overall.high, found.groups[0].high]).all()
    assert found.record.rmse[2] < 0.2 * found.overall.past[-1]


def test_sealed_rows_of_groups_move_nothing():
    project = edits.with_validation(chain(), test_fraction=0.1)
    y = np.where(values(project, "day") >= months(60)[54], 5.0, values(project, "y"))
    other = replace(project, table=project.table.with_column(replace(project.table.column("y"), values=y)))
    found, changed = analyse(project).forecast, analyse(other).forecast
    assert found.withheld == 18 and np.array_equal(found.overall.high, changed.overall.high)


def test_many_series_report_their_progress_and_can_be_cancelled():
    project, shares = chain([1] * 12, count=30), []
    analyse(project, shares.append)
    assert shares == sorted(shares) and np.diff([0, *shares, 1]).max() < 0.25

    def cancel(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        analyse(project, cancel)
