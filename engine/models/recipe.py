"""A recipe is all that defines a model before it meets data: steps, a scale for y, a loss, groups and a family."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from ..base.arrays import Ints
from ..base.problems import InputError
from ..base.settings import Setting, Settings, changed, check, declared, values_of
from ..base.wording import numbered_rows
from ..data.sample import Sample, Variable
from .by_group import ByGroup, Grouping
from .crossed import Crossed, Pair
from .errors_in_x import orthogonal_path
from .family import Axis, Family, Option, Path
from .fit import Fits, Preparation
from .linear import LinearFamily
from .losses.irls import reweighted_path
from .losses.loss import Loss, Outcome
from .losses.registry import LossTitles, losses, usual_loss
from .polynomial import Polynomial
from .registry import families, family_settings
from .scales import SCALES, Scale, ScaleName
from .steps import FillGaps, Screen, Step, Without, transformed

_SCALE = Setting(
    "Scale of y",
    "Fit the logarithm or root of y. That often suits prices and counts, whose scatter grows with their size. "
    "Errors and predictions stay in y's own units, so you can see whether it helps.",
    flag="--transform-y",
    choices={"log": "Logarithm", "sqrt": "Square root"},
    unset="As it is",
)
_FILL = Setting(
    "Fill gaps",
    "Keep rows that lack some inputs. A missing number takes the median, and the model is told that it was missing. "
    "Each fold finds its own medians, so nothing leaks.",
    unset="to predict from several inputs",
    several_inputs=True,
)
_KEEP = Setting(
    "Number of inputs to keep",
    "Keep only this many numbers: those most correlated with y. Each fold chooses its own, so nothing leaks.",
    unset="all",
    several_inputs=True,
    low=1,
)
_LOSS = Setting(
    "Fit by",
    "Least squares suits most data. In a robust fit, a row that is far from the curve still counts, but for less.",
    choices=LossTitles(),
)
_BY = Setting("Split by", "The input whose levels are the groups.", holds="column")
_GROUPING = Setting(
    "Form",
    "How the groups may differ: not at all, by an offset each, or with a curve each.",
    flag="--form",
    choices={"common": "One for all", "shifted": "Shifted", "separate": "Separate"},
    unset="No groups",
)


class Recipe(Settings, frozen=True):
    family: Family = Polynomial()
    scale: Annotated[ScaleName | None, _SCALE] = None
    fill_gaps: Annotated[bool | None, _FILL] = None  # None fills them for a prediction from several inputs
    keep_top: Annotated[int | None, _KEEP] = None
    loss: Annotated[str, _LOSS] = Loss.tag
    by: Annotated[str | None, _BY] = None
    grouping: Annotated[Grouping | None, _GROUPING] = None  # set together with `by`
    products: tuple[Pair, ...] = ()  # chosen interactions; one waits while either of its inputs is unused

    @property
    def objective(self) -> Loss:
        return losses()[self.loss] if self.family.takes_a_link else losses()[self.loss].unlinked()

    def for_outcome(self, outcome: Outcome) -> "Recipe":
        """With a loss that suits this kind of y. Only a number can be put on another scale."""
        loss = self.loss if self.objective.outcome == outcome else usual_loss(outcome).tag
        return changed(self, loss=loss, scale=self.scale if outcome == "number" else None)

    @property
    def by_group(self) -> ByGroup | None:
        return ByGroup(self.family, self.by or "", self.grouping) if self.grouping else None

    @property
    def fitted_family(self) -> Family:
        """What the prepared rows are handed to."""
        if self.products and self.takes_products and isinstance(self.family, LinearFamily):
            return Crossed(self.family, self.products)
        return (self.grouping != "common" and self.by_group) or self.family

    @property
    def takes_products(self) -> bool:
        """Other families have no fixed terms to multiply, and a fit by group is itself an interaction."""
        return isinstance(self.family, LinearFamily) and not self.grouping

    def products_among(self, inputs: Sequence[str]) -> list[Pair]:
        """Those that are fitted."""
        return [pair for pair in self.products if set(pair) <= set(inputs)] if self.takes_products else []

    @property
    def is_direct(self) -> bool:
        """Whether the family is fitted just once to the prepared rows."""
        return self.loss == Loss.tag and not self.grouping and not (self.products and self.takes_products)

    @property
    def is_robust(self) -> bool:
        """Whether it fits a number by any loss but least squares."""
        return self.loss != Loss.tag and self.objective.outcome == "number"

    @property
    def starts_at_mean(self) -> bool:
        fits_the_mean = self.loss == usual_loss(self.objective.outcome).tag
        return self.family.starts_at_mean and fits_the_mean and self.grouping in (None, "common")

    @property
    def options(self) -> list[Option]:
        """Those in force, of the ones that a recipe holds and a family may refuse."""
        held: dict[Option, object] = {"loss": self.loss != Loss.tag, "groups": self.grouping, "scale": self.scale}
        held["robust"] = self.is_robust
        return [option for option, in_force in held.items() if in_force]

    @property
    def steps(self) -> list[Step]:
        steps: list[Step] = [FillGaps()] if self.fill_gaps else []
        return [*steps, Screen(self.keep_top)] if self.keep_top and self.family.screens else steps

    @property
    def y_scale(self) -> Scale | None:
        return SCALES[self.scale] if self.scale else None

    def axis(self, variables: Sequence[Variable]) -> Axis:
        """Settings that are out of range are refused here."""
        check(self, "model")
        check(self.family, "model")
        for option in self.options:
            if reason := self.family.refuses.get(option):
                raise InputError(reason, "model")
        if self.grouping == "shifted" and self.objective.outcome != "number" and not self.objective.link:
            cause = "An offset would take this curve's chance or rate out of its range."
            raise InputError(f"{cause} Give each group a curve of its own, and share parameters.", "model")
        return (self.by_group or self.family).axis(variables)

    def check(self, sample: Sample, target: str, table_rows: Ints) -> None:
        """Refuse rows that cannot be fitted, naming them."""
        if (scale := self.y_scale) and len(failing := table_rows[~scale.allows(sample.y)]):
            cause = f"The {scale.noun} of y needs every “{target}” to be {scale.needs}, and it is not"
            remedy = "Fit y on another scale, or filter those rows out."
            raise InputError(f"{cause} in {numbered_rows(failing)}. {remedy}", "model")
        self.check_inputs(sample, table_rows)

    def check_inputs(self, sample: Sample, table_rows: Ints) -> None:
        if sample.weights is not None and (reason := self.family.refuses.get("weights")):
            raise InputError(reason, "model")
        (self.by_group or self.family).check(sample, table_rows)

    def prepare(self, sample: Sample) -> tuple[Preparation, Sample]:
        """Learn each step from these rows. Also gives the rows as the family sees them."""
        transforms, sample = [], Preparation(self.y_scale).sample(sample)
        ungrouping: list[Step] = [Without(self.by or "")] if self.grouping == "common" else []
        for step in ungrouping + self.steps:
            transforms.append(step.learn(sample))
            sample = transformed(sample, transforms[-1])
        return Preparation(self.y_scale, tuple(transforms), self.objective), sample

    def fit(self, sample: Sample) -> Fits:
        preparation, prepared = self.prepare(sample)
        loss = self.objective

        def solve(family: Family, rows: Sample) -> Path:
            return reweighted_path(loss, family, rows) if loss.reweights else family.fit_path(rows)

        family = self.fitted_family
        is_orthogonal = sample.x_errors is not None and self.family.takes_x_errors
        path = orthogonal_path(solve, family, prepared) if is_orthogonal else solve(family, prepared)
        return Fits(preparation, path, prepared)

    def up_to(self, complexity: int) -> "Recipe":
        return changed(self, family=self.family.up_to(complexity))

    @property
    def method(self) -> str:
        """How it is fitted, for a report."""
        by_group = {
            "shifted": f"Every “{self.by}” has the same shape, with an offset of its own.",
            "separate": f"Each “{self.by}” is fitted by itself.",
        }
        if self.family.shares:
            by_group["separate"] = f"One fit to every “{self.by}” has some parameters in common, and one noise."
        scaled = (
            f"It is fitted to the {self.y_scale.noun} of y, and predicts y in its own units." if self.y_scale else ""
        )
        sentences = [self.family.method, self.objective.method, by_group.get(self.grouping or ""), scaled or ""]
        return " ".join(filter(None, sentences))

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        """A few words for each setting that shapes this candidate."""
        words = self.family.details(complexity, [variable for variable in variables if variable.name != self.by])
        if self.keep_top and self.family.screens:
            words.append(f"top {self.keep_top} of {len(variables):,} inputs")
        words += [f"{one} × {other}" for one, other in self.products_among([each.name for each in variables])]
        if self.objective.adjective:
            words.append(self.objective.adjective)
        if self.grouping not in (None, "common"):
            shares = self.grouping == "separate" and self.family.shares
            words.append("by group, with shared parameters" if shares else f"{self.grouping} by group")
        return words + ([f"fitted to the {self.y_scale.noun} of y"] if self.y_scale else [])


MEAN, LINE = Recipe(Polynomial(0)), Recipe(Polynomial(1))  # what other models are measured against


def flat_settings(recipe: Recipe) -> dict[str, Any]:
    """A recipe's settings and its family's, side by side, as flags and forms have them."""
    return {"family": recipe.family.tag(), **values_of(recipe.family), **values_of(recipe), "products": recipe.products}


def recipe_of(settings: Mapping[str, Any]) -> Recipe:
    """From flat settings. Those of other families are passed over."""
    if unknown := settings.keys() - {"family", "products", *family_settings(), *declared(Recipe)}:
        raise TypeError(f"No family has the settings {sorted(unknown)}")
    name = settings.get("family", Polynomial.tag())
    if name not in families():
        raise InputError(f"“{name}” is not a model family. Choose one of: {', '.join(families())}.", "model")

    def among(owner: type) -> dict[str, Any]:
        return {name: settings[name] for name in declared(owner) if name in settings}

    family = families()[name](**among(families()[name]))
    return Recipe(family, products=settings.get("products", ()), **among(Recipe))
