"""A recipe is all that defines a model before it meets data: steps for the inputs, a scale for y, and a family."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from ..base.arrays import Ints
from ..base.problems import InputError
from ..base.settings import Setting, Settings, changed, check, declared, values_of
from ..base.wording import numbered_rows
from ..data.sample import Sample, Variable
from .family import Axis, Family
from .fit import Fits, Preparation
from .polynomial import Polynomial
from .registry import families, family_settings
from .scales import SCALES, Scale, ScaleName
from .steps import FillGaps, Screen, Step, transformed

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
    several_inputs=True,
)
_KEEP = Setting(
    "Number of inputs to keep",
    "Keep only this many numbers: those most correlated with y. Each fold chooses its own, so nothing leaks.",
    unset="all",
    several_inputs=True,
    low=1,
)


class Recipe(Settings, frozen=True):
    family: Family = Polynomial()
    scale: Annotated[ScaleName | None, _SCALE] = None
    fill_gaps: Annotated[bool, _FILL] = False
    keep_top: Annotated[int | None, _KEEP] = None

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
        return self.family.axis(variables)

    def check(self, sample: Sample, target: str, table_rows: Ints) -> None:
        """Refuse rows that cannot be fitted, naming them."""
        if (scale := self.y_scale) and len(failing := table_rows[~scale.allows(sample.y)]):
            cause = f"The {scale.noun} of y needs every “{target}” to be {scale.needs}, and it is not"
            remedy = "Fit y on another scale, or filter those rows out."
            raise InputError(f"{cause} in {numbered_rows(failing)}. {remedy}", "model")
        self.family.check(sample, table_rows)

    def prepare(self, sample: Sample) -> tuple[Preparation, Sample]:
        """Learn each step from these rows. Also gives the rows as the family sees them."""
        transforms, sample = [], Preparation(self.y_scale).sample(sample)
        for step in self.steps:
            transforms.append(step.learn(sample))
            sample = transformed(sample, transforms[-1])
        return Preparation(self.y_scale, tuple(transforms)), sample

    def fit(self, sample: Sample) -> Fits:
        preparation, prepared = self.prepare(sample)
        return Fits(preparation, self.family.fit_path(prepared), prepared)

    def up_to(self, complexity: int) -> "Recipe":
        return changed(self, family=self.family.up_to(complexity))

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        """A few words for each setting that shapes this candidate."""
        words = self.family.details(complexity, variables)
        if self.keep_top and self.family.screens:
            words.append(f"top {self.keep_top} of {len(variables):,} inputs")
        return words + ([f"fitted to the {self.y_scale.noun} of y"] if self.y_scale else [])


def flat_settings(recipe: Recipe) -> dict[str, Any]:
    """A recipe's settings and its family's, side by side, as flags and forms have them."""
    return {"family": recipe.family.tag(), **values_of(recipe.family), **values_of(recipe)}


def recipe_of(settings: Mapping[str, Any]) -> Recipe:
    """From flat settings. Those of other families are passed over."""
    if unknown := settings.keys() - {"family", *family_settings(), *declared(Recipe)}:
        raise TypeError(f"No family has the settings {sorted(unknown)}")
    name = settings.get("family", Polynomial.tag())
    if name not in families():
        raise InputError(f"“{name}” is not a model family. Choose one of: {', '.join(families())}.", "model")

    def among(owner: type) -> dict[str, Any]:
        return {name: settings[name] for name in declared(owner) if name in settings}

    return Recipe(families()[name](**among(families()[name])), **among(Recipe))
