"""Type II Wald tests, in the model's own covariance, and generalised variance inflation (Fox and Monette)."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.progress import pulse
from ...models.terms import inputs_of
from ..inference.aliases import aliases_of, arbitrary_terms
from ..inference.model import FittedModel

_MOST_TERMS = 300

Inputs = tuple[str, ...]


class TermTest(Struct, frozen=True):
    inputs: Inputs  # several for a product
    freedom: int
    statistic: float  # F. Where the variance is known it is χ² over its degrees of freedom
    p_value: float
    inflation: float = np.nan  # of an input's standard errors, by its overlap with the others: GVIF^(1 / 2df)


def can_test(model: FittedModel) -> bool:
    is_open = model.has_terms and model.is_least_squares and not model.selection and model.predictor.levels is None
    return is_open and 0 < model.term_count <= _MOST_TERMS and model.noise_sd > 0


def anova_of(model: FittedModel) -> list[TermTest]:
    """Each input, then each product, after all the terms that do not contain it."""
    if not can_test(model):
        return []
    estimate, columns, found = model.linear.estimate, _columns(model), []
    covariance, arbitrary, terms = model.covariance, arbitrary_terms(model), model.column_terms
    inflation = {} if arbitrary else _inflation(estimate.root, columns)  # it would be infinite
    spread = estimate.root if covariance.root is None else estimate.root @ covariance.root
    # An input that lost columns is still tested after the others. Those that took its place are not tested after it.
    lost = {index for alias in aliases_of(model) for index in inputs_of(terms[alias.column])}
    for inputs, own in columns.items():
        pulse()
        if not inputs or any(terms[at] in arbitrary and lost.isdisjoint(inputs_of(terms[at])) for at in own):
            continue
        relatives = [at for other, theirs in columns.items() if set(inputs) < set(other) for at in theirs]
        # What the estimates share with those of the higher terms is taken out, as if those had not been fitted.
        shares = np.linalg.lstsq(spread[relatives].T, spread[own].T)[0].T
        values, loadings = (each[own] - shares @ each[relatives] for each in (estimate.coefficients, estimate.root))
        statistic, p = covariance.wald(values, loadings)
        found.append(TermTest(inputs, len(own), statistic, p, inflation.get(inputs, np.nan)))
    return found


def _columns(model: FittedModel) -> dict[Inputs, list[int]]:
    """The design's columns, by the inputs that they are made of."""
    names = [variable.name for variable in model.prepared.variables]
    found: dict[Inputs, list[int]] = {}
    for column, term in enumerate(model.column_terms):
        if column not in model.linear.estimate.left_out:
            inputs = tuple(dict.fromkeys(names[index] for index in inputs_of(term)))
            found.setdefault(inputs, []).append(column)
    return dict(sorted(found.items(), key=lambda item: (len(item[0]), [names.index(name) for name in item[0]])))


def _inflation(root: Floats, columns: dict[Inputs, list[int]]) -> dict[Inputs, float]:
    """With the products left out, since a product overlaps its own parts by construction."""
    singles = {inputs: own for inputs, own in columns.items() if len(inputs) == 1}
    if len(singles) < 2 or () not in columns:
        return {}
    products = [at for inputs, own in columns.items() if len(inputs) > 1 for at in own]
    root = root - (np.linalg.lstsq(root[products].T, root.T)[0].T @ root[products])

    def log_volume(rows: list[int]) -> float:
        return float(np.log(np.abs(np.linalg.qr(root[rows].T).R.diagonal())).sum())

    every = [at for own in singles.values() for at in own]
    whole = log_volume(every)
    return {
        inputs: float(np.exp((log_volume(own) + log_volume([at for at in every if at not in own]) - whole) / len(own)))
        for inputs, own in singles.items()
    }
