import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.inference.prediction import predict_table
from engine.analysis.seal.sealed_copies import sealed_rows_in, without_sealed_targets
from engine.data.table import Column, Table
from engine.project.project import new_project


def drawn(seed, rows=400):
    random = np.random.default_rng(seed)
    x, rooms = random.uniform(0, 10, rows), random.integers(1, 8, rows) * 1.0
    return {"id": np.arange(rows) + 1.0, "x": x, "rooms": rooms, "y": 30 + 2 * x + random.normal(0, 2, rows)}


SOURCE = drawn(0)


@pytest.fixture(scope="module")
def analysis():
    return analyse(new_project(Table.of_numbers(SOURCE), "source", "y", ("x",)))


def shown(analysis, columns):
    table = columns if isinstance(columns, Table) else Table.of_numbers(columns)
    return without_sealed_targets(analysis.study, predict_table(analysis.model, table))


def names(predicted):
    return list(predicted.table.by_name)


ROUNDINGS = {
    "exact": lambda values: values,
    "6 decimals": lambda values: values.round(6),
    "2 decimals": lambda values: values.round(2),
    "4 digits": lambda values: np.array([float(f"{value:.4g}") for value in values]),
    "single precision": lambda values: values.astype(np.float32).astype(float),
}


@pytest.mark.parametrize("rounded", ROUNDINGS.values(), ids=ROUNDINGS)
@pytest.mark.parametrize("name", ["y", "actual"])
def test_the_source_loses_its_target_whatever_its_name_order_or_rounding(analysis, name, rounded):
    copy = {name if own == "y" else own: rounded(values)[::-1] for own, values in SOURCE.items()}
    predicted = shown(analysis, copy)
    assert names(predicted) == ["id", "x", "rooms"]
    assert [notice.code for notice in predicted.notices] == ["sealed-targets"]
    found = sealed_rows_in(analysis.study, Table.of_numbers(copy))[::-1]
    assert np.array_equal(np.flatnonzero(found), analysis.study.split.test_rows)


@pytest.mark.parametrize(
    "disguise",
    [np.round, np.floor, np.log, np.negative, lambda y: 1000 * y + 7, lambda y: 1 / y, lambda y: y - 2 * SOURCE["x"]],
)
def test_a_column_computed_from_the_target_is_left_out(analysis, disguise):
    assert names(shown(analysis, {"x": SOURCE["x"], "other": disguise(SOURCE["y"])})) == ["x"]


def test_rows_with_equal_inputs_are_told_apart_by_the_other_columns():
    analysis = analyse(new_project(Table.of_numbers(SOURCE), "source", "y", ("rooms",)))
    copy = {"id": SOURCE["id"], "rooms": SOURCE["rooms"], "thirds": SOURCE["y"] / 3}
    assert names(shown(analysis, copy)) == [
        "id",
        "rooms",
    ]


@pytest.mark.parametrize("seed", range(1, 6))
def test_new_rows_keep_every_column_even_at_the_same_inputs(analysis, seed):
    again = {**SOURCE, "y": 30 + 2 * SOURCE["x"] + np.random.default_rng(seed).normal(0, 2, 400)}
    for columns in (drawn(seed), again):
        assert names(shown(analysis, columns)) == list(SOURCE) and not shown(analysis, columns).notices
        assert not sealed_rows_in(analysis.study, Table.of_numbers(columns)).any()


def test_a_stray_sealed_row_among_new_ones_is_blank(analysis):
    row = analysis.study.split.test_rows[3]
    y = SOURCE["y"] + np.random.default_rng(1).normal(0, 9, 400) * (np.arange(400) != row)
    predicted = shown(analysis, {"x": SOURCE["x"], "seen": y})
    assert np.flatnonzero(np.isnan(predicted.table.column("seen").values)).tolist() == [row]
    assert "“seen” is blank in 1 row" in predicted.notices[0].message


def test_categories_are_paired_by_their_text():
    kind = Column("kind", "category", SOURCE["rooms"] % 2, ("flat", "house"))
    table = Table((*Table.of_numbers(SOURCE).columns, kind))
    analysis = analyse(new_project(table, "source", "y", ("x", "kind")))
    recoded = table.with_column(replace(kind, values=1 - kind.values, levels=("HOUSE", "FLAT")))
    assert "y" not in names(shown(analysis, recoded))
