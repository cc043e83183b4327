"""The example data sets that ship with the program."""

import csv
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from ..data.table import Column, Table
from ..project.edits import with_family, with_groups, with_inputs, with_model
from ..project.goals import with_question
from ..project.project import Project, new_project
from ..project.shape_trials import with_curve


class Example(Struct, frozen=True, eq=False):
    """A table to open, with the columns to show first."""

    key: str
    title: str
    description: str
    path: Path
    x: str
    y: str
    job: Literal["curve", "measure", "table", "effect", "forecast"] = "curve"
    other_inputs: Sequence[str] = ()
    model: Mapping[str, Any] = field(default_factory=dict)
    family: str = ""
    curve: str = ""
    by: str | None = None
    yes: str | None = None
    weights: str = ""
    readings: Sequence[float] = ()

    def worked(self) -> Project:
        """Set up for its job."""
        project = with_model(with_inputs(self.project(), [self.x, *self.other_inputs]), **self.model)
        project = replace(with_groups(project, self.by), weights=self.weights, readings=tuple(self.readings))
        if self.job in ("forecast", "measure", "effect") and self.yes is None:
            project = with_question(project, self.job)
        if self.family:
            project = with_family(project, self.family)
        return with_curve(project, self.curve) if self.curve else project

    def project(self) -> Project:
        """The bundled files are clean, so they skip the full reader, whose imports would slow the launch."""
        with self.path.open(encoding="utf-8", newline="") as file:
            columns = tuple(_column(name, cells) for name, *cells in zip(*csv.reader(file), strict=True))
        return replace(new_project(Table(columns), self.title, self.y, (self.x,)), yes=self.yes)


def list_examples(folder: Path) -> tuple[Example, ...]:
    """The examples that the folder's examples.json describes, in its order."""
    entries = json.loads((folder / "examples.json").read_text(encoding="utf-8"))
    return tuple(Example(path=folder / entry.pop("file"), **entry) for entry in entries)


def _column(name: str, cells: Sequence[str]) -> Column:
    with suppress(ValueError):
        return Column(name, "number", np.array(cells, float))
    with suppress(ValueError):
        return Column(name, "date", np.array(cells, "datetime64[D]").astype(float))
    levels, codes = np.unique(cells, return_inverse=True)
    return Column(name, "category", codes.astype(float), tuple(levels.tolist())).in_order()
