"""Every view either draws or says why it cannot, whatever the model, the split and the data."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.data.table import Column, Table
from engine.project.edits import with_model, with_validation
from engine.project.project import new_project


def of(x, y):
    x = x if isinstance(x, Column) else Column("x", "number", np.array(x, float))
    return new_project(Table((x, Column("y", "number", np.array(y, float)))), "awkward", "y", ("x",))


NOISE = np.random.default_rng(0).normal(size=24)
PLAIN = with_model(of(np.arange(24), NOISE), max_complexity=3)
PROJECTS = {
    "two rows": of([1, 2], [1, 3]),
    "as many terms as rows": replace(of([1, 2, 3, 4], [1, 3, 2, 7]), complexity=3),
    "constant y": of(range(8), [5] * 8),
    "huge": of(np.arange(24) * 1e40, NOISE * 1e45),
    "tiny beside a large offset": of(np.arange(24), 1e9 + NOISE * 1e-3),
    "a category": replace(of(Column("x", "category", np.arange(24.0) % 3, ("a", "<b>", "c")), NOISE), complexity=1),
    "nothing at all": replace(with_model(PLAIN, intercept=False), complexity=0),
    "far too complex": replace(with_model(of(np.arange(24), NOISE), max_complexity=19), complexity=19),
    "ridge": with_model(PLAIN, family="ridge"),
    "spline over time": replace(
        with_validation(with_model(PLAIN, family="spline"), method="time", folds=2), complexity=3
    ),
    "waves, held out": with_validation(with_model(PLAIN, family="fourier"), method="holdout"),
}
REASONS = {
    "learning": "This model",
    "matters": "uses no input",
    "qq": "has no residuals",
    "residuals": "has no residuals",
    "shuffles": "not random",
    "unusual": "no row stands out",
}


@pytest.mark.parametrize("project", PROJECTS.values(), ids=PROJECTS)
def test_each_view_draws_or_explains(bench, project, monkeypatch):
    monkeypatch.setattr("gui.pages.explain.shuffles.SHUFFLES", 3)
    bench.document.load(project)
    bench.settle()
    assert bench.document.problem is None
    for key in (
        key for key, entry in bench.tabs.entries.items() if not entry.applies or entry.applies(bench.document.analysis)
    ):
        view = bench.open(key)
        view = view.effect if key == "matters" else view
        body = getattr(view, "plot", None) or getattr(view, "table", None) or view.sheets[0]
        drawn = body.layers if hasattr(view, "plot") else body.model().rowCount()
        assert drawn or REASONS.get(key, "never blank") in body.message, key
