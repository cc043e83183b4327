"""The recovery copy of a large table holds only what changed, and still gives back everything."""

import numpy as np
import pytest

from engine.analysis.seal.looks import Looks
from engine.base.problems import InputError
from engine.base.progress import unreported
from engine.data.table import Column, Table
from engine.io.save import journal
from engine.project import columns, edits
from tests.engine.io.save.kept import assert_same

ROWS = 20_000


@pytest.fixture
def project(monkeypatch):
    monkeypatch.setattr(journal, "LEAST_CELLS", 100)
    values = np.random.default_rng(0).normal(size=(3, ROWS))
    return edits.opened_table(Table(tuple(map(Column, "xzy", ["number"] * 3, values))), "large.csv")


def test_each_edit_costs_little_and_comes_back_whole(project, tmp_path):
    keeper, path, bases = journal.Journal(), tmp_path / "work.foldlab", set()
    for edit in (
        lambda project: project,
        lambda project: edits.with_cells(project, 7, {"x": np.nan, "y": 2.5}),
        lambda project: edits.with_added_row(project, {"x": 1.0, "y": 2.0}),
        lambda project: columns.with_name(edits.with_deleted(project, [3]), "z", "depth"),
    ):
        project = edit(project)
        keeper.write(project, Looks(), path, unreported)
        bases |= set(tmp_path.glob("*.f64"))
        assert path.stat().st_size < 1.1 * 8 * ROWS
        assert_same(journal.recovered_project(path, unreported)[0], project)
    assert len(bases) == 1


def test_a_copy_whose_table_is_cut_short_is_refused(project, tmp_path):
    journal.Journal().write(project, Looks(), path := tmp_path / "work.foldlab", unreported)
    (base,) = tmp_path.glob("*.f64")
    base.write_bytes(base.read_bytes()[:-8])
    with pytest.raises(InputError, match="damaged"):
        journal.recovered_project(path, unreported)
