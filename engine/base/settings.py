"""The choices that define a model and its validation."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from .problems import InputError

FamilyName = Literal["polynomial", "features", "spline", "fourier", "ridge"]
Method = Literal["kfold", "loo", "holdout", "time", "group", "duplicates"]
Rule = Literal["best", "one-se"]
Metric = Literal["mse", "rmse", "sse"]

MAX_DEGREE = 40
MAX_FOLDS = 500
MAX_SEED = 2**31 - 1
DEFAULT_FOLDS = 10
DEFAULT_TEST_FRACTION = 0.1
MIN_ROWS_FOR_TEST = 30


@dataclass(frozen=True)
class Model:
    family: FamilyName = "polynomial"
    max_complexity: int = 10  # the highest degree, or the most knots or harmonics
    intercept: bool = True
    interactions: bool = False
    features: str = ""
    keep_top: int | None = None
    ridge_degree: int = 10
    trend_degree: int = 1  # of the polynomial under Fourier terms
    period: float | None = None  # of Fourier terms; None is a year for long runs of dates, else the span of x

    def up_to(self, complexity: int) -> "Model":
        """The same family, with no candidates beyond this one where that saves work."""
        return replace(self, max_complexity=min(complexity, MAX_DEGREE))

    def check(self) -> None:
        _require(
            self.family in get_args(FamilyName), f"“{self.family}” is not a model family. Use polynomial.", "model"
        )
        for name, value, lowest in (
            ("highest degree", self.max_complexity, 0),
            ("ridge degree", self.ridge_degree, 1),
            ("trend degree", self.trend_degree, 0),
        ):
            message = f"The {name} is {value}. Choose one from {lowest} to {MAX_DEGREE}."
            _require(lowest <= value <= MAX_DEGREE, message, "model")
        _require(self.keep_top is None or self.keep_top >= 1, "Screening must keep an input. Keep 1 or more.", "model")
        in_range = self.period is None or 1e-50 < self.period < 1e50
        _require(in_range, f"The period is {self.period}. Give a positive length in the units of x.", "model")


@dataclass(frozen=True)
class Validation:
    method: Method = "kfold"
    folds: int | None = None  # None is 10, or as many as the rows allow
    test_fraction: float | None = None  # None is 10%, or no test rows in a small table
    validation_fraction: float = 0.1
    seed: int = 0
    fold_column: str | None = None
    group_column: str | None = None
    time_column: str | None = None  # None orders by the first input

    @property
    def column(self) -> str | None:
        """The column that this method reads, if any."""
        return {"kfold": self.fold_column, "group": self.group_column, "time": self.time_column}.get(self.method)

    def check(self) -> None:
        for holds, message in (
            (self.method in get_args(Method), f"“{self.method}” is not a validation method. Use kfold."),
            (self.folds is None or self.folds >= 2, f"Cross-validation cannot use {self.folds} folds. Use 2 or more."),
            (
                self.test_fraction is None or 0 <= self.test_fraction < 1,
                f"The test fraction is {self.test_fraction}. Give a share from 0 to under 1, such as 0.1.",
            ),
            (
                0 < self.validation_fraction < 1,
                f"The validation fraction is {self.validation_fraction}. Give a share between 0 and 1, such as 0.1.",
            ),
            (0 <= self.seed <= MAX_SEED, f"The seed is {self.seed}. Give a whole number from 0 to {MAX_SEED}."),
            (
                self.method != "group" or self.group_column is not None,
                "A grouped split needs a group column. Choose the column that says which rows belong together.",
            ),
        ):
            _require(holds, message, "validation")


def _require(holds: bool, message: str, topic: str) -> None:
    if not holds:
        raise InputError(message, topic)
