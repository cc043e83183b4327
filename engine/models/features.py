"""The user's own features: complexity p uses the first p formulas."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, ClassVar, Self

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..base.problems import InputError
from ..base.progress import pulse
from ..base.settings import Setting, Settings, changed
from ..base.wording import counted, numbered_rows
from ..data.formulas.parser import parse_formulas, spelled
from ..data.formulas.syntax import Formula
from ..data.sample import LARGEST_VALUE, Sample, Variable
from .design import Design, assemble
from .family import Axis, Intercept
from .linear import LinearFamily, checked_indicators
from .terms import Expansion, Frame

_MOST_SUGGESTED = 20
_FORMULAS = Setting(
    "Features",
    "A list such as log(x), x^2, sin(x). The model with 2 features uses the first two. "
    "x is the first input; name any other, in [brackets] if need be.",
    holds="formulas",
)
_SCRIPT = """
def terms(X, fitted, complexity):
    features = [
{% for formula in family.formulas(variables) %}
        {{ formula.tree | code }},
{% endfor %}
    ]
    columns = [np.broadcast_to(feature, len(X)) for feature in features[:complexity]]
    return columns[:1] + (beside(X, fitted, X.select_dtypes("number")) if complexity else []) + columns[1:]


def estimator(complexity):
    return least_squares(complexity)
"""


class FormulaColumns(Struct, frozen=True, eq=False):
    formulas: tuple[Formula, ...]
    centres: tuple[float, ...]
    scales: tuple[float, ...]

    @property
    def slots(self) -> list[tuple[int, int]]:
        return [(position + 1, -1) for position in range(len(self.formulas))]

    def columns(self, x: Floats, count: int) -> Floats:
        values = np.array([formula.values(x) for formula in self.formulas[:count]]).reshape(count, len(x)).T
        return np.asarray((values - self.centres[:count]) / self.scales[:count])

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        expansions = []
        for formula, centre, scale in zip(self.formulas[:count], self.centres, self.scales, strict=False):
            constant: Expansion = {(): -Decimal(centre) / Decimal(scale)} if centre else {}
            expansions.append(constant | {(formula,): 1 / Decimal(scale)})
        return expansions


class Features(LinearFamily, Settings, frozen=True, tag="features"):
    features: Annotated[str, _FORMULAS] = ""
    intercept: Intercept = True

    title: ClassVar[str] = "Your own features"
    knob: ClassVar[str] = "Features"
    script: ClassVar[str] = _SCRIPT
    screens: ClassVar[bool] = False
    smooth: ClassVar[bool] = False

    @property
    def starts_at_mean(self) -> bool:
        return self.intercept

    def formulas(self, variables: Sequence[Variable]) -> tuple[Formula, ...]:
        formulas = parse_formulas(self.features, [variable.name for variable in variables if not variable.marks_gaps])
        for formula in formulas:
            for index in formula.inputs:
                if variables[index].kind == "category":
                    cause = f"“{formula.text}” calculates with “{variables[index].name}”, which holds text."
                    raise InputError(f"{cause} Leave it out of the formulas: categories are added for you.", "model")
        return formulas

    def unread(self, variables: Sequence[Variable]) -> list[int]:
        named = {index for formula in self.formulas(variables) for index in formula.inputs}
        return [index for index, own in enumerate(variables) if own.kind != "category" and index not in named]

    def axis(self, variables: Sequence[Variable]) -> Axis:
        counts = range(len(self.formulas(variables)) + 1)
        return Axis.counting("Number of features", [f"the model with {counted(count, 'feature')}" for count in counts])

    def check(self, sample: Sample, table_rows: Ints) -> None:
        for formula in self.formulas(sample.variables):
            pulse()
            gaps = np.isnan(sample.x[:, sorted(formula.inputs)]).any(axis=1)
            if len(failing := table_rows[~(np.abs(formula.values(sample.x)) <= LARGEST_VALUE**2) & ~gaps]):
                cause = f"“{formula.text}” is undefined or too large in {numbered_rows(failing)}."
                raise InputError(f"{cause} Change the formula, or exclude those rows.", "model")

    def design(self, sample: Sample) -> Design:
        formulas = self.formulas(sample.variables)
        indicators = checked_indicators(sample, 1, self.intercept, len(formulas), "features")
        centres, scales = zip(*(_scaling(formula, sample, self.intercept) for formula in formulas), strict=True)
        return assemble([FormulaColumns(formulas, centres, scales), *indicators], len(formulas), self.intercept)

    def suited_to(self, variables: Sequence[Variable]) -> Self:
        """Every numeric input, so that none has to be typed out."""
        names = [spelled(variable.name) for variable in variables[:_MOST_SUGGESTED] if variable.kind != "category"]
        suggested = "x, x^2" if len(variables) == 1 or not names else ", ".join([*names, f"{names[0]}^2"])
        return changed(self, features=self.features or suggested)

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        used = ", ".join(formula.text for formula in self.formulas(variables)[:complexity])
        return [f"from {used}"] * bool(used) + ["no intercept"] * (not self.intercept)


def _scaling(formula: Formula, sample: Sample, intercept: bool) -> tuple[float, float]:
    pulse()
    values = formula.values(sample.x)
    if not np.abs(values).max() <= LARGEST_VALUE**2:
        cause = f"“{formula.text}” is undefined or too large where a gap is filled with the median."
        raise InputError(f"{cause} Change the formula, or do not fill gaps.", "model")
    centre = float(values.mean()) if intercept else 0.0
    spread = float(np.abs(values - centre).max())
    # A feature that varies only by rounding stays tiny, so that it is found to be constant.
    return centre, spread if spread > 1e-13 * abs(centre) else abs(centre) or 1.0
