"""One curve, named or typed. Only a sum of peaks has a complexity to choose: their number."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, ClassVar, Self

import numpy as np

from ...base.arrays import Ints
from ...base.problems import InputError
from ...base.settings import Setting, Settings, changed
from ...base.wording import capitalised, counted, numbered_rows
from ...data.formulas.calculus import inputs_in
from ...data.formulas.parameters import Parametric, parse_parametric, with_numbers_freed
from ...data.formulas.parser import FormulaError, spelled
from ...data.sample import Sample, Variable
from ..family import Axis, Family
from .constraints import constraints_in, parameter_named, starts_in
from .fit import CurveFit
from .fitting import fit_formula, fit_shape
from .form import Form
from .path import CurvePath, PeaksPath
from .peak_shapes import MOST_PEAKS, PROFILES, SOME_PEAKS, Profile, peak_shape
from .peaks import grown_peaks
from .shape import Shape
from .shapes import SHAPES, shape_named
from .shared import fit_together

_CURVE = Setting(
    "Curve",
    f"A shape: {', '.join(SHAPES)}. Or a formula such as a*exp(-k*x), in which each name that is not an input or x is "
    "a parameter. log is the natural logarithm; log10 is to base 10.",
    holds="curve",
)
_CONSTRAINTS = Setting(
    "Fix or bound",
    "What you know about the parameters, such as bottom=0, hill>0, 0<top<100, ka>ke.",
    holds="values",
    flag="--constrain",
)
_START = Setting(
    "Starting values",
    "Rarely needed. Values such as a=250, k=0.0005 are tried beside those that are found for you.",
    holds="values",
)
_PROFILE = Setting(
    "Peak shape",
    "For a sum of peaks. Unless you choose, they are Gaussian, or Lorentzian or a mixture where the rows call for it.",
    choices=dict(PROFILES.items()),
    unset="Automatic",
)
_SHARE = Setting(
    "Share", "With groups: the parameters that are common to them all, such as top, bottom.", holds="values"
)
_SUGGESTED_INPUTS = 11
LOGARITHM = re.compile(r"(?<![a-z])(?:(?P<other>ln|log_?[2e](?![a-z0-9]))|log(?!g|i|o)|lg)", re.IGNORECASE)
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
    peak_shape: Annotated[Profile | None, _PROFILE] = None
    share: Annotated[str, _SHARE] = ""

    title: ClassVar[str] = "Curve or formula"
    knob: ClassVar[str] = "Peaks"
    script: ClassVar[str] = _SCRIPT
    screens: ClassVar[bool] = False
    method: ClassVar[str] = "The curve was fitted by nonlinear least squares, from starting values found in the rows."
    not_tried: ClassVar[str] = "Not tried: one peak fewer was already more than the rows support."
    estimates: ClassVar[bool] = True
    has_local_optima: ClassVar[bool] = True
    takes_a_link: ClassVar[bool] = False
    needs_a_number: ClassVar[bool] = True
    smooth: ClassVar[bool] = False

    @property
    def shape(self) -> Shape | None:
        return shape_named(self.curve)

    @property
    def is_peaks(self) -> bool:
        return self.shape is SOME_PEAKS

    def form(self, variables: Sequence[Variable]) -> Form:
        """Refuses a formula, a constraint or inputs that cannot be used. For peaks it is that with the most of them."""
        inputs = tuple((variable.name, variable.kind) for variable in variables if not variable.marks_gaps)
        if not (shape := self.shape):
            return _typed_form(self.curve, self.constraints, inputs)
        if len(inputs) != 1 or inputs[0][1] == "category":
            remedy = "Choose one number or date as x, or type a formula that names the inputs."
            raise InputError(f"A named shape takes a single numeric input. {remedy}", "model")
        return _shape_form(peak_shape(MOST_PEAKS, "voigt") if self.is_peaks else shape, self.constraints)

    def axis(self, variables: Sequence[Variable]) -> Axis:
        starts_in(self.start, self.form(variables).names)
        self.shared_names(variables)
        if self.is_peaks:
            return Axis.counting("Peaks", ["the baseline alone", *(counted(n + 1, "peak") for n in range(MOST_PEAKS))])
        title = shape.title if (shape := self.shape) else "Formula"
        return Axis("Curve", (title,), (shape.noun if shape else "the formula",))

    def unread(self, variables: Sequence[Variable]) -> list[int]:
        read = self.form(variables).inputs
        return [index for index in range(len(variables)) if index not in read]

    def check(self, sample: Sample, table_rows: Ints) -> None:
        self.form(sample.variables)
        if not (shape := self.shape):
            return
        name, failing = sample.variables[0].name, table_rows[shape.refuses(sample.x[:, 0])]
        named_so = LOGARITHM.search(name)
        if shape.log_x and (named_so or 2 * len(failing) > len(sample)):
            cause = f"“{name}” looks like the logarithm of a dose, and {shape.noun} needs the dose itself."
            raise InputError(f"{cause} Choose the shape log-dose-response.", "model")
        if shape is SHAPES["log-dose-response"] and named_so and named_so["other"]:
            cause = f"“{name}” looks like a logarithm to a base other than 10, which would give the wrong EC50."
            raise InputError(f"{cause} Compute a column of the doses themselves, and choose dose-response.", "model")
        if len(failing):
            cause = f"{_needs(shape, sample)}, and it is not in {numbered_rows(failing)}."
            other = "log-dose-response if it is the dose's logarithm" if shape.log_x else "another shape"
            raise InputError(f"{cause} Filter those rows out, or choose {other}.", "model")

    def fit_path(self, sample: Sample) -> CurvePath:
        return self.fit_paths([sample])[0]

    def fit_paths(self, samples: Sequence[Sample]) -> list[CurvePath]:
        form, shape = self.form(samples[0].variables), self.shape
        if self.is_peaks:
            grown = grown_peaks(samples, self.peak_shape)
            return [PeaksPath(sums, form, sample) for sums, sample in zip(grown, samples, strict=True)]
        given = {form.names.index(name): value for name, value in starts_in(self.start, form.names).items()}
        if shape is None:
            given = dict(enumerate(form.formula.starts)) | given
            return [CurvePath([fit_formula(form, given, sample)], given=given) for sample in samples]
        fits = fit_shape(form, shape, given, samples)
        return [
            CurvePath([f"{_needs(shape, rows)}. Choose another shape." if shape.refuses(rows.x[:, 0]).any() else fit])
            for rows, fit in zip(samples, fits, strict=True)
        ]

    @property
    def shares(self) -> bool:
        return bool(self.share.strip(" ,"))

    def passes_over(self, setting: str) -> bool:
        return setting == ("start" if self.is_peaks else "peak_shape")

    def shared_names(self, variables: Sequence[Variable]) -> list[str]:
        known, typed = self.form(variables).names, self.share.replace(",", " ").split()
        shared = {parameter_named(name, known, f"The shared “{name}”") for name in typed}
        return [name for name in known if name in shared]

    def fit_groups(self, samples: Sequence[Sample]) -> list[CurvePath]:
        if not (shared := set(self.shared_names(samples[0].variables))):
            return self.fit_paths(samples)
        paths, candidates = self.fit_paths(samples), []
        for at in range(max(len(path.fits) for path in paths)):
            apart = [fit for path in paths for fit in path.fits[at : at + 1] if not isinstance(fit, str)]
            if not apart and isinstance(pooled := self.fit_path(_pooled(samples)).fits[0], CurveFit):
                apart = [pooled]
            candidates.append(fit_together(apart, samples, shared) if apart else [path.fits[at] for path in paths])
        return [CurvePath(fits, len(paths[0].reasons)) for fits in zip(*candidates, strict=True)]

    def suited_to(self, variables: Sequence[Variable]) -> Self:
        """A shape takes one input, so several get a formula that names them, to be edited."""
        names = [spelled(variable.name) for variable in variables if variable.kind != "category"][:_SUGGESTED_INPUTS]
        if not (self.shape and names and len(variables) > 1):
            return self
        formula = " + ".join(["b0", *(f"b{at}*{name}" for at, name in enumerate(names, 1))])
        return changed(self, curve=formula, constraints="", start="", share="")

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        return [text.strip() for text in ("" if self.shape else self.curve, self.constraints) if text.strip()]


def _needs(shape: Shape, sample: Sample) -> str:
    return f"{capitalised(shape.noun)} needs every “{sample.variables[0].name}” to be {shape.needs}"


def _pooled(samples: Sequence[Sample]) -> Sample:
    return Sample(samples[0].variables, np.vstack([own.x for own in samples]), np.hstack([own.y for own in samples]))


# Every fold and every frame of a drag asks for the same form.
@lru_cache(maxsize=128)
def _shape_form(shape: Shape, constraints: str) -> Form:
    return _form(shape.parsed, f"{shape.constraints}, {constraints}")


@lru_cache(maxsize=64)
def _typed_form(text: str, constraints: str, inputs: tuple[tuple[str, str], ...]) -> Form:
    return _form(_typed(text, inputs), constraints)


def _form(formula: Parametric, constraints: str) -> Form:
    form = Form(formula, *constraints_in(constraints, formula.parameters))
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
        formula = with_numbers_freed(formula)
    for name, kind in read:
        if kind == "category":
            raise FormulaError(f"“{name}” holds text, so a formula cannot use it. Choose a number.", 0, len(text))
    return formula
