"""How rows are to be split."""

from typing import Annotated, Literal

from ..base.settings import MAX_SEED, Setting, Settings

Method = Literal["auto", "kfold", "loo", "holdout", "time", "group", "replicates", "duplicates"]

MAX_FOLDS = 500
DEFAULT_FOLDS = 10
DEFAULT_TEST_FRACTION = 0.1
MIN_ROWS_FOR_TEST = 30
COLUMN_SETTINGS = {"kfold": "fold_column", "group": "group_column", "time": "time_column"}  # by method

_METHOD = Setting(
    "Validation method",
    "k-fold holds out each of k parts in turn, leave-one-out each row, and hold-out a single part. "
    "Auto is k-fold, unless the rows come in groups, repeat each other or run in time order.",
    choices={
        "auto": "Auto",
        "kfold": "k-fold",
        "loo": "Leave-one-out",
        "holdout": "Hold-out",
        "time": "In time order",
        "group": "By group",
        "replicates": "Replicates together",
        "duplicates": "Duplicates together",
    },
)
_FOLDS = Setting(
    "Number of folds",
    "With few folds, each fit sees fewer rows, and the error comes out pessimistic.",
    unset=f"{DEFAULT_FOLDS}, or as the rows allow",
    low=2,
)
_TEST = Setting(
    "Test fraction",
    "The share of rows that is sealed away, to score the final model once.",
    holds="share",
    unset=f"{DEFAULT_TEST_FRACTION}; 0 under {MIN_ROWS_FOR_TEST} rows, or to estimate",
    low=0,
    high=1,
    excluded=(1,),
)
_HELD = Setting(
    "Validation fraction",
    "The share of all rows that hold-out validates on.",
    holds="share",
    low=0,
    high=1,
    excluded=(0, 1),
)
_SEED = Setting("Seed", "The same seed always gives the same test rows and folds.", low=0, high=MAX_SEED)
_FOLD_COLUMN = Setting("Fold column", "It gives each row's fold.", holds="column")
_GROUP_COLUMN = Setting("Group column", "Rows with the same value in it stay together.", holds="column")
_TIME_COLUMN = Setting("Time column", "It puts the rows in order.", holds="column", unset="a date or year")
_WARM_UP = Setting(
    "Always fitted",
    "In time order, the earliest share of the rows that every fold fits. With 0, the first fits one block.",
    holds="share",
    low=0,
    high=1,
    excluded=(1,),
)


class Validation(Settings, frozen=True):
    method: Annotated[Method, _METHOD] = "auto"
    folds: Annotated[int | None, _FOLDS] = None
    test_fraction: Annotated[float | None, _TEST] = None
    validation_fraction: Annotated[float, _HELD] = 0.1
    seed: Annotated[int, _SEED] = 0
    fold_column: Annotated[str | None, _FOLD_COLUMN] = None
    group_column: Annotated[str | None, _GROUP_COLUMN] = None
    time_column: Annotated[str | None, _TIME_COLUMN] = None
    warm_up: Annotated[float, _WARM_UP] = 0.0

    @property
    def column(self) -> str | None:
        """The column that this method reads, if any."""
        method = "kfold" if self.method == "auto" else self.method
        return getattr(self, COLUMN_SETTINGS[method]) if method in COLUMN_SETTINGS else None
