import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analysis import Request
from engine.analysis.analyst import Analyst, analyse
from engine.analysis.checks.resampling import learning_curve, wins_over_shuffles
from engine.analysis.checks.residuals import row_results
from engine.base.progress import Cancelled, batches, pulse, pulsing
from engine.project import edits
from engine.project.project import Pin
from engine.sections.answer import verdict_of
from tests.engine.projects import MODELS, curve, mixed, recipe


def test_a_pulse_repeats_the_last_report_until_the_job_ends():
    shares = []
    with pulsing(shares.append) as report:
        report(0.25)
        pulse()
    pulse()
    assert shares == [0.25, 0.25]


@pytest.mark.parametrize(("count", "width"), [(0, 0), (5, 1), (1000, 1000), (40, 10**9)])
def test_batches_cover_everything_once(count, width):
    assert np.concatenate([np.arange(count)[batch] for batch in batches(count, width)]).tolist() == list(range(count))


@pytest.mark.parametrize("method", ["kfold", "loo", "holdout"])
@pytest.mark.parametrize(
    "project", [curve(900), *(replace(mixed(), recipe=MODELS[name]) for name in ("spline", "ridge"))]
)
def test_progress_only_moves_forward(project, method):
    project = edits.with_validation(replace(project, pins=(Pin(project.inputs, recipe(), 1),)), method=method)
    study = analyse(project).study
    jobs = [lambda report: analyse(project, report), lambda report: row_results(study, 2, report)]
    jobs.append(lambda report: learning_curve(study, 2, report))
    jobs += [lambda report: list(wins_over_shuffles(study, 3, report))] * (method != "loo")
    for job in jobs:
        shares = []
        job(shares.append)
        assert np.diff([0, *shares, 1]).min() > -1e-12
        assert shares[-1] >= 0.5


def test_a_job_cancelled_at_any_report_leaves_the_analyst_sound():
    old, new = curve(), replace(curve(seed=1), pins=(Pin(("x",), recipe(), 1),), recipe=recipe(max_complexity=3))
    reports, expected = [], analyse(new)
    analyse(new, reports.append)  # a second run reports less, since its shuffle is remembered
    for count in range(len(reports)):
        analyst, left = Analyst(), iter(range(count))
        analyst.analyse(Request(old))

        def cancel(_share, left=left):
            if next(left, None) is None:
                raise Cancelled

        with pytest.raises(Cancelled):
            analyst.analyse(Request(new), cancel)
        again = analyst.analyse(Request(new))
        assert (verdict_of(again), again.profile.low) == (verdict_of(expected), expected.profile.low)
        assert len(again.pins) == len(again.pin_profiles) == 1
