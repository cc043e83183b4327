import random

import numpy as np
import pytest

from engine.data.table import Column, Table
from engine.project import columns, edits
from gui.state import history as module
from gui.state.history import History

ROWS = 10_000


@pytest.fixture
def history():
    values = np.random.default_rng(0).normal(size=(3, ROWS))
    return History(edits.opened_table(Table(tuple(map(Column, "xzy", ["number"] * 3, values))), "large.csv"))


def contents(project):
    return {column.name: column.values.tobytes() for column in project.table.columns}, project.deleted


def test_any_walk_through_the_steps_gives_each_table_back(history):
    chance, seen, at = random.Random(0), [contents(history.project)], 0
    changes = [
        lambda project, n: edits.with_cells(project, n, {"x": n / 3}),
        lambda project, n: edits.with_added_row(project, {"x": float(n)}),
        lambda project, n: edits.with_deleted(project, [n]),
        lambda project, n: columns.with_computed(project, f"c{n}", f"x + {n}"),
    ]
    for step in range(150):
        move = chance.random()
        if move < 0.3 and history.past:
            history.undo()
            at -= 1
        elif move < 0.55 and history.future:
            history.redo()
            at += 1
        else:
            history.push(chance.choice(changes)(history.project, step), "Edit")
            seen[at + 1 :] = [contents(history.project)]
            at += 1
        assert contents(history.project) == seen[at]


def test_a_step_keeps_only_what_changed(history):
    for row in range(20):
        history.push(edits.with_added_row(edits.with_cells(history.project, row, {"x": 0.5}), {"y": 1.0}), "Edit")
    assert 0 < sum(step.size for step in history.past) < 1000


def test_the_oldest_steps_go_once_the_budget_is_spent(history, monkeypatch):
    monkeypatch.setattr(module, "MOST_BYTES", 3 * 8 * ROWS)
    for power in range(8):
        x, *others = history.project.table.columns
        table = Table((Column("x", "number", x.values + 1), *others))
        history.push(edits.opened_table(table, "large.csv"), f"Step {power}")
    assert [step.text for step in history.past] == ["Step 4", "Step 5", "Step 6", "Step 7"]
