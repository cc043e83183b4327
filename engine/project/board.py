"""What a search found. It takes seconds, so unlike other results it is kept in the project."""

from msgspec import Struct

from ..models.recipe import Recipe
from ..models.scales import ScaleName


class Showing(Struct, frozen=True):
    """How held-out predictions of a yes or no, a share or a count did. Each kind has its own figures."""

    accuracy: float | None = None  # at a threshold of a half
    auc: float | None = None
    miss: float | None = None  # the RMSE of the share, or of the count


class Entry(Struct, frozen=True):
    name: str
    recipe: Recipe
    complexity: int
    cv_mse: float
    cv_se: float
    # For a winner: its typical miss when the choice is made again in each fold, over its own.
    optimism: float | None = None
    accuracy: float | None = None  # of its held-out calls, for a yes or no
    nested: Showing | None = None  # for a winner, when the choice is made again in each fold


class Board(Struct, frozen=True):
    rows_digest: str  # it holds only while the training rows and their folds have this digest
    entries: tuple[Entry, ...]  # lowest error first
    chosen: int  # the most accurate
    simplest: int  # of those within one standard error of the first
    mean_mse: float
    left_out: tuple[str, ...] = ()  # sentences
    complete: bool = False  # every entry has been tried
    nested_mse: float | None = None  # of the whole search
    nested_se: float = 0.0
    beats_mean: bool | None = None  # by a standard error of its gain, fold by fold
    readable: int | None = None  # the best readable entry, once that is worth showing
    fixed_scale: ScaleName | None = None  # the user's, which every entry kept
    nested_accuracy: float | None = None

    @property
    def winner(self) -> Entry:
        return self.entries[self.chosen]

    @property
    def readable_winner(self) -> Entry:
        return self.winner if self.readable is None else self.entries[self.readable]

    def nested_mse_of(self, entry: Entry) -> float | None:
        """For either winner: its error, with the choice allowed for."""
        if entry == self.winner:
            return self.nested_mse
        power = 2 if entry.recipe.objective.outcome == "number" else 1  # only a squared error is quoted by its root
        return None if entry.optimism is None else entry.cv_mse * entry.optimism**power

    @property
    def cost_of_readability(self) -> float:
        """How much larger the readable winner's error is, as a share of the most accurate model's."""
        best, readable = (self.nested_mse_of(entry) or entry.cv_mse for entry in (self.winner, self.readable_winner))
        return float(self.winner.recipe.objective.size(readable / best)) - 1 if best else 0.0

    def place_of(self, recipe: Recipe, complexity: int | None) -> int | None:
        models: list[tuple[Recipe, int | None]] = [(entry.recipe.up_to(0), entry.complexity) for entry in self.entries]
        return models.index(model) if (model := (recipe.up_to(0), complexity)) in models else None

    @property
    def finds_nothing(self) -> bool:
        if self.beats_mean is not None:
            return not self.beats_mean
        return self.nested_mse is not None and self.nested_mse + self.nested_se >= self.mean_mse
