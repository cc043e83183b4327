import numpy as np
import pytest
from scipy.optimize import curve_fit

from engine.analysis.analyst import analyse
from engine.project import edits
from tests.engine.models.curves.fitted import noisy
from tests.engine.projects import project_of

X = np.linspace(400, 700, 300)


def peaks(x, baseline, slope, *rest, mixing=0):
    heights, centres, widths = np.reshape(rest, (-1, 3)).T
    u = (x[:, None] - centres) / widths
    return baseline + slope * x + ((1 - mixing) * 16 ** -(u**2) + mixing / (1 + 4 * u**2)) @ heights


def simulated(seed, count, mixing=0, sign=1):
    random = np.random.default_rng(seed)
    centres = np.cumsum(random.uniform(30, 50, count))
    own = np.column_stack(
        [sign * random.uniform(0.3, 1, count), centres - centres.mean() + 550, random.uniform(18, 36, count)]
    )
    truth = [0.1, random.uniform(-5e-4, 5e-4), *own.ravel()]
    return truth, noisy(X, peaks(X, *truth, mixing=mixing), 0.015, seed).y


def model_of(y, **settings):
    return analyse(edits.with_model(project_of(x=X, y=y), family="curve", curve="peaks", **settings)).model


def test_the_number_of_peaks_is_right_in_nine_runs_of_ten():
    runs = [(seed, 1 + seed % 4, (0, 1, 0.5)[seed % 3], -1 if seed % 5 == 0 else 1) for seed in range(30)]
    assert sum(model_of(simulated(*run)[1]).complexity == run[1] for run in runs) >= 27


@pytest.mark.parametrize(("mixing", "title"), [(0, "Gaussian peaks"), (1, "Lorentzian peaks")])
def test_peaks_are_at_scipys_optimum_and_their_areas_are_integrals(mixing, title):
    truth, y = simulated(1, 3, mixing)
    model = model_of(y)
    theirs, covariance = curve_fit(lambda x, *values: peaks(x, *values, mixing=mixing), X, y, truth)
    terms = {term.name: term for term in model.terms}
    errors = np.sqrt(np.diag(covariance))
    assert model.predictor.shape.title == title and np.abs((model.predictor.values - theirs) / errors).max() < 0.03
    np.testing.assert_allclose([term.standard_error for term in model.terms[:11]], errors, rtol=0.01)
    wide = np.linspace(-50_000, 50_000, 200_001)
    assert terms["area2"].value == pytest.approx(
        np.trapezoid(peaks(wide, 0, 0, *theirs[5:8], mixing=mixing), wide), rel=2e-3
    )


def test_a_faint_narrow_peak_is_found_beside_a_broad_one():
    x = np.linspace(400, 700, 2000)
    y = noisy(x, peaks(x, 0.1, 0, 1, 500, 40, 0.09, 620, 0.8), 0.015).y
    model = analyse(edits.with_model(project_of(x=x, y=y), family="curve", curve="peaks")).model
    assert [round(row.value) for row in model.terms if row.name.startswith("centre")] == [500, 620]


def test_noise_has_no_peak():
    assert [model_of(noisy(X, X / 100, 1, seed).y).complexity for seed in range(5)] == [0] * 5


def test_a_profile_and_constraints_can_be_given():
    fit = model_of(simulated(1, 2)[1], peak_shape="voigt", constraints="slope=0").predictor
    assert fit.values[1] == 0


def test_robust_peaks_pass_over_spikes():
    truth, y = simulated(1, 2)
    y = y + 0.5 * (np.arange(len(X)) % 25 == 7)
    model = model_of(y, loss="huber")
    assert np.abs(model.fit.predict(X[:, None]) - peaks(X, *truth)).max() < 0.015
