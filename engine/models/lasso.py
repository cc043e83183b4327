"""The lasso: a penalty that sets weak terms to exactly zero, as the complexity axis.

The terms and y are standardised on the fitting rows, so a penalty is a correlation: at 1 nothing is kept, and a term
enters once the penalty falls to its correlation with y, less what the others explain.
"""

from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Floats
from ..base.settings import MAX_DEGREE, Setting, Settings
from ..data.sample import Sample, Variable
from ..linalg.lasso import MOST_IN_USE, solve_lasso
from ..linalg.laws import Law
from ..linalg.penalised_glm import solve_lasso_glm
from .categories import learn_indicators
from .design import Design
from .family import Axis, Interactions
from .linear import LinearFamily, LinearPath
from .scaled_powers import SCALED_SCRIPT, penalised_design

PENALTIES = tuple(float(f"{10 ** (-step / 10):.2g}") for step in range(41))

_DEGREE = Setting(
    "Lasso degree", "The lasso chooses among the powers of each input up to this one.", low=1, high=MAX_DEGREE
)
_CROWDED = f"It would keep more than {MOST_IN_USE:,} terms. Use a stronger penalty, or ridge."
_SCRIPT = """
from sklearn.linear_model import Lasso
from sklearn.preprocessing import StandardScaler

{{ constant("PENALTIES", family.penalties | list) }}


SCALED


def terms(X, fitted, complexity):
    return by_degree(X, fitted, {{ family.lasso_degree }}, scaled, every_level=True)


class StandardisedLasso(BaseEstimator):
    def __init__(self, penalty):
        self.penalty = penalty

    def fit(self, X, y, sample_weight=None):
        self.scaler_ = StandardScaler().fit(X, sample_weight=sample_weight)
        spread = np.sqrt(np.cov(y, aweights=sample_weight, ddof=0)) or 1
        lasso = Lasso(self.penalty * spread, precompute=True, tol=1e-10, max_iter=1_000_000)
{% if linked %}
        X, penalty = self.scaler_.transform(X), lasso.alpha * sample_weight.sum()

        def solve(response, weights):
            lasso.set_params(alpha=penalty / weights.sum(), warm_start=True).fit(X, response, weights)
            return np.append(lasso.intercept_, lasso.coef_)

        columns = np.column_stack([np.ones(len(X)), X])
        scoring(columns, np.asarray(y), sample_weight, solve, lambda found: penalty * np.abs(found[1:]).sum())
        self.lasso_ = lasso
{% else %}
        self.lasso_ = lasso.fit(self.scaler_.transform(X), y, sample_weight)
{% endif %}
        return self

    def predict(self, X):
        return self.lasso_.predict(self.scaler_.transform(X))


def estimator(complexity):
    return make_pipeline(Terms(complexity), StandardisedLasso(PENALTIES[complexity]))
""".replace("SCALED", SCALED_SCRIPT)


class Lasso(LinearFamily, Settings, frozen=True, tag="lasso"):
    lasso_degree: Annotated[int, _DEGREE] = 1
    interactions: Interactions = False

    title: ClassVar[str] = "Lasso (picks inputs)"
    knob: ClassVar[str] = "Penalty"
    script: ClassVar[str] = _SCRIPT
    method: ClassVar[str] = (
        "The model is the lasso: least squares with a penalty on the sizes of the coefficients, which sets weak terms "
        "to zero, tried from strong to weak."
    )
    has_fixed_basis: ClassVar[bool] = False
    penalties: ClassVar[tuple[float, ...]] = PENALTIES

    @property
    def starts_at_mean(self) -> bool:
        return True

    def axis(self, variables: Sequence[Variable]) -> Axis:
        ticks = tuple(f"{penalty:g}" for penalty in PENALTIES)
        return Axis("Penalty λ", ticks, tuple(f"lasso with penalty {tick}" for tick in ticks))

    def design(self, sample: Sample) -> Design:
        # Every level can be picked, so the order of levels plays no part. Of two, one says it all.
        indicators = [
            replace(part, levels=part.levels[1:], shares=part.shares[1:])
            if len(part.levels) == 2 and not self.interactions
            else part
            for part in learn_indicators(sample, 1, intercept=True, every_level=True)
        ]
        return penalised_design(sample, self.tag(), self.lasso_degree, indicators, True, self.interactions)

    def solve(self, design: Design, matrix: Floats, sample: Sample) -> LinearPath:
        solution = solve_lasso(matrix, sample.y, sample.weights, np.array(PENALTIES))
        return _explained(LinearPath(design, solution, len(sample)))

    def solve_likelihood(self, design: Design, sample: Sample, law: Law) -> LinearPath:
        solution = solve_lasso_glm(law, design.matrix(sample.x), sample.y, sample.row_weights, np.array(PENALTIES))
        return _explained(LinearPath(design, solution, len(sample), solution.basis.size))


def _explained(path: LinearPath) -> LinearPath:
    path.reasons = tuple(reason and _CROWDED for reason in path.reasons)
    return path
