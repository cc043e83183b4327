"""The user's own features: complexity p uses the first p formulas."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.problems import InputError
from ..base.progress import pulse
from ..base.settings import Model
from ..base.wording import counted, listed
from ..data.formulas.parser import parse_formulas
from ..data.formulas.syntax import Formula
from ..data.sample import Sample, Variable
from ..project.usable import LARGEST_VALUE
from .categories import learn_indicators
from .design import Part, assemble
from .family import Family, Learned, Stage, check_size, level_count
from .terms import Expansion, Frame


@dataclass(frozen=True, eq=False)
class Features:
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


def feature_family(model: Model, sample: Sample) -> Family:
    formulas = formulas_of(model.features, sample.variables)
    check_size(len(sample), len(formulas) + level_count(sample), "Use fewer features or categories.")

    def learn(rows: Sample, _inputs: list[int]) -> Learned:
        centres, scales = zip(*(_scaling(f.values(rows.x), model.intercept) for f in formulas), strict=True)
        parts: list[Part] = [Features(formulas, centres, scales), *learn_indicators(rows, 1, model.intercept)]
        design = assemble(parts, len(formulas), model.intercept)
        return design, design.matrix(rows.x)

    counts = range(len(formulas) + 1)
    names = tuple(f"the model with {counted(count, 'feature')}" for count in counts)
    return Family("Number of features", tuple(map(str, counts)), names, (Stage(len(counts), learn),))


def formulas_of(text: str, variables: tuple[Variable, ...]) -> tuple[Formula, ...]:
    formulas = parse_formulas(text, [variable.name for variable in variables])
    for formula in formulas:
        for index in formula.inputs:
            if variables[index].kind == "category":
                cause = f"“{formula.text}” calculates with “{variables[index].name}”, which holds text."
                raise InputError(f"{cause} Leave it out of the formulas: categories are added for you.", "model")
    return formulas


def check_domain(model: Model, sample: Sample, table_rows: Ints) -> None:
    """Refuse a formula that has no usable value on some of these rows."""
    if model.family != "features":
        return
    for formula in formulas_of(model.features, sample.variables):
        pulse()
        failing = table_rows[~(np.abs(formula.values(sample.x)) <= LARGEST_VALUE**2)] + 1
        if len(failing):
            rows = f"row{'s' * (len(failing) > 1)} {listed(failing.tolist())}"
            cause = f"“{formula.text}” is undefined or too large in {rows}."
            raise InputError(f"{cause} Change the formula, or exclude those rows.", "model")


def _scaling(values: Floats, intercept: bool) -> tuple[float, float]:
    pulse()
    centre = float(values.mean()) if intercept else 0.0
    spread = float(np.abs(values - centre).max())
    # A feature that varies only by rounding stays tiny, so that it is found to be constant.
    return centre, spread if spread > 1e-13 * abs(centre) else abs(centre) or 1.0
