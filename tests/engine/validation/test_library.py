import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine import InputError, cross_validate
from engine.analysis.study import study_of
from tests.engine.projects import curve, values

X, Y = [1, 2, 3, 4, 5, 6], [1, 4, 8, 17, 24, 37]


def test_it_runs_the_same_folds_as_the_window():
    project = curve()
    sweep = cross_validate(values(project, "x"), values(project, "y"))
    np.testing.assert_array_equal(sweep.cv_mse, study_of(project).sweep.cv_mse)
    assert not np.array_equal(sweep.cv_mse, cross_validate(values(project, "x"), values(project, "y"), seed=1).cv_mse)


def test_degree_zero_by_hand():
    sweep = cross_validate([1, 2, 3, 4, 5], [0, 2, 4, 6, 8], 0, ["a", "a", "b", "b", "b"])
    first, second = (36 + 16) / 2, (9 + 25 + 49) / 3
    assert sweep.train_mse == pytest.approx([8])
    assert sweep.cv_mse == pytest.approx([(first + second) / 2])
    assert sweep.cv_se == pytest.approx([(second - first) / 2])


@pytest.mark.parametrize(
    "x",
    [
        pd.Series(X, index=X[::-1]),
        np.array(X)[:, None],
        np.array(X, np.uint8),
        np.array(X, "datetime64[D]").astype("datetime64[ns]"),
        np.array(X, "timedelta64[s]"),
    ],
)
def test_x_may_be_any_kind_of_list(x):
    assert cross_validate(x, Y, 2).cv_mse == pytest.approx(cross_validate(X, Y, 2, "loo").cv_mse)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"x": X[:5]}, "5 values but y has 6"),
        ({"x": [1], "y": [1]}, "at least 2 rows"),
        ({"x": [2] * 6}, "constant"),
        ({"x": list("abcdef")}, "not a list of real numbers"),
        ({"x": np.array(X) * 1j}, "not a list of real numbers"),
        ({"x": [10**400, *X[1:]]}, "not a list of real numbers"),
        ({"x": np.ones((6, 2))}, "shape"),
        ({"x": np.array([*X[1:], "NaT"], "datetime64[D]")}, "NaN"),
        ({"x": np.array([*X[1:], "NaT"], "timedelta64[D]")}, "NaN"),
        ({"y": [np.nan, *Y[1:]]}, "NaN"),
        ({"y": [None, *Y[1:]]}, "NaN"),
        ({"y": np.ma.masked_equal(Y, 4)}, "masked"),
        ({"y": [1e200, *Y[1:]]}, "Change its units"),
        ({"max_degree": 41}, "from 0 to 40"),
        ({"max_degree": 2.5}, "whole number"),
        ({"folds": 1}, "2 or more"),
        ({"folds": 7}, "7 folds cannot be made from 6 rows"),
        ({"folds": "all"}, "folds is not a count"),
        ({"folds": [0, 1]}, "folds is not a count"),
        ({"folds": [0, 1, [0, 1], 0, 1, 0]}, "folds is not a count"),
        ({"folds": [0, 1, None, 0, 1, 0]}, "folds is not a count"),
        ({"folds": [0, 1, np.nan, 0, 1, 0]}, "folds is not a count"),
        ({"folds": [0] * 6}, "same fold label"),
        ({"seed": -1}, "The seed is -1"),
    ],
)
def test_bad_input_is_refused_with_its_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        cross_validate(**{"x": X, "y": Y, **changes})


@pytest.mark.parametrize("folds", [10, "loo"])
def test_a_sweep_holds_no_matrix_of_rows_by_degrees(folds):
    x, y = np.random.default_rng(0).normal(size=(2, 300_000))
    tracemalloc.start()
    cross_validate(x, y, 20, folds)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * (x.nbytes + y.nbytes)


def test_the_first_analysis_loads_neither_scipy_nor_polars():
    script = (
        "import sys; from engine.analysis import analyst; from engine.data import synthetic;"
        "from engine.project import project; from engine.sections.answer import verdict_of;"
        "shown = analyst.analyse(project.synthetic_project(synthetic.Synthetic())); "
        "verdict_of(shown), shown.curves;"
        "print(sorted({'scipy', 'polars', 'numpy'} & set(sys.modules)))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[3]).strip() == b"['numpy']"
    )
