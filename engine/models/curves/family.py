"""One curve, named or typed. It has no complexity to choose, so its axis has one candidate."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, ClassVar, Self

from ...base.arrays import Ints
from ...base.problems import InputError
from ...base.settings import Setting, Settings, changed
from ...base.wording import capitalised, numbered_rows
from ...data.formulas.calculus import inputs_in
from ...data.formulas.parameters import MAX_PARAMETERS, Parametric, parse_parametric
from ...data.formulas.parser import FormulaError, spelled
from ...data.sample import Sample, Variable
from ..family import Axis, Family
from .constraints import limits_in, starts_in
from .fit import CurvePath
from .fitting import fit_formula, fit_shape
from .form import Form
from .shapes import SHAPES, Shape, shape_named

_CURVE = Setting(
    "Curve",
    f"A shape: {', '.join(SHAPES)}. Or a formula such as a*exp(-k*x), in which each name that is not an input or x is "
    "a parameter.",
    holds="curve",
)
_CONSTRAINTS = Setting(
    "Fix or bound",
    "What you know about the parameters, such as bottom=0, hill>0, 0<top<100.",
    holds="values",
    flag="--constrain",
)
_START = Setting(
    "Starting values",
    "Rarely needed. Values such as a=250, k=0.0005 are tried beside those that are found for you.",
    holds="values",
)
_SCRIPT = '''
from scipy.optimize import least_squares as minimise
{% set fit = first_curve() %}
# Foldlab's estimates, from which every fit here starts, and the lowest and highest value that each may take.
{{ constant("START", fit.named(fit.values.tolist())) }}
{{ constant("LIMITS", fit.named(fit.form.limits)) | replace("inf)", "np.inf)") | replace("-inf,", "-np.inf,") }}


def curve(X, p):
    with np.errstate(all="ignore"):  # a zero dose gives an infinite power, and then the right limit
        return np.asarray({{ fit.tree | code(fit.form.names) }})


class Curve(BaseEstimator):
    """Least squares, in the parameters that are not fixed."""

    def fit(self, X, y, sample_weight=1):
        roots = np.sqrt(sample_weight / np.mean(sample_weight))
        free = [name for name, (low, high) in LIMITS.items() if low < high]
        units = np.array([abs(START[name]) or 1 for name in free])

        def named(values):
            return START | dict(zip(free, values * units))

        start, bounds = [START[name] for name in free] / units, np.array([LIMITS[name] for name in free]).T / units
        exact = {"jac": "3-point", "x_scale": "jac", "ftol": 1e-14, "xtol": 1e-14, "gtol": None}
        found = minimise(lambda p: (curve(X, named(p)) - np.asarray(y)) * roots, start, bounds=bounds, **exact)
        self.parameters_ = named(found.x)
        return self

    def predict(self, X):
        return curve(X, self.parameters_)


def estimator(complexity):
    return Curve()
'''


class Curve(Family, Settings, frozen=True, tag="curve"):
    curve: Annotated[str, _CURVE] = "exponential"
    constraints: Annotated[str, _CONSTRAINTS] = ""
    start: Annotated[str, _START] = ""

    title: ClassVar[str] = "Curve or formula"
    knob: ClassVar[str] = "Curve"
    script: ClassVar[str] = _SCRIPT
    screens: ClassVar[bool] = False
    method: ClassVar[str] = "The curve was fitted by nonlinear least squares, from starting values found in the rows."
    estimates: ClassVar[bool] = True
    needs_a_number: ClassVar[bool] = True
    smooth: ClassVar[bool] = False

    @property
    def shape(self) -> Shape | None:
        return shape_named(self.curve)

    def form(self, variables: Sequence[Variable]) -> Form:
        """Refuses a formula, a constraint or inputs that cannot be used."""
        return _form(self.curve, self.constraints, tuple((v.name, v.kind) for v in variables if not v.marks_gaps))

    def axis(self, variables: Sequence[Variable]) -> Axis:
        starts_in(self.start, self.form(variables).names)
        title = shape.title if (shape := self.shape) else "Formula"
        return Axis("Curve", (title,), (shape.noun if shape else "the formula",))

    def unread(self, variables: Sequence[Variable]) -> list[int]:
        read = self.form(variables).inputs
        return [index for index in range(len(variables)) if index not in read]

    def check(self, sample: Sample, table_rows: Ints) -> None:
        self.form(sample.variables)
        if (shape := self.shape) and len(failing := table_rows[shape.refuses(sample.x[:, 0])]):
            cause = f"{_needs(shape, sample)}, and it is not in {numbered_rows(failing)}."
            raise InputError(f"{cause} Filter those rows out, or choose another shape.", "model")

    def fit_path(self, sample: Sample) -> CurvePath:
        return self.fit_paths([sample])[0]

    def fit_paths(self, samples: Sequence[Sample]) -> list[CurvePath]:
        form, shape = self.form(samples[0].variables), self.shape
        given = {form.names.index(name): value for name, value in starts_in(self.start, form.names).items()}
        if shape is None:
            return [CurvePath(fit_formula(form, given, sample)) for sample in samples]
        fits = fit_shape(form, shape, given, samples)
        return [
            CurvePath(f"{_needs(shape, rows)}. Choose another shape." if shape.refuses(rows.x[:, 0]).any() else fit)
            for rows, fit in zip(samples, fits, strict=True)
        ]

    def suited_to(self, variables: Sequence[Variable]) -> Self:
        """A shape takes one input, so several get a formula that names them, to be edited."""
        names = [spelled(variable.name) for variable in variables if variable.kind != "category"][: MAX_PARAMETERS - 1]
        if not (self.shape and names and len(variables) > 1):
            return self
        formula = " + ".join(["b0", *(f"b{at}*{name}" for at, name in enumerate(names, 1))])
        return changed(self, curve=formula, constraints="", start="")

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        return [text.strip() for text in ("" if self.shape else self.curve, self.constraints) if text.strip()]


def _needs(shape: Shape, sample: Sample) -> str:
    return f"{capitalised(shape.noun)} needs every “{sample.variables[0].name}” to be {shape.needs}"


@lru_cache(maxsize=64)
def _form(curve: str, constraints: str, inputs: tuple[tuple[str, str], ...]) -> Form:
    """Every fold and every frame of a drag asks for the same one."""
    if shape := shape_named(curve):
        if len(inputs) != 1 or inputs[0][1] == "category":
            remedy = "Choose one number or date as x, or type a formula that names the inputs."
            raise InputError(f"A named shape takes a single numeric input. {remedy}", "model")
        formula = shape.parsed
    else:
        formula = _typed(curve, inputs)
    form = Form(formula, limits_in(constraints, formula.parameters))
    if not form.free:
        raise InputError("Every parameter is fixed, so there is nothing to fit. Free one.", "model")
    return form


def _typed(text: str, inputs: tuple[tuple[str, str], ...]) -> Parametric:
    formula = parse_parametric(text, [name for name, _ in inputs])
    read = [inputs[index] for index in inputs_in(formula.tree) if index < len(inputs)]
    if not read:
        cause = f"“{text.strip()}” is neither a shape nor a formula of x."
        raise FormulaError(f"{cause} Write one such as a*exp(-k*x), or choose from: {', '.join(SHAPES)}.", 0, len(text))
    if not formula.parameters:
        raise FormulaError("The formula has no parameter to fit. Give it one, as in a*x.", 0, len(text))
    for name, kind in read:
        if kind == "category":
            raise FormulaError(f"“{name}” holds text, so a formula cannot use it. Choose a number.", 0, len(text))
    return formula
