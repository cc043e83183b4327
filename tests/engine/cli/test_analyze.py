import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.cli.commands import run_command
from engine.io.save.project_file import load_project
from resources import EXAMPLES, LESSONS

AUTO = [str(EXAMPLES / "auto-mpg.csv"), "--y", "mpg"]
POWER = [*AUTO, "--x", "horsepower"]
MAIN = [sys.executable, str(Path(__file__).parents[3] / "main.py"), "analyze"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return run_command(["analyze", *arguments], LESSONS), *capsys.readouterr()

    return run


@pytest.fixture
def result(run):
    def result(*arguments):
        code, printed, errors = run(*arguments, "--json")
        assert (code, errors) == (0, "")
        return json.loads(printed, parse_constant=pytest.fail)

    return result


def test_the_json(result):
    found = result(*POWER, "--method", "loo", "--test-fraction", "0", "--degree", "2")
    assert found["rows"] == {"used": 392, "dropped": 0, "test_rows": []}
    assert [candidate["complexity"] for candidate in found["candidates"]] == list(range(11))
    assert found["candidates"][2]["cv_mse"] == pytest.approx(19.24821, abs=5e-6)
    assert (found["best"], found["one_se"], found["test"], found["predictions"]) == (7, 2, None, [])
    assert found["model"]["terms"] == ["1", "horsepower", "horsepower^2"]
    assert found["model"]["coefficients"] == pytest.approx([56.9001, -0.46619, 0.0012305], rel=1e-4)


def test_what_cannot_be_computed_is_null(result):
    Path("t.csv").write_text("x,y\n1,1\n2,5\n,7\n3,2\n")
    found = result("t.csv", "--y", "y", "--all-x", "--degree", "2")
    assert found["rows"]["dropped"] == 1
    assert found["candidates"][2]["cv_mse"] is found["model"]["residual_sd"] is None
    assert "too few" in found["candidates"][2]["unavailable"]


def test_the_text_keeps_the_test_error_sealed_until_asked(run):
    sealed, revealed = run(*POWER)[1], run(*POWER, "--assess")[1]
    assert "392 rows used. 39 test rows; 10 shuffled folds on 353 rows." in " ".join(sealed.split())
    assert ("Sealed." in sealed, "test RMSE" in sealed, "test RMSE" in revealed) == (True, False, True)


@pytest.mark.parametrize(
    ("flags", "terms"),
    [
        ("--x weight origin --degree 1", ["1", "weight", "origin=Europe", "origin=Japan"]),
        ("--x weight --no-intercept --degree 2", ["weight", "weight^2"]),
        ("--x weight year --interactions --degree 2", ["1", "weight", "year", "weight^2", "weight*year", "year^2"]),
        ("--x weight --features log(x),x^2 --degree 2", ["1", "log(x)", "x^2"]),
        ("--x year weight --keep-top 1 --degree 1", ["1", "weight"]),
        ("--x weight --ridge-degree 2", ["1", "weight", "weight^2"]),
        ("--x year --period 4 --trend-degree 0 --degree 1", ["1", "sin(2*pi*year/4)", "cos(2*pi*year/4)"]),
        ("--x year --family spline --degree 1", ["1", "year", "year^2", "year^3", "max(year-1976,0)^3"]),
        ("--x horsepower --method loo --test-fraction 0 --rule one-se", ["1", "horsepower", "horsepower^2"]),
    ],
)
def test_model_flags(result, flags, terms):
    assert result(*AUTO, *flags.split())["model"]["terms"] == terms


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--folds 5 --test-fraction 0.25", "98 test rows; 5 shuffled folds on 294 rows"),
        ("--method holdout --validation-fraction 0.3", "hold-out validation"),
        ("--time-column year --folds 3", "3 folds in time order"),
        ("--group-column name", "10 folds grouped by “name”"),
        ("--fold-column origin", "3 folds from “origin”"),
    ],
)
def test_validation_flags(run, flags, words):
    assert words in run(*POWER, *flags.split())[1]


def test_the_sweep_reaches_the_degree_asked_for_and_the_seed_fixes_the_rows(result):
    first, again, other = (result(*POWER, "--max-degree", "2", "--degree", "4", "--seed", seed) for seed in "112")
    assert len(first["candidates"]) == 5
    assert first == again
    assert first["rows"]["test_rows"] != other["rows"]["test_rows"]


def test_predictions(result):
    Path("new.csv").write_text("note,horsepower\na,100\nb,500\nc,\n")
    found = result(*POWER, "--degree", "2", "--predict", "new.csv")
    inside, outside, missing = found["predictions"]
    assert inside["low"] < inside["value"] < inside["high"]
    assert inside["value"] == pytest.approx(np.polyval(found["model"]["coefficients"][::-1], 100))
    assert (inside["extrapolated"], outside["extrapolated"], missing["value"]) == (False, True, None)


def test_a_saved_project_repeats_its_analysis_and_remembers_its_looks(result):
    first = result(*POWER, "--degree", "2", "--folds", "4", "--assess", "--save", "cars.foldlab")
    assert result("cars.foldlab", "--assess") == first
    second = result("cars.foldlab", "--degree", "3", "--assess", "--refit")
    assert (second["test_looks"], second["model"]["refitted"]) == (2, True)
    assert [warning["code"] for warning in second["warnings"]] == ["test-reused"]


def test_a_project_remembers_that_a_flag_changed_its_test_rows(result):
    result(*POWER, "--save", "cars.foldlab")
    result("cars.foldlab", "--seed", "1", "--save", "cars.foldlab")
    assert [warning["code"] for warning in result("cars.foldlab", "--assess")["warnings"]] == ["test-redealt"]


def test_a_saved_project_records_how_its_table_was_read(result):
    assert result(*POWER, "--decimal", ".", "--save", "cars.foldlab")["warnings"] == []
    assert "decimal" in load_project(Path("cars.foldlab"))[0].source.notices[0].message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv", "--y", "y", "--x", "x"], "absent.csv"),
        (["absent.foldlab"], "absent.foldlab"),
        (AUTO, "Give --y and --x"),
        ([*AUTO, "--x", "horsepwr"], "Did you mean “horsepower”?"),
        ([*POWER, "--y", "origin"], "has 3 classes"),
        ([*POWER, "--folds", "400"], "400 folds cannot be made"),
        ([*POWER, "--degree", "-1"], "from 0 to 40"),
        ([*POWER, "--features", "x", "--degree", "2"], "stops at 1"),
        ([*AUTO, "--x", "cylinders", "--degree", "9"], "Degree 9 cannot be fitted"),
        ([*POWER, "--features", "9^9^9"], "too large"),
        ([*POWER, "--features", "x", "--family", "ridge"], "belongs to --family features"),
        ([*POWER, "--features", "x", "--keep-top", "1"], "does not apply"),
        ([*POWER, "--method", "loo", "--group-column", "name"], "belongs to --method group"),
        ([*POWER, "--test-fraction", "0", "--assess"], "no test rows"),
        ([*POWER, "--refit"], "Add --assess"),
        ([*POWER, "--predict", str(EXAMPLES / "co2.csv")], "horsepower"),
        ([*POWER, "--save", "cars.csv"], "must end in .foldlab"),
    ],
)
def test_bad_input_exits_2_with_one_message(run, arguments, cause):
    code, printed, errors = run(*arguments)
    assert (code, printed, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_the_program_itself_exits_2_with_no_traceback(tmp_path):
    (tmp_path / "empty.csv").touch()
    done = subprocess.run([*MAIN, "empty.csv", "--y", "y", "--x", "x"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr.startswith(b"foldlab: ")
    assert b"Traceback" not in done.stderr
