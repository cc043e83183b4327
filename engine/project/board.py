"""What a search found. It takes seconds, so unlike other results it is kept in the project."""

from msgspec import Struct

from ..models.recipe import Recipe


class Entry(Struct, frozen=True):
    name: str
    recipe: Recipe
    complexity: int
    cv_mse: float
    cv_se: float


class Board(Struct, frozen=True):
    rows_digest: str  # it holds only while the training rows and their folds have this digest
    entries: tuple[Entry, ...]  # lowest error first
    chosen: int
    simplest: int  # of those within one standard error of the first
    mean_mse: float
    left_out: tuple[str, ...] = ()  # sentences
    complete: bool = False  # every entry has been tried
    nested_mse: float | None = None  # of the whole search
    nested_se: float = 0.0
    gain_se: float | None = None  # of its gain over the mean, fold by fold

    @property
    def winner(self) -> Entry:
        return self.entries[self.chosen]

    def place_of(self, recipe: Recipe, complexity: int) -> int | None:
        models = [(entry.recipe.up_to(0), entry.complexity) for entry in self.entries]
        return models.index(model) if (model := (recipe.up_to(0), complexity)) in models else None

    @property
    def finds_nothing(self) -> bool:
        margin = self.nested_se if self.gain_se is None else self.gain_se
        return self.nested_mse is not None and self.nested_mse + margin >= self.mean_mse * (1 - 1e-9)
