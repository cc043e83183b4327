"""The part of an exported script that builds a family's terms. It shares no code with the engine, so it checks it."""

import ast
import math
from pprint import pformat

from ...base.settings import Model
from ...data.formulas.syntax import Call, Input, Negation, Node, Number, Operation
from ...data.sample import Sample
from ...models.features import formulas_of
from ...models.fourier import DAYS_PER_YEAR
from ...models.penalised import PENALTIES

_POWERS = '''
def powers(x, seen, degree):
    """x to x^degree, as Chebyshev polynomials: raw powers of a number such as a year lose every digit."""
    degree = min(degree, seen.nunique() - 1)
    u = (2 * x - seen.min() - seen.max()) / (np.ptp(seen) or 1)
    return list(np.polynomial.chebyshev.chebvander(u, degree).T[1:])
'''
_POWERS_THROUGH_ORIGIN = '''
def powers(x, seen, degree):
    """x to x^degree, as x times Chebyshev polynomials: raw powers of a number such as a year lose every digit."""
    degree = min(degree, seen[seen != 0].nunique())
    u = (2 * x - seen.min() - seen.max()) / (np.ptp(seen) or 1)
    return [x / seen.abs().max() * column for column in np.polynomial.chebyshev.chebvander(u, degree).T[:-1]]
'''
_SCALED_POWERS = '''
def powers(x, seen, degree):
    """Powers of x, scaled to -1..1 on the fitting rows."""
    centre = {centre}
    u = (x - centre) / ((seen - centre).abs().max() or 1)
    return [u**power for power in range(1, degree + 1)]
'''
_INDICATORS = '''
def indicators(name, X, fitted):
    """A 0-or-1 column for each level{which}. A level that was not fitted counts as the average one."""
    known, shares = X[name].isin(fitted[name]), fitted[name].value_counts(normalize=True).sort_index()
    return [np.where(known, X[name] == level, share) for level, share in shares.items()]{kept}
'''
_PRODUCTS = [
    "products = [(0, 1)]  # (total degree, column)",
    "for block in blocks:",
    "    products += [(a + b, s * t) for a, s in products for b, t in block if a + b <= {degree}]",
    "columns = [column for _, column in products[1:]]",
]
_LINES = "columns += [line for name in numbers[1:] for line in powers(X[name], fitted[name], 1)]"
_CURVED = "x, seen = X[numbers[0]], fitted[numbers[0]]"


def term_functions(model: Model, sample: Sample) -> list[str]:
    """The source of `terms(X, fitted, numbers, complexity)`, after the functions that it calls."""
    families = {"polynomial": _powers, "ridge": _powers, "spline": _spline, "fourier": _fourier, "features": _features}
    lines = families[model.family](model, sample)
    functions = []
    if any("powers(" in line for line in lines):
        functions.append(_powers_function(model))
    if sample.categorical():
        functions.append(_indicators_function(model))
        if not has_products(model):
            added = "columns += [column for name in CATEGORIES for column in indicators(name, X, fitted)]"
            lines += ["if complexity > 0:", f"    {added}"] if model.family in ("polynomial", "features") else [added]
    head = "def terms(X, fitted, numbers, complexity):"
    purpose = '"""The model\'s columns for the rows X. Whatever has to be learned comes from the rows `fitted`."""'
    return [*(function.strip() for function in functions), "\n    ".join([head, purpose, *lines, "return columns"])]


def has_products(model: Model) -> bool:
    return model.interactions and model.family in ("polynomial", "ridge")


def constant(name: str, value: object, remark: str = "") -> str:
    text = pformat(value, width=110 - len(name), compact=True).replace("\n", "\n" + " " * (len(name) + 3))
    return f"{name} = {text}" + (f"  # {remark}" if remark else "")


def penalties() -> str:
    return constant("PENALTIES", list(PENALTIES), "by complexity")


def _powers_function(model: Model) -> str:
    if model.family == "ridge":
        return _SCALED_POWERS.format(centre="(seen.min() + seen.max()) / 2" if model.intercept else "0")
    return _POWERS if model.intercept else _POWERS_THROUGH_ORIGIN


def _indicators_function(model: Model) -> str:
    if model.family == "ridge":
        return _INDICATORS.format(which="", kept="")
    if model.intercept:
        return _INDICATORS.format(which=" but the first", kept="[1:]")
    return _INDICATORS.format(which=" but a baseline", kept="[0 if name == CATEGORIES[0] else 1 :]")


def _powers(model: Model, sample: Sample) -> list[str]:
    degree = model.ridge_degree if model.family == "ridge" else "complexity"
    if not has_products(model):
        return [f"columns = [column for name in numbers for column in powers(X[name], fitted[name], {degree})]"]
    lines = [f"blocks = [list(enumerate(powers(X[name], fitted[name], {degree}), 1)) for name in numbers]"]
    if sample.categorical():
        lines.append("blocks += [[(1, column) for column in indicators(name, X, fitted)] for name in CATEGORIES]")
    return lines + [line.format(degree=degree) for line in _PRODUCTS]


def _spline(model: Model, sample: Sample) -> list[str]:
    pinned = "" if model.intercept else " - splines.transform([[0.0]])"
    return [
        _CURVED,
        "knots = np.quantile(seen.unique(), np.linspace(0, 1, complexity + 2))[:, None]",
        'splines = SplineTransformer(knots=knots, extrapolation="continue", include_bias=False).fit(knots)',
        f"columns = list((splines.transform(x.to_numpy()[:, None]){pinned}).T)",
        *[_LINES] * (len(sample.numeric()) > 1),
    ]


def _fourier(model: Model, sample: Sample) -> list[str]:
    period = repr(model.period) if model.period else "np.ptp(seen) or 1"
    if not model.period and any(variable.kind == "date" for variable in sample.variables):
        period = f"{DAYS_PER_YEAR} if x.name in DATES and np.ptp(seen) >= {DAYS_PER_YEAR} else {period}"
    return [
        _CURVED,
        f"period = {period}",
        "angle = 2 * np.pi * (x % period) / period",
        f"columns = powers(x, seen, {model.trend_degree})",
        "columns += [wave(n * angle) for n in range(1, complexity + 1) for wave in (np.sin, np.cos)]",
        *[_LINES] * (len(sample.numeric()) > 1),
    ]


def _features(model: Model, sample: Sample) -> list[str]:
    names = [variable.name for variable in sample.variables]
    # Python itself drops the brackets that it does not need.
    trees = (ast.parse(_code(formula.tree, names)) for formula in formulas_of(model.features, sample.variables))
    chosen = "columns = [np.broadcast_to(feature, len(X)) for feature in features[:complexity]]"
    return ["features = [", *(f"    {ast.unparse(tree)}," for tree in trees), "]", chosen]


def _code(node: Node, names: list[str]) -> str:
    match node:
        case Number(value):
            return "np.pi" if value == math.pi else repr(value).removesuffix(".0")
        case Input(index):
            return f"X[{names[index]!r}]"
        case Negation(operand):
            return f"(-{_code(operand, names)})"
        case Call("step", argument):
            return f"np.heaviside({_code(argument, names)}, 1)"
        case Call(function, argument):
            return f"np.{function.replace('ln', 'log')}({_code(argument, names)})"
        case Operation(operator, left, right):
            return f"({_code(left, names)} {operator.replace('^', '**')} {_code(right, names)})"
