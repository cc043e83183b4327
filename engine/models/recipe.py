"""A recipe is all that defines a model before it meets data: steps for the inputs, a scale for y, and a family."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np

from ..base.arrays import Ints
from ..base.problems import InputError
from ..base.settings import Setting, Settings, changed, check, declared, values_of
from ..base.wording import numbered_rows
from ..data.sample import Sample, Variable
from .by_group import MOST_GROUPS, Grouping, grouped_path
from .family import Axis, Family, Path
from .fit import Fits, Preparation
from .polynomial import Polynomial
from .registry import families, family_settings
from .robust import robust_path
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
    several_inputs=True,
)
_KEEP = Setting(
    "Number of inputs to keep",
    "Keep only this many numbers: those most correlated with y. Each fold chooses its own, so nothing leaks.",
    unset="all",
    several_inputs=True,
    low=1,
)
_ROBUST = Setting(
    "Robust fit", "Huber's method: a row that is far from the curve still counts, but for less. No row is dropped."
)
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
    fill_gaps: Annotated[bool, _FILL] = False
    keep_top: Annotated[int | None, _KEEP] = None
    robust: Annotated[bool, _ROBUST] = False
    grouping: Annotated[Grouping | None, _GROUPING] = None  # by the last input, which is a category

    @property
    def is_direct(self) -> bool:
        """Whether the family is fitted just once to the prepared rows."""
        return not (self.robust or self.grouping)

    @property
    def starts_at_mean(self) -> bool:
        return self.family.starts_at_mean and not self.robust and self.grouping in (None, "common")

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
        if not (self.is_direct or self.family.plain_least_squares):
            cause = f"{'A robust fit' if self.robust else 'A fit by group'} needs plain least squares."
            raise InputError(f"{cause} Choose a polynomial, a spline or a curve, or turn it off.", "model")
        if self.grouping and (len(variables) < 2 or variables[-1].kind != "category"):
            raise InputError("A fit by group needs an x, and a category that names the groups. Choose both.", "model")
        return self.family.axis(variables[:-1] if self.grouping else variables)

    def check(self, sample: Sample, target: str, table_rows: Ints) -> None:
        """Refuse rows that cannot be fitted, naming them."""
        if (scale := self.y_scale) and len(failing := table_rows[~scale.allows(sample.y)]):
            cause = f"The {scale.noun} of y needs every “{target}” to be {scale.needs}, and it is not"
            remedy = "Fit y on another scale, or filter those rows out."
            raise InputError(f"{cause} in {numbered_rows(failing)}. {remedy}", "model")
        self.check_inputs(sample, table_rows)

    def check_inputs(self, sample: Sample, table_rows: Ints) -> None:
        if self.grouping:
            self.axis(sample.variables)
            name, count = sample.variables[-1].name, len(np.unique(sample.x[:, -1]))
            if count > MOST_GROUPS:
                cause = f"“{name}” has {count:,} groups, and the limit is {MOST_GROUPS}."
                raise InputError(f"{cause} Filter some out, or use it as an ordinary input.", "model")
            sample = transformed(sample, Without(name).learn(sample))
        self.family.check(sample, table_rows)

    def prepare(self, sample: Sample) -> tuple[Preparation, Sample]:
        """Learn each step from these rows. Also gives the rows as the family sees them."""
        transforms, sample = [], Preparation(self.y_scale).sample(sample)
        ungrouping: list[Step] = [Without(sample.variables[-1].name)] if self.grouping == "common" else []
        for step in ungrouping + self.steps:
            transforms.append(step.learn(sample))
            sample = transformed(sample, transforms[-1])
        return Preparation(self.y_scale, tuple(transforms)), sample

    def fit(self, sample: Sample) -> Fits:
        preparation, prepared = self.prepare(sample)

        def solve(family: Family, rows: Sample) -> Path:
            if self.grouping in (None, "common"):
                return family.fit_path(rows)
            return grouped_path(sample.variables[-1].name, self.grouping, family, rows)

        path = robust_path(solve, self.family, prepared) if self.robust else solve(self.family, prepared)
        return Fits(preparation, path, prepared)

    def up_to(self, complexity: int) -> "Recipe":
        return changed(self, family=self.family.up_to(complexity))

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        """A few words for each setting that shapes this candidate."""
        words = self.family.details(complexity, variables)
        if self.keep_top and self.family.screens:
            words.append(f"top {self.keep_top} of {len(variables):,} inputs")
        words += ["robust"] * self.robust + [f"{self.grouping} by group"] * (self.grouping not in (None, "common"))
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
