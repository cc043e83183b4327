import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.project import edits
from engine.project.project import blank_project
from engine.project.split import split_of
from engine.project.split_words import describe_split
from engine.project.usable import usable_rows
from engine.validation.shuffled import shuffled_folds
from tests.engine.projects import SPLITS, curve, mixed, project_of, values, with_values

seeds, row_counts = st.integers(0, 10_000), st.integers(30, 120)


def split(project, **settings):
    project = edits.with_validation(project, **settings)
    return split_of(project, usable_rows(project))


def roles(split):
    folds = zip(split.training_rows.tolist(), split.folds.labels.tolist(), strict=True)
    return dict(folds) | dict.fromkeys(split.test_rows.tolist(), "test")


@given(seed=seeds, rows=row_counts, name=st.sampled_from(list(SPLITS)), gone=st.sets(st.integers(0, 29), max_size=5))
def test_test_rows_and_folds_partition_the_used_rows(seed, rows, name, gone):
    made = split(edits.with_deleted(mixed(rows, seed, 0.2), gone), seed=seed, **SPLITS[name])
    assert sorted([*made.training_rows, *made.test_rows]) == sorted(set(range(rows)) - gone)
    folds = made.folds
    held = np.array([folds.held_out(fold) for fold in range(folds.count)])
    assert held.sum(axis=1).tolist() == folds.sizes.tolist()
    assert folds.sizes.min() >= 1
    assert set(held.sum(axis=0)) == ({0, 1} if name in ("holdout", "time") else {1})
    for fold in range(folds.count):
        assert folds.fitting(fold).any()
        assert not (folds.fitting(fold) & held[fold]).any()


@given(seed=seeds, count=st.integers(2, 20), added=st.integers(0, 12), gone=st.sets(st.integers(0, 49), max_size=20))
def test_fold_sizes_differ_by_at_most_one_after_any_edits(seed, count, added, gone):
    project = edits.with_deleted(curve(50, test_fraction=0.1), gone)
    for row in range(added):
        project = edits.with_added_row(project, {"x": row, "y": 0})
    assert np.ptp(split(project, folds=count, seed=seed).folds.sizes) <= 1


def test_a_long_table_is_dealt_evenly_and_shuffled_throughout():
    folds = shuffled_folds(600_003, 7, seed=0)
    assert np.ptp(folds.sizes) == 1
    for labels in (folds.labels[:20_000], folds.labels[-20_000:]):
        assert np.mean(labels[1:] == labels[:-1]) == pytest.approx(1 / 7, abs=0.01)


@given(seed=seeds, row=st.integers(0, 49), name=st.sampled_from(list(SPLITS)))
def test_editing_one_row_moves_no_other_into_or_out_of_the_test_set(seed, row, name):
    project = edits.with_validation(mixed(50, seed, 0.2), seed=seed, **SPLITS[name])
    before = split(project)
    assert roles(split(edits.with_cells(project, row, {"a": 99, "y": -99}))) == roles(before)
    added = edits.with_added_row(project, {column.name: column.values[row] for column in project.table.columns})
    for edited in (edits.with_deleted(project, [row]), edits.with_excluded(project, [row]), added):
        assert set(split(edited).test_rows) - {row, 50} == set(before.test_rows) - {row}


@given(seed=seeds, group=st.integers(0, 59))
def test_a_group_that_drops_out_leaves_the_other_test_groups_in_place(seed, group):
    project = project_of(("x",), x=np.arange(120), y=np.arange(120) % 7, site=np.arange(120) // 2, test_fraction=0.2)
    project = edits.with_validation(project, method="group", group_column="site", seed=seed)
    after = split(with_values(project, "x", [2 * group, 2 * group + 1], np.nan))
    assert set(split(project).test_rows) - set(after.test_rows) <= {2 * group, 2 * group + 1}


@given(seed=seeds, rows=row_counts)
def test_a_group_is_never_parted(seed, rows):
    project = mixed(rows, seed, 0.2)
    found = roles(split(project, seed=seed, **SPLITS["group"]))
    sites = values(project, "site")
    assert len({(sites[row], role) for row, role in found.items()}) == len(set(sites))


@given(seed=seeds, rows=row_counts)
def test_time_order_only_ever_predicts_later_rows(seed, rows):
    project = mixed(rows, seed, 0.2)
    made, days = split(project, **SPLITS["time"]), values(project, "day")
    training = days[made.training_rows]
    assert training.max() < days[made.test_rows].min()
    for fold in range(made.folds.count):
        np.testing.assert_array_equal(made.folds.fitting(fold), training < training[made.folds.held_out(fold)].min())


def test_the_defaults():
    assert [len(split(curve(rows, test_fraction=None)).test_rows) for rows in (29, 30, 200)] == [0, 3, 20]
    assert split(curve(7)).folds.count == 7
    held = split(curve(200, test_fraction=None), method="holdout")
    assert (len(held.test_rows), held.folds.sizes[0], held.folds.fitting(0).sum()) == (20, 20, 160)


def test_a_seed_deals_the_same_rows_for_good():
    """Saved projects depend on it."""
    dealt = [roles(split(curve(10, test_fraction=0.2), folds=3, seed=1))[row] for row in range(10)]
    assert dealt == [0, 0, "test", 1, 2, 1, 1, "test", 0, 2]


def test_hold_out_on_drawn_points_does_not_take_the_first_ones():
    project = blank_project()
    for x in range(50):
        project = edits.with_added_row(project, {"x": x, "y": 0})
    held = np.flatnonzero(split(project, method="holdout", validation_fraction=0.3).folds.held_out(0))
    assert len(held) == 15
    assert held.min() < 15 < 35 < held.max()


def test_a_fold_column_gives_the_folds():
    project = edits.with_validation(mixed(inputs=("a",)), fold_column="kind")
    np.testing.assert_array_equal(split(project).folds.labels, values(project, "kind"))
    assert describe_split(project, split(project)) == "No test rows; 3 folds from “kind” on 50 rows."
