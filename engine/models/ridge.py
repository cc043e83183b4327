"""Ridge: powers of a fixed degree, with the penalty as the complexity axis."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

import numpy as np

from ..base.arrays import Floats
from ..base.settings import MAX_DEGREE, Setting, Settings, changed
from ..data.sample import Sample, Variable
from ..linalg.laws import Law
from ..linalg.penalised_glm import solve_ridge_glm
from ..linalg.ridge import solve_ridge
from .categories import learn_indicators
from .design import Design
from .family import Axis, Interactions, Intercept
from .linear import LinearFamily, LinearPath
from .scaled_powers import SCALED_SCRIPT, penalised_design

# Strongest first, so that complexity rises to the right as in every other family.
PENALTIES = tuple(float(f"{lead}e{power}") for power in range(5, -8, -1) for lead in (3, 1))[1:]
_ONE_INPUT_DEGREE, _MOST_CURVED = 10, 100  # inputs

_DEGREE = Setting(
    "Ridge degree",
    "Ridge keeps this degree, and validation chooses the penalty. Auto is 10 for one input, and otherwise 1 to 3.",
    unset="auto",
    low=1,
    high=MAX_DEGREE,
)
_SCRIPT = """
from sklearn.linear_model import Ridge

{{ constant("PENALTIES", family.penalties | list) }}


SCALED


def terms(X, fitted, complexity):
    return by_degree(X, fitted, {{ family.degree }}, scaled, every_level=True)


{% if linked %}
class PenalisedLikelihood(BaseEstimator):
    def __init__(self, penalty):
        self.penalty = penalty

    def fit(self, X, y, sample_weight):
        y, prior, columns = np.asarray(y), sample_weight, np.column_stack([np.ones(len(X)), X])
        penalty = self.penalty * prior.mean() * LAW.variance(np.average(y, weights=prior))

        def solve(response, weights):
            ridge = Ridge(penalty, solver="svd", fit_intercept=INTERCEPT).fit(X, response, weights)
            return np.append(ridge.intercept_, ridge.coef_)

        self.coef_ = scoring(columns, y, prior, solve, lambda found: penalty * found[1:] @ found[1:] / 2)
        return self

    def predict(self, X):
        return self.coef_[0] + X @ self.coef_[1:]


def estimator(complexity):
    return make_pipeline(Terms(complexity), PenalisedLikelihood(PENALTIES[complexity]))
{% else %}
def estimator(complexity):
    return make_pipeline(Terms(complexity), Ridge(PENALTIES[complexity], solver="svd", fit_intercept=INTERCEPT))
{% endif %}
""".replace("SCALED", SCALED_SCRIPT)


class Ridge(LinearFamily, Settings, frozen=True, tag="ridge"):
    ridge_degree: Annotated[int | None, _DEGREE] = None
    intercept: Intercept = True
    interactions: Interactions = False

    title: ClassVar[str] = "Ridge (penalised)"
    knob: ClassVar[str] = "Penalty"
    script: ClassVar[str] = _SCRIPT
    method: ClassVar[str] = (
        "The model is ridge regression: least squares with a penalty on the squared coefficients, tried from strong "
        "to weak."
    )
    has_fixed_basis: ClassVar[bool] = False
    penalties: ClassVar[tuple[float, ...]] = PENALTIES

    @property
    def degree(self) -> int:
        return self.ridge_degree or _ONE_INPUT_DEGREE

    def axis(self, variables: Sequence[Variable]) -> Axis:
        ticks = tuple(f"{penalty:g}".replace("e-0", "e-") for penalty in PENALTIES)
        return Axis("Penalty λ", ticks, tuple(f"ridge with penalty {tick}" for tick in ticks))

    def design(self, sample: Sample) -> Design:
        indicators = learn_indicators(sample, 1, self.intercept, every_level=True)
        return penalised_design(sample, self.tag(), self.degree, indicators, self.intercept, self.interactions)

    def solve(self, design: Design, matrix: Floats, sample: Sample) -> LinearPath:
        solution = solve_ridge(matrix, sample.y, sample.weights, self.intercept, np.array(PENALTIES))
        return LinearPath(design, solution, len(sample))

    def solve_likelihood(self, design: Design, sample: Sample, law: Law) -> LinearPath:
        rows = sample.y, sample.row_weights
        solution = solve_ridge_glm(law, design.matrix(sample.x), *rows, self.intercept, np.array(PENALTIES))
        return LinearPath(design, solution, len(sample), solution.basis.size)

    def variants(self, sample: Sample) -> list[Self]:
        numbers = len(sample.numeric())
        if self.ridge_degree or (numbers == 1 == len(sample.variables)):
            return [changed(self, ridge_degree=self.degree)]
        return [changed(self, ridge_degree=degree) for degree in ((1, 2, 3) if 0 < numbers <= _MOST_CURVED else (1,))]
