"""Where a step's rows come from. Steps that share one of these also share what is done to its rows."""

from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.problems import InputError
from ...base.settings import MAX_SEED
from ...base.wording import capitalised
from ...data.synthetic import Synthetic
from ...data.table import Table
from ...io.examples import list_examples
from ...project import edits
from ...project.columns import with_name, with_unit
from ...project.project import Project, new_project, synthetic_project, table_digest
from ..simulations.future import simulated_prices
from ..simulations.visits import simulated_visits

# The examples' columns that need more than a capital and spaces, each with its unit.
_TITLES = {
    "price": ("Price", "$"),
    "living_area": ("Living area", "sq ft"),
    "mpg": ("Miles per gallon", ""),
    "nonfarm": ("Jobs", "thousands"),
    "co2": ("CO₂", "ppm"),
}


class Generated(Struct, frozen=True, eq=False):
    source: Synthetic
    even: bool = False  # x is evenly spaced, not random


class Prices(Struct, frozen=True, eq=False):
    seed: int = 0


class Visits(Struct, frozen=True, eq=False):
    seed: int = 0


class Bundled(Struct, frozen=True, eq=False):
    """One of the program's examples, or its first rows."""

    key: str
    rows: int | None = None
    titled: bool = False  # its columns take names that read well from the back row


class Typed(Struct, frozen=True, eq=False):
    x: tuple[float, ...]
    y: tuple[float, ...]


class Saved(Struct, frozen=True, eq=False):
    project: Project


Data = Generated | Prices | Visits | Bundled | Typed | Saved
NO_DATA = Typed((0.0, 1.0, 2.0), (0.0, 1.0, 0.0))  # of a step that is only words or a picture


def project_of(data: Data, examples: Path) -> Project:
    """A lesson keeps the lectures' own rules, unless its rows come with a project."""
    return data.project if isinstance(data, Saved) else edits.with_textbook_settings(_rows_of(data, examples))


def _rows_of(data: Generated | Prices | Visits | Bundled | Typed, examples: Path) -> Project:
    match data:
        case Generated(source, even):
            return _generated(source, even)
        case Prices(seed):
            return edits.reshuffled(_pairs(simulated_prices(seed), "Stock price (simulated)"), seed)
        case Visits(seed):
            return edits.reshuffled(_pairs(simulated_visits(seed), "Patients (simulated)"), seed)
        case Bundled():
            return _example(data, examples)
        case Typed(x, y):
            return _pairs(Table.of_numbers({"x": np.array(x), "y": np.array(y)}), "Points")


def regenerated(project: Project, data: Data, source: Synthetic) -> Project:
    return edits.with_data_of(project, _generated(source, isinstance(data, Generated) and data.even))


def is_simulated(project: Project, data: Data) -> bool:
    return project.truth is not None or isinstance(data, Prices | Visits)


def reseeded(data: Data, seed: int) -> Data:
    """Another sample, where the rows are simulated."""
    match data:
        case Generated(source):
            return replace(data, source=replace(source, seed=seed))
        case Prices() | Visits():
            return replace(data, seed=seed)
        case Saved(project) if project.truth:
            return Saved(regenerated(project, data, replace(project.truth, seed=seed)))
    return data


def redrawn(project: Project, data: Data) -> Project:
    """A new sample where the rows are simulated, and otherwise a new shuffle."""
    if source := project.truth:
        return regenerated(project, data, replace(source, seed=(source.seed + 1) % (MAX_SEED + 1)))
    project = edits.reshuffled(project)
    if isinstance(data, Prices | Visits):
        return edits.with_data_of(project, project_of(reseeded(data, project.validation.seed), Path()))
    return project


def _generated(source: Synthetic, even: bool) -> Project:
    project = synthetic_project(source)
    if not even:
        return project
    x, y = (column.values for column in project.table.columns)
    spaced = np.linspace(source.low, source.high, source.rows)
    table = Table.of_numbers({"x": spaced, "y": source.true_values(spaced) + y - source.true_values(x)})
    return replace(project, table=table, source=replace(project.source, identity=table_digest(table)))


def _pairs(table: Table, name: str) -> Project:
    return new_project(table, name, table.columns[1].name, (table.columns[0].name,))


def _example(data: Bundled, folder: Path) -> Project:
    example = next((example for example in list_examples(folder) if example.key == data.key), None)
    if example is None:
        raise InputError(f"This step needs an example called “{data.key}”, which is not installed. Update Foldlab.")
    table = Table(tuple(replace(c, values=c.values[: data.rows]) for c in example.project().table.columns))
    project = new_project(table, example.title, example.y, (example.x,))
    for name in table.by_name if data.titled else ():
        title, unit = _TITLES.get(name, (capitalised(name.replace("_", " ")), ""))
        project = with_unit(with_name(project, name, title), title, unit)
    return project
