"""Values that follow from a model's parameters, with 95% intervals by the delta method.

One that can only be positive gets its interval in logarithms, value · exp(±t · SE / value): it cannot cross zero, and
it is the interval that fitting the logarithm would give.
"""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from ..base.problems import InputError
from ..base.wording import listed
from ..data.formulas.calculus import derivative, inputs_in, substituted, walk
from ..data.formulas.parameters import parse_parametric
from ..data.formulas.syntax import Input, Node, Operation, evaluate
from .predictor import Coefficient, Covariance, Standing, intervals
from .terms import Power

MOST_DERIVED = 20
_INHERITED: tuple[Standing, ...] = ("undetermined", "loose", "estimated", "at a bound", "fixed")  # the first that holds
_WIDEST = math.log(10)  # a limit that is further than this factor from the value pins nothing down
_DEFINITION = re.compile(r"\s*([^\W\d][\w ]*?)\s*=(.+)", re.DOTALL)


def with_interval(row: Coefficient, covariance: Covariance) -> Coefficient:
    """From its value and its loading."""
    if row.standing == "undetermined":
        return replace(row, value=np.nan)
    if row.standing not in ("estimated", "loose") or row.loading is None:
        return row
    error, low, high, _ = intervals(np.array([row.value]), row.loading[None], covariance)[0].tolist()
    if not (row.in_logs and row.value):
        return replace(row, standard_error=error, low=low, high=high, in_logs=False)
    margin = (high - low) / 2 / abs(row.value)
    with np.errstate(over="ignore"):
        low, high = sorted((row.value * np.exp([-margin, margin])).tolist())
    return replace(
        row, standard_error=error, low=low, high=high, standing="loose" if margin > _WIDEST else row.standing
    )


def derived(blank: Coefficient, formula: str, known: Sequence[Coefficient], covariance: Covariance) -> Coefficient:
    """`blank` has its name and its words, and says whether it must be positive."""
    tree, slopes, divisors, is_product = _parsed(formula, tuple(_names(known)))
    values, used = {at: np.array(known[at].value) for at in slopes}, [known[at] for at in slopes]
    with np.errstate(all="ignore"):
        value, loadings = float(evaluate(tree, values)), [(at, known[at].loading) for at in slopes]
        parts = [evaluate(slopes[at], values) * loading for at, loading in loadings if loading is not None]
        gradient = np.sum(parts, axis=0) if parts else None
    standings = {row.standing for row in used} | (set() if math.isfinite(value) else {"undetermined"})
    standing = next(each for each in _INHERITED if each in standings)
    unsure = {at for at in slopes if known[at].low < 0 < known[at].high}
    if standing == "estimated" and unsure & divisors:  # as a half-life is, where the rate may be zero
        standing = "loose"
    # A quotient of values whose signs are sure is skewed, and its logarithm is not.
    in_logs = blank.in_logs or (is_product and bool(divisors) and not unsure)
    shared = all(row.shared or row.standing == "fixed" for row in used)
    row = replace(blank, value=value, standing=standing, derived=True, loading=gradient, in_logs=in_logs, shared=shared)
    return with_interval(row, covariance)


def definitions_in(text: str) -> list[tuple[str, str]]:
    """The name and the formula of each, from such as `t = ln(2)/k; f = 1/t`."""
    found = []
    for typed in filter(str.strip, re.split("[;,\n]", text)):
        if not (parts := _DEFINITION.fullmatch(typed)):
            raise InputError(f"“{typed.strip()}” has no name. Write it as half_life = ln(2)/k.", "model")
        found.append((parts[1], parts[2].strip()))
    if len(found) > MOST_DERIVED:
        raise InputError(f"There are {len(found)} derived values. Keep at most {MOST_DERIVED}.", "model")
    return found


def derived_by_user(text: str, known: Sequence[Coefficient], covariance: Covariance) -> list[Coefficient]:
    """Each may name any that is known or that comes before it."""
    found = list(known)
    for name, formula in definitions_in(text):
        if name in _names(found):
            raise InputError(f"There is already a value named “{name}”. Choose another name.", "model")
        blank = Coefficient(name, np.nan, meaning=formula, level=known[0].level if known else "", is_users=True)
        found.append(derived(blank, formula, found, covariance))
    return found[len(known) :]


def _names(rows: Sequence[Coefficient]) -> list[str]:
    """As a formula spells them. The terms of a sum are b0, b1…, and those of a line its intercept and slope."""
    terms = [row.term for row in rows if row.term is not None]
    is_line, first = set(terms) <= {(), (Power(0, 1),)}, int(() not in terms)

    def name(row: Coefficient) -> str:
        if row.term is None:
            return re.sub("[- ]", "_", row.name)
        return ("slope" if row.term else "intercept") if is_line else f"b{first + terms.index(row.term)}"

    return list(map(name, rows))


@lru_cache(maxsize=256)
def _parsed(formula: str, names: tuple[str, ...]) -> tuple[Node, dict[int, Node], set[int], bool]:
    """Its tree, its derivative by each name that it reads, those that divide, and whether it has no sum."""
    if not names:
        raise InputError("This model has no parameters to derive a value from. Choose a line or a curve.", "model")
    parsed, remedy = parse_parametric(formula, []), f"Use {listed(names, 12, joiner='or')}."
    places: dict[int, Node] = {}
    for at, typed in enumerate(parsed.parameters):
        alike = [typed] if typed in names else [name for name in names if name.lower() == typed.lower()]
        if len(alike) != 1:
            raise InputError(f"“{typed}” in {formula} is not a parameter of this model. {remedy}", "model")
        places[at] = Input(names.index(alike[0]))
    if not places:
        raise InputError(f"{formula} names no parameter. {remedy}", "model")
    tree = substituted(parsed.tree, places)
    operations = [node for node in walk(tree) if isinstance(node, Operation)]
    divisors = {at for node in operations if node.operator == "/" for at in inputs_in(node.right)}
    slopes = {at: derivative(tree, at) for at in sorted(inputs_in(tree))}
    return tree, slopes, divisors, not any(node.operator in "+-" for node in operations)
