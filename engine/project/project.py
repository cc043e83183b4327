"""Everything the user has chosen or edited, as one frozen value. Results are derived from it, never stored."""

import hashlib
import secrets
from typing import Annotated, Literal

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from ..base.arrays import Floats
from ..base.problems import Notice
from ..base.settings import Setting
from ..data.read_as import NOT_READ, ReadAs
from ..data.row_set import RowSet
from ..data.synthetic import Synthetic
from ..data.table import Table
from ..models.recipe import Recipe
from ..validation.settings import Validation
from .board import Board
from .changes import NO_ROWS, Changes
from .figure_style import FigureStyle
from .seek import NOT_SOUGHT, Seek

Goal = Literal["predict", "estimate"]
AskedOutcome = Literal["auto", "number", "yes-no", "count"]
Rule = Literal["auto", "best", "one-se"]
Intervals = Literal["auto", "classical", "calibrated"]
Errors = Literal["auto", "classical", "unequal", "clustered", "serial"]
Metric = Literal["mse", "rmse", "sse", "log loss", "deviance"]  # the last two follow the outcome, and are not chosen

_GOAL = Setting(
    "Goal",
    "To predict, some rows are sealed for a final test. To estimate, every row is fitted and no term is dropped.",
    choices={"predict": "Predict", "estimate": "Estimate"},
)
_RULE = Setting(
    "Rule for choosing",
    "Auto takes the simplest model that the best does not clearly beat. Best has the lowest validation error. "
    "One-SE is the simplest model within one standard error of it.",
    choices={"auto": "Simplest unbeaten", "best": "Best", "one-se": "One-SE"},
)
_ERRORS = Setting(
    "Standard errors",
    "Auto gives the classical ones, unless the residuals show groups, a drift in time or uneven scatter.",
    choices={
        "auto": "Auto",
        "classical": "Classical",
        "unequal": "Unequal scatter",
        "clustered": "Clustered",
        "serial": "Serial",
    },
)
_INTERVALS = Setting(
    "Intervals",
    "Calibrated intervals are as wide as the held-out misses near each prediction. "
    "Classical ones assume that the model is right, and its noise normal and even.",
    choices={"auto": "Auto", "calibrated": "Calibrated", "classical": "Classical"},
)
_BELOW_ZERO = Setting(
    "Allow below zero", "Where y has never been negative, a calibrated interval stops at zero, unless you allow more."
)
_WEIGHTS = Setting(
    "Weights",
    "How much each row counts, in proportion to 1 / its variance: a column, or a formula such as 1/x^2 or 1/sd^2.",
    holds="weights",
)
_OUTCOME = Setting(
    "Kind of y",
    "A yes or no is fitted by logistic regression, and a count by Poisson regression. "
    "Auto takes a y with two values for a yes or no.",
    choices={"auto": "Auto", "number": "Number", "yes-no": "Yes or no", "count": "Count"},
)
_YES = Setting(
    "Counts as yes", "This value of y is yes, and every other is no.", holds="level", unset="1, yes, or the rarer value"
)
_EXPOSURE = Setting("Exposure", "The time or size at risk that each count comes from.", holds="column")
_OUT_OF = Setting("Out of", "The total that y is a part of, such as the number tested.", holds="column")
_THRESHOLD = Setting(
    "Threshold", "A row is called yes where its chance is at least this.", holds="share", low=0, high=1
)
_RANDOMISED = Setting(
    "Assigned at random", "The input whose effect is asked for was assigned at random, so the effect is a cause."
)
_Y_ERROR = Setting(
    "Error bars in y",
    "A column with each row's standard deviation in y. The uncertainties then come from these, and χ² checks them.",
    holds="column",
)
_X_ERROR = Setting("Error bars in x", "The same for x, beside those in y.", holds="column")
_DERIVE = Setting(
    "Derive",
    "Values of your own from the parameters, each with its interval, such as t = ln(2)/k or g = 4*pi^2/slope.",
    holds="values",
)
_BLANK = "Blank canvas"


class Source(Struct, frozen=True):
    """Where the table came from. `identity` outlives edits, so looks at the test rows are counted against it."""

    name: str
    identity: str
    notices: tuple[Notice, ...] = ()
    synthetic: Synthetic | None = None
    read_as: ReadAs = NOT_READ


class Pin(Struct, frozen=True):
    """A model kept for comparison."""

    inputs: tuple[str, ...]
    recipe: Recipe
    complexity: int


class Unknown(Struct, frozen=True):
    """A sample whose x is wanted."""

    name: str
    readings: tuple[float, ...]  # of y, one for each replicate
    dilution: float = 1.0  # what its x is multiplied by


class Decided(Struct, frozen=True, eq=False):
    """What the defaults made of the rows."""

    # What they chose: "folds", "shape", "range", "degree", "size", or a family's "settings".
    codes: frozenset[str] = frozenset()
    fitted_y: Floats | None = None  # of each row of the table, for weights that follow y


class Project(Struct, frozen=True):
    """Rows keep their index for good: deleting or excluding one only marks it.

    `dealt_rows` is how many rows the seed dealt into test set and folds. Later rows were added by hand, and
    join the training rows, so that adding or removing a row moves no other into or out of the test set.
    """

    table: Table
    source: Source
    target: str
    inputs: tuple[str, ...]
    dealt_rows: int
    excluded: RowSet = NO_ROWS
    deleted: RowSet = NO_ROWS
    filter: str = ""  # rows that do not meet this condition are in no set
    changes: Changes = field(default_factory=Changes)
    recipe: Recipe = field(default_factory=Recipe)
    # Other families' settings that are not at their defaults, by name, so that coming back to a family loses nothing.
    remembered: tuple[tuple[str, bool | int | float | str | None], ...] = ()
    validation: Validation = field(default_factory=Validation)
    pins: tuple[Pin, ...] = ()
    complexity: int | None = None  # None follows the rule
    rule: Annotated[Rule, _RULE] = "auto"
    board: Board | None = None
    intervals: Annotated[Intervals, _INTERVALS] = "auto"
    below_zero: Annotated[bool, _BELOW_ZERO] = False
    weights: Annotated[str, _WEIGHTS] = ""
    readings: tuple[float, ...] = ()  # values of y whose x is wanted
    seek: Seek = NOT_SOUGHT
    surface: bool = False  # interactions are tried, and kept where they validate better
    metric: Metric = "rmse"
    along: str | None = None  # the input on the fit plot; None is the first
    colour_by: str | None = None  # the category that colours the fit plot; "" is none, and None leaves it to the plot
    log_x: bool = False  # of the fit plot's axes only: the model is the same
    log_y: bool = False
    figures: tuple[FigureStyle, ...] = ()  # of the plots that were styled for export, the latest last
    goal: Annotated[Goal, _GOAL] = "predict"
    effect: str | None = None  # the input whose effect is the question
    randomised: Annotated[bool, _RANDOMISED] = False
    outcome: Annotated[AskedOutcome, _OUTCOME] = "auto"
    yes: Annotated[str | None, _YES] = None
    exposure: Annotated[str | None, _EXPOSURE] = None
    out_of: Annotated[str | None, _OUT_OF] = None
    threshold: Annotated[float, _THRESHOLD] = 0.5
    errors: Annotated[Errors, _ERRORS] = "auto"
    auto_family: bool = True  # the user has chosen no family, so a named shape may stand in for the polynomial
    set_aside: tuple[tuple[str, str], ...] = ()  # settings that this family refuses, kept for the next
    test_rows: RowSet | None = None  # in place of the seed's, once another file has taken the table's place
    refitted: bool = False  # in a file: the model had been assessed, then fitted to every row
    title: str = ""  # of this analysis, if the user gave one
    y_error: Annotated[str, _Y_ERROR] = ""
    x_error: Annotated[str, _X_ERROR] = ""
    derive: Annotated[str, _DERIVE] = ""
    unknowns: tuple[Unknown, ...] = ()
    other_tabs: tuple["Project", ...] = ()
    tab: int = 0  # this one's place among them
    decided: Decided | None = None  # only on the project that an analysis holds; never saved

    @property
    def plotted_input(self) -> str:
        return self.along if self.along is not None and self.along in self.inputs else self.ungrouped_inputs[0]

    @property
    def group(self) -> str | None:
        """The category that the model is fitted by."""
        return self.recipe.by if self.recipe.by in self.inputs and len(self.inputs) > 1 else None

    @property
    def ungrouped_inputs(self) -> tuple[str, ...]:
        return tuple(name for name in self.inputs if name != group) if (group := self.group) else self.inputs

    @property
    def fills_gaps(self) -> bool:
        """An estimate from filled-in values is biased, and a row that lacks its only input has nothing to go on."""
        if self.recipe.fill_gaps is not None:
            return self.recipe.fill_gaps
        return (self.goal == "predict" or bool(self.recipe.family.horizon)) and len(self.ungrouped_inputs) > 1

    @property
    def is_weighted(self) -> bool:
        return bool(self.weights or self.y_error)

    @property
    def invented(self) -> bool:
        """Simulated or drawn, so that moving a point falsifies nothing."""
        return self.source.synthetic is not None or self.source.name == _BLANK

    @property
    def truth(self) -> Synthetic | None:
        """The generator, while the model still predicts its y from its x."""
        return self.source.synthetic if (self.inputs, self.target) == (("x",), "y") else None


def new_project(
    table: Table,
    name: str,
    target: str,
    inputs: tuple[str, ...],
    notices: tuple[Notice, ...] = (),
    read_as: ReadAs = NOT_READ,
) -> Project:
    return Project(table, Source(name, table_digest(table), notices, None, read_as), target, inputs, table.row_count)


def synthetic_project(synthetic: Synthetic) -> Project:
    project = new_project(synthetic.table(), f"{synthetic.name} (simulated)", "y", ("x",))
    return replace(project, source=replace(project.source, synthetic=synthetic))


def blank_project() -> Project:
    """An empty canvas to draw points on. Each is other data, so it has its own identity."""
    table = Table.of_numbers({"x": np.empty(0), "y": np.empty(0)})
    return Project(table, Source(_BLANK, secrets.token_hex(16)), "y", ("x",), 0)


def table_digest(table: Table) -> str:
    digest = hashlib.sha256()
    for column in table.columns:
        digest.update(np.ascontiguousarray(column.values).data)
    return digest.hexdigest()[:32]
