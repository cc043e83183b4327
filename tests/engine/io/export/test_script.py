import contextlib
import io
import re
import runpy

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.seal.assessment import assessed
from engine.io.export.script import write_script
from engine.project.edits import with_added_row, with_cells, with_deleted, with_excluded
from engine.validation.settings import Validation
from tests.engine.io.export.cases import MODELS, mixed_table, project_of

SPLITS = {
    "leave-one-out": Validation("loo"),
    "hold-out": Validation("holdout", validation_fraction=0.2),
    "time": Validation("time", folds=3, time_column="day"),
    "group": Validation("group", folds=3, group_column="team"),
    "duplicates": Validation("duplicates", folds=3),
    "fold column": Validation(fold_column="kind"),
}


def run(path):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        return runpy.run_path(str(path)), output.getvalue()


def check(project, folder):
    analysis = assessed(analyse(project))
    write_script(folder / "repeat.py", analysis)
    found, printed = run(folder / "repeat.py")
    sweep = analysis.study.sweep
    table = np.array([line.split() for line in printed.splitlines() if re.match(r" *\d", line)], float)
    scored = np.flatnonzero(np.isfinite(sweep.cv_mse))
    expected = np.column_stack([scored, sweep.train_mse[scored], sweep.cv_mse[scored], sweep.cv_mse[scored]])
    np.testing.assert_allclose(table, expected, rtol=1e-6)
    assert found["test_error"] == pytest.approx(analysis.assessment.mse, rel=1e-6)


@pytest.mark.parametrize("case", MODELS)
def test_the_script_repeats_every_family(case, tmp_path):
    check(MODELS[case], tmp_path)


@pytest.mark.parametrize("split", SPLITS)
def test_the_script_repeats_every_split(split, tmp_path):
    check(project_of("x", "size", validation=SPLITS[split], table=mixed_table(40), max_complexity=2), tmp_path)


def test_the_script_sees_the_edits(tmp_path):
    project = with_deleted(with_excluded(project_of("x"), [1, 2]), [3])
    check(with_added_row(with_cells(project, 5, {"x": np.nan}), {"x": 4, "y": 40}), tmp_path)


def test_columns_named_role_and_fold_are_the_users_own(tmp_path):
    table = mixed_table()
    table = replace(table, columns=(replace(table.column("x"), name="fold"), replace(table.column("y"), name="role")))
    check(project_of("fold", table=table, target="role"), tmp_path)


def test_a_refitted_model_is_refitted(tmp_path):
    analysis = assessed(analyse(project_of("x")), refit=True)
    write_script(tmp_path / "repeat.py", analysis)
    found, _ = run(tmp_path / "repeat.py")
    np.testing.assert_allclose(found["chosen"].predict(found["X"]), analysis.model.fit.predict(analysis.study.sample.x))


def test_a_sealed_script_runs_without_the_test_rows(tmp_path):
    write_script(tmp_path / "repeat.py", analyse(project_of("x")))
    found, printed = run(tmp_path / "repeat.py")
    assert len(found["data"]) == 54
    assert "Test" not in printed


def test_the_data_file_replaces_nothing(tmp_path):
    (tmp_path / "cars-data.csv").write_text("the source")
    assert write_script(tmp_path / "cars.py", analyse(project_of("x"))).name == "cars-data-2.csv"
    assert (tmp_path / "cars-data.csv").read_text() == "the source"
    assert len(run(tmp_path / "cars.py")[0]["data"]) == 54
