import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.analysis.analysis import Request
from engine.analysis.analyst import Analyst, analyse
from engine.analysis.inference.prediction import predict_table
from engine.analysis.seal.assessment import assessed
from engine.data.table import Column, Table, text_column
from engine.io.escapes import as_text
from engine.io.export.csv_file import save_csv
from engine.io.export.errors import write_errors
from engine.io.export.predictions import write_predictions
from engine.io.export.rows import write_rows
from engine.io.read.reading import read_table
from engine.project.edits import with_cells, with_deleted, with_excluded
from engine.project.project import Pin
from engine.validation.settings import Validation
from tests.engine.io.export.cases import AWKWARD, MODELS, mixed_table, project_of
from tests.engine.projects import recipe


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "out.csv"


def cells_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_rows_have_the_predictions_of_real_refits(path):
    write_rows(path, assessed(analyse(project_of("x", complexity=2))))
    rows = pd.read_csv(path)
    training, test = rows[rows.role == "training"], rows[rows.role == "test"]
    assert (len(training), len(test), rows.row.tolist()) == (54, 6, list(range(1, 61)))
    np.testing.assert_allclose(rows.prediction, np.polyval(np.polyfit(training.x, training.y, 2), rows.x))
    np.testing.assert_allclose(rows.residual, rows.y - rows.prediction)
    np.testing.assert_array_equal(test["held-out prediction"], test.prediction)
    assert sorted(set(training.fold)) == [1, 2, 3]
    for fold, held in training.groupby("fold"):
        rest = training[training.fold != fold]
        np.testing.assert_allclose(held["held-out prediction"], np.polyval(np.polyfit(rest.x, rest.y, 2), held.x))


def test_a_refit_predicts_every_row_but_keeps_the_honest_test_predictions(path):
    analysis = assessed(analyse(project_of("x", complexity=2)), refit=True)
    write_rows(path, analysis)
    rows = pd.read_csv(path)
    np.testing.assert_allclose(rows.prediction, np.polyval(np.polyfit(rows.x, rows.y, 2), rows.x))
    test = rows[rows.role == "test"]
    assert np.mean((test.y - test["held-out prediction"]) ** 2) == pytest.approx(analysis.assessment.mse)


def test_each_kind_of_row_has_its_role(path):
    project = project_of("x", validation=Validation("holdout", test_fraction=0))
    write_rows(path, analyse(with_deleted(with_excluded(with_cells(project, 0, {"x": np.nan}), [1, 2]), [2])))
    rows = pd.read_csv(path)
    assert rows.role.value_counts().to_dict() == {"training": 51, "validation": 6, "incomplete": 1, "excluded": 1}
    assert (rows.row[:3].tolist(), rows.role[:2].tolist()) == ([1, 2, 4], ["incomplete", "excluded"])
    assert rows.y.notna().all()
    assert rows.fold.notna().equals(rows.role == "validation")
    assert rows["held-out prediction"].notna().equals(rows.role == "validation")


def test_the_error_table_has_every_candidate_and_pin(path):
    analysis = analyse(
        replace(project_of("x"), pins=(Pin(("x",), recipe(), 2), Pin(("x",), recipe(family="features"), 1)))
    )
    write_errors(path, analysis)
    errors, sweep = pd.read_csv(path), analysis.study.sweep
    np.testing.assert_allclose(errors["validation MSE"], [*sweep.cv_mse, sweep.cv_mse[2], np.nan])
    np.testing.assert_allclose(errors["training RMSE"][:4] ** 2, sweep.train_mse)
    np.testing.assert_allclose(errors["SE of validation MSE"][:4], sweep.cv_se)
    assert errors.note[analysis.chosen] == "chosen"
    assert errors.note[5].startswith("pinned, No formula")
    assert "test MSE" not in errors


def test_the_error_table_has_only_the_test_errors_that_were_looked_at(path):
    analysis = assessed(analyse(project_of("x", complexity=2, max_complexity=3)))
    write_errors(path, analysis)
    np.testing.assert_allclose(pd.read_csv(path)["test MSE"], [np.nan, np.nan, analysis.assessment.mse, np.nan])
    peeking = Analyst().analyse(Request(analysis.project, peek=analysis.study.fingerprint(0)))
    write_errors(path, peeking)
    np.testing.assert_allclose(pd.read_csv(path)["test MSE"], peeking.test_curve)


def test_predictions_follow_the_tables_own_columns(path):
    table = Table.of_numbers({"x": [5, 20, np.nan], "95% low": [1, 2, 3]})
    predicted = predict_table(analyse(project_of("x")).model, table)
    write_predictions(path, predicted, "y")
    header, inside, outside, missing = cells_of(path)
    assert header == ["x", "95% low", "predicted y", "95% low (2)", "95% high", "extrapolated"]
    found = predicted.predictions
    assert list(map(float, inside[2:5])) == [found.values[0], found.low[0], found.high[0]]
    assert (inside[5], outside[5], missing) == ("no", "yes", ["", "3", "", "", "", ""])


def test_foldlab_reads_its_own_export_back(path):
    table = mixed_table(25_000)  # more than one block
    columns = [table.column(name) for name in ("x", "year", "unix time", "day", "moment", "rare")]
    save_csv(path, columns)
    reading = read_table(path)
    assert not reading.notices
    for read, written in zip(reading.table.columns, columns, strict=True):
        assert (read.name, read.kind, read.levels) == (written.name, written.kind, written.levels)
        np.testing.assert_allclose(read.values, written.values, rtol=1e-15 if read.kind == "date" else 0)


def test_dates_show_as_much_of_the_time_as_their_column_needs(path):
    steps = {"day": 1, "second": 1 / 86400, "finer": 0.25 / 86400}
    save_csv(path, [Column(name, "date", np.array([-step, np.nan])) for name, step in steps.items()])
    assert cells_of(path)[1:] == [["1969-12-31", "1969-12-31 23:59:59", "1969-12-31 23:59:59.750"], ["", "", ""]]


def test_times_get_back_the_offsets_that_they_were_read_with(path):
    times = ["2026-03-07 23:30:00-05:00", "", "2026-03-08 03:00:00-04:00", "2026-11-02 20:15:07-05:00"]
    path.write_text("at,y\n" + "".join(f"{time},{at}\n" for at, time in enumerate(times)))
    reading = read_table(path)
    save_csv(path, reading.table.columns, read_as=reading.read_as)
    assert [row[0] for row in cells_of(path)[1:]] == times


def test_awkward_names_and_levels_stay_text(path):
    write_rows(path, assessed(analyse(MODELS["awkward"])))
    header, *rows = cells_of(path)
    expected = ["p<0.05", "<b>x</b>", "R&D", "'=1+1", 'a"b']
    assert header[1:6] == expected == [row[5] for row in rows[: len(AWKWARD)]]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "-1\n+A1"])
def test_what_a_spreadsheet_would_run_is_marked_as_text(text):
    assert as_text(text) == "'" + text


@pytest.mark.parametrize("text", ["-5", "+1.5", "-", "a=b", "'90s"])
def test_other_text_is_left_alone(text):
    assert as_text(text) == text


@given(st.lists(st.text(min_size=1) | st.text('",;\r\n =', min_size=1), min_size=2, max_size=4))
def test_any_text_stays_in_its_cell(path, texts):
    name, *levels = texts
    save_csv(path, [Column("number of the row", "number", np.zeros(len(levels))), text_column(name, levels)])
    assert [row[1:] for row in cells_of(path)] == [[as_text(text)] for text in texts]
