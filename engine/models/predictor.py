"""A fitted model, and how it describes itself. It overrides what it knows; the rest is left out of every result."""

from collections.abc import Mapping, Sequence
from typing import Literal, Protocol

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats
from ..data.formulas.syntax import Node
from ..data.sample import Sample, Variable
from ..linalg.sparse import Matrix
from .coefficients import Coefficients, Linear
from .steps import Selected
from .terms import Frame, Term

# A loose one has an interval too wide to mean anything. An undetermined one has no value at all.
Standing = Literal["estimated", "fixed", "at a bound", "loose", "undetermined"]
# "place" is a value of x, which for a date is a date; "x" is a distance along it.
Unit = Literal["y", "place", "x", "1/x", "y/x", "y*x", ""]


class Coefficient(Struct, frozen=True, eq=False):
    """A row of a model's tidy table: the same columns for every model, with NaN for what is not known."""

    name: str
    value: float
    standard_error: float = np.nan
    low: float = np.nan  # of the 95% interval
    high: float = np.nan
    p_value: float = np.nan  # two-sided, against 0
    standing: Standing = "estimated"
    term: Term | None = None  # what it multiplies; None for a named parameter
    label: str = ""  # where the field does not write it as it is typed
    meaning: str = ""
    unit: Unit = ""
    derived: bool = False  # it follows from the others
    headline: bool = False  # it is what people fit this model for
    level: str = ""  # the group that it belongs to
    beside: bool = False  # it is reported together with the headline
    is_users: bool = False  # derived by the user's own formula
    shared: bool = False  # it is common to every group
    in_logs: bool = False  # its interval, and any comparison, is worked out in logarithms
    loading: Floats | None = None  # its gradient in `basis` coordinates


class Covariance(Protocol):
    def errors(self, loadings: Floats) -> tuple[Floats, Floats]:
        """Standard errors and degrees of freedom, of quantities whose gradients in `basis` coordinates are the rows."""


def intervals(values: Floats, loadings: Floats, covariance: Covariance) -> Floats:
    """(quantities, 4): the standard error, the 95% limits and the p-value of each, by Student's t."""
    from scipy.special import stdtr, stdtrit

    with np.errstate(all="ignore"):
        errors, freedom = covariance.errors(loadings)
        margins = stdtrit(freedom, 0.975) * errors
        p_values = np.where(errors > 0, 2 * stdtr(freedom, -np.abs(values / errors)), np.nan)
        return np.column_stack([errors, values - margins, values + margins, p_values])


class Expression(Struct, frozen=True, eq=False):
    """A formula that is not a sum of terms. Its constants stand in the tree as inputs, after the real ones."""

    tree: Node
    inputs: Sequence[int]
    constants: Mapping[int, float]
    template: str = ""  # the same in its parameters' names, where the user has not typed it
    for_code: Mapping[int, float] | None = None  # constants for the same curve, where these would divide by zero


class Levels(Struct, frozen=True, eq=False):
    """A fit by group, as one predictor for each level. They take the inputs without the group."""

    group: int  # the input that holds the levels
    others: Selected
    fits: Mapping[int, "Predictor"]
    independent: bool  # each was fitted to its own rows alone
    unfitted: Mapping[int, str] = {}  # the reason, for each level that has no answer of its own
    shares: bool = False  # each has parameters of its own, and some in common


class Predictor:
    """It takes the prepared inputs, and predicts on the fitted scale."""

    __slots__ = ()

    def predict(self, x: Floats) -> Floats:
        """(rows, inputs) -> (rows,)."""
        raise NotImplementedError

    @property
    def parameters(self) -> float:
        """How many it fitted; under a penalty, the effective number. NaN if it cannot tell how sure it is."""
        return np.nan

    @property
    def is_penalised(self) -> bool:
        """Unless this is False, it may be biased on purpose, and Student's standard errors do not hold."""
        return True

    def basis(self, x: Floats) -> Floats:
        """(rows, rank): the Jacobian, in coordinates that make it orthonormal on the weighted fitting rows.

        Every unpenalised predictor has one.
        """
        raise NotImplementedError

    def fitting_basis(self, x: Floats) -> Matrix:
        """The same at rows that it was fitted to, where it may be sparse."""
        return self.basis(x)

    def leverage(self, x: Floats) -> Floats:
        """The variance of each prediction, in units of σ²."""
        return np.full(len(x), np.nan) if self.is_penalised else np.asarray((self.basis(x) ** 2).sum(axis=1))

    @property
    def common(self) -> int:
        """How many of its basis's first columns it shares with the other groups' fits."""
        return 0

    def components(self, x: Floats) -> list[Floats]:
        """Curves that are worth drawing beside it, such as the peaks that it is the sum of."""
        return []

    def limits(self, x: Floats) -> Floats | None:
        """(2, rows): its own 95% prediction interval, if it does not want one from its held-out residuals."""
        return None

    def tidy(self, sample: Sample, covariance: Covariance) -> list[Coefficient]:
        """Its terms or parameters. `sample` holds the rows that it was fitted to."""
        return []

    def expansion(self, frame: Frame, refine_on: Sample | None = None) -> Coefficients | None:
        """Its formula, if that is a sum of terms."""
        return None

    @property
    def term_count(self) -> int:
        """Of its expansion, which can be slow to write out."""
        return 0

    @property
    def expression(self) -> Expression | None:
        """Its formula, if that is any other."""
        return None

    @property
    def objection(self) -> str | None:
        """Why it is no answer, though it may predict."""
        return None

    @property
    def linear(self) -> Linear | None:
        return None

    @property
    def levels(self) -> Levels | None:
        return None

    @property
    def typical(self) -> "Predictor":
        """Of a fit by group, one that is like every level's. Any other is its own."""
        return self

    def reads(self, variables: Sequence[Variable]) -> list[int]:
        """The inputs that it needs."""
        return list(range(len(variables)))


class _Mapped(Struct, frozen=True, eq=False):
    whole: Covariance
    mapping: Floats

    def errors(self, loadings: Floats) -> tuple[Floats, Floats]:
        return self.whole.errors(loadings @ self.mapping)


def tidy_within(part: Predictor, sample: Sample, whole: Covariance, mapping: Floats) -> list[Coefficient]:
    """The rows of one part of a model. `mapping` takes the part's basis to that of the whole."""
    rows = part.tidy(sample, _Mapped(whole, mapping))
    return [row if row.loading is None else replace(row, loading=row.loading @ mapping) for row in rows]
