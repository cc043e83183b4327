"""A project that uses every field of the format, and a way to compare and to damage saved ones."""

import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from msgspec.structs import replace

from engine.base.problems import Notice
from engine.project.edits import with_added_row, with_cells, with_deleted, with_excluded
from engine.project.project import Pin
from engine.validation.settings import Validation
from tests.engine.io.export.cases import project_of
from tests.engine.projects import recipe


def worked_project():
    project = project_of("x", "kind", complexity=3, max_complexity=5, validation=Validation(folds=4, seed=11))
    project = with_added_row(with_cells(project, 5, {"x": np.nan}), {"x": 4, "day": 18500, "kind": 1, "y": 2})
    return replace(
        with_deleted(with_excluded(project, [1, 2]), [2, 3]),
        source=replace(project.source, notices=(Notice("ambiguous-date", "Días “first”."),)),
        pins=(
            Pin(("day",), recipe(family="fourier", period=1256.5), 1),
            Pin(("x",), recipe(family="features", features="sin(x)"), 1),
        ),
        rule="one-se",
        metric="mse",
        along="kind",
    )


def assert_same(loaded, project):
    def cells(table):
        return [(c.name, c.kind, c.levels, np.where(np.isnan(c.values), np.nan, c.values).tobytes()) for c in table]

    assert cells(loaded.table.columns) == cells(project.table.columns)
    assert replace(loaded, table=project.table) == project


def entries_of(raw):
    with ZipFile(BytesIO(raw)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(entries):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_setting(raw, path, value):
    """`path` leads to a value in project.json. The ellipsis removes it."""
    entries = entries_of(raw)
    holder = root = json.loads(entries["project.json"])
    for key in path[:-1]:
        holder = holder[key]
    if value is ...:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return zipped(entries | {"project.json": json.dumps(root)})
