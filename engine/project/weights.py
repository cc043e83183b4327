"""Each row's weight, from a column or a formula in which `x` is the first input and `y` the target."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Bools, Floats, Ints
from ..base.problems import InputError
from ..base.wording import numbered_rows
from ..data.formulas.row_tokens import name_in_formula
from ..data.formulas.rows import columns_named, computed_column, with_names
from ..data.table import Table
from .error_bars import check_error_bars
from .outcomes import listed_rows, response_of
from .project import Project

_WIDEST = 1e100  # the heaviest weight over the lightest, and either over 1


class Weighting(Struct, frozen=True, eq=False):
    formula: str
    table: Table  # the columns that it reads, under the names that it uses
    sources: tuple[str, ...]  # the same columns, under their own
    inputs: tuple[str, ...]
    target: str
    is_absolute: bool = False  # it comes from error bars, so the variances are known and not only their proportions
    unit: float = 1.0  # what every weight is divided by

    @classmethod
    def of(cls, project: Project) -> "Weighting | None":
        check_error_bars(project)
        if name := project.y_error:
            bars = Table((project.table.column(name),))
            return cls(f"1/{name_in_formula(name)}^2", bars, (name,), project.inputs, project.target, True)
        if not project.weights:
            return None
        aliases, table = _with_aliases(project)
        try:
            names = columns_named(project.weights, table)
            is_number = computed_column("", project.weights, table.take(np.arange(0))).kind == "number"
        except InputError as error:
            error.args, error.topic = (f"In the weights: {error}",), "model"
            raise
        if not (names and is_number):
            raise InputError("The weights must be a column of numbers, or a formula of one such as 1/x^2.", "model")
        sources = tuple(aliases.get(name, name) for name in names)
        found = cls(project.weights, Table(tuple(map(table.column, names))), sources, project.inputs, project.target)
        return found._averaging_one(listed_rows(project)) if is_surveyed(project) and not found.reads_y else found

    def _averaging_one(self, rows: Bools) -> "Weighting":
        """A likelihood would take a weight of 5,000 for as many cases, and a penalty would count for nothing."""
        weights = computed_column("", self.formula, self.table).values[rows]
        weights = weights[_are_usable(weights)]
        return replace(self, unit=float(weights.mean())) if len(weights) else self

    @property
    def reads_y(self) -> bool:
        return self.target in self.sources

    def of_rows(self, rows: Ints, fitted: Floats | None = None) -> Floats:
        """The `fitted` values of these rows stand in for y, wherever they give a weight."""
        table = self.table.take(rows)
        weights = computed_column("", self.formula, table).values
        if fitted is not None and self.reads_y:
            y = table.columns[self.sources.index(self.target)]
            # A fit that passes near zero would hand one row all the weight.
            floor = np.abs(y.values[y.values != 0]).min(initial=np.inf) / 2
            fitted = (
                np.maximum(fitted, floor) if y.values.min() >= 0 else np.copysign(np.fmax(abs(fitted), floor), fitted)
            )
            columns = (
                replace(own, values=fitted) if name == self.target else own
                for own, name in zip(table.columns, self.sources, strict=True)
            )
            following = computed_column("", self.formula, Table(tuple(columns))).values
            weights = np.where(following > 0, following, weights)
        if len(failing := rows[~_are_usable(weights)]):
            cause = f"The weight {self.formula} is not a positive number in {numbered_rows(failing)}."
            raise InputError(f"{cause} Change the formula, or filter those rows out.", "model")
        return weights / self.unit

    @property
    def follows_the_model(self) -> bool:
        """Whether a new row's weight is known from its inputs and its prediction."""
        return set(self.sources) <= {*self.inputs, self.target}

    def of_cases(self, x: Floats, predictions: Floats) -> Floats:
        """NaN where it is not known."""
        if not self.follows_the_model:
            return np.full(len(x), np.nan)
        known = {self.target: predictions, **dict(zip(self.inputs, x.T, strict=True))}
        columns = (replace(own, values=known[name]) for own, name in zip(self.table.columns, self.sources, strict=True))
        weights = computed_column("", self.formula, Table(tuple(columns))).values
        return np.where(weights > 0, weights / self.unit, np.nan)


def is_surveyed(project: Project) -> bool:
    """Whether a settled project weights a yes or no, or a count. True frequencies have been written out as rows."""
    return bool(project.weights and response_of(project))


def _are_usable(weights: Floats) -> Bools:
    return (weights > 1 / _WIDEST) & (weights < _WIDEST)


def with_weights(project: Project, text: str) -> Project:
    """Empty text counts every row alike. A formula with a mistake is refused."""
    project = replace(project, weights=text.strip())
    if project.weights:
        project = replace(project, y_error="", x_error="")
    Weighting.of(project)
    return project


def weight_columns(project: Project) -> tuple[str, ...]:
    """Empty too for a formula that cannot be read, which the analysis will refuse."""
    if project.y_error:
        return tuple(filter(None, [project.y_error, project.x_error]))
    try:
        return weighting.sources if (weighting := Weighting.of(project)) else ()
    except InputError:
        return ()


def weights_with_names(project: Project, names: Mapping[str, str]) -> str:
    """The formula after some columns have been renamed."""
    is_sound = project.weights and weight_columns(project)
    return with_names(project.weights, _with_aliases(project)[1], names) if is_sound else project.weights


def _with_aliases(project: Project) -> tuple[dict[str, str], Table]:
    table, roles = project.table, dict(zip("yx", (project.target, *project.ungrouped_inputs), strict=False))
    aliases = {alias: name for alias, name in roles.items() if table.find(alias) is None}
    added = (replace(table.column(name), name=alias) for alias, name in aliases.items())
    return aliases, Table((*table.columns, *added))
