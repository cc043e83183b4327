"""The named shapes: each a formula, with its parameters in the field's words and what people derive from them."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct

from ...base.arrays import Bools, Floats
from ...data.formulas.parameters import Parametric, parse_parametric
from ...data.formulas.syntax import evaluate
from ..predictor import Unit
from . import starts

Values = dict[str, float]


class Quantity(Struct, frozen=True):
    meaning: str
    unit: Unit = ""
    positive: bool = False  # it means nothing otherwise, so a derived one is then left out
    formula: str = ""  # of the parameters, for one that is derived
    at_origin: bool = False  # it is the size of a term where x is 0
    label: str = ""  # where the field does not write it as it is typed


class Shape(Struct, frozen=True, eq=False, dict=True):
    title: str
    use: str
    formula: str
    quantities: dict[str, Quantity]  # the parameters, then what is derived
    headline: Sequence[str]  # the quantity that people come for: the first of these that it has
    starts: Callable[[Floats, Floats], starts.Starts]
    example: Values  # parameters that show the shape for x from 0 to 10
    tries: int = 1  # how many of the best starts are followed down, where there may be several optima
    needs: Literal["above 0", "0 or more", ""] = ""  # what every x must be
    # The same curve in the conventional parameters, given the rows' x.
    tidy: Callable[[Values, Floats], Values] = lambda values, x: {}
    for_code: Callable[[Values], Values] = lambda values: {}  # the same curve, defined at every x
    mirrored: str = ""  # a parameter whose other sign gives new curves only once something is constrained
    log_x: bool = False  # it is usually drawn that way

    @cached_property
    def parsed(self) -> Parametric:
        return parse_parametric(self.formula, ["x"])

    @property
    def noun(self) -> str:
        """As in a sentence."""
        title = self.title if self.title.startswith(("Michaelis", "Gompertz", "Gaussian")) else self.title.lower()
        endings = {"Two exponentials": "the sum of two exponentials"}
        return endings.get(self.title) or f"the {title}" + " curve" * (" " not in title and title != "sinusoid")

    def picture(self) -> tuple[Floats, Floats]:
        """The x and y of its example."""
        x, values = np.linspace(0.1, 10, 100), [np.array(self.example[name]) for name in self.parsed.parameters]
        return x, evaluate(self.parsed.tree, dict(enumerate([x, *values])))

    def refuses(self, x: Floats) -> Bools:
        return x <= 0 if self.needs == "above 0" else x < (0 if self.needs else -math.inf)


def _plateaus_swapped(v: Values) -> Values:
    return {"top": v["bottom"], "bottom": v["top"], "hill": -v["hill"]}


def _fast_first(v: Values, x: Floats) -> Values:
    swapped = {"fast": v["slow"], "slow": v["fast"], "fast_rate": v["slow_rate"], "slow_rate": v["fast_rate"]}
    return swapped if v["fast_rate"] < v["slow_rate"] else {}


def _middle_peak(v: Values, x: Floats) -> Values:
    period, middle = abs(v["period"]), float(x.min() + x.max()) / 2
    peak = v["peak"] + period / 2 * (v["amplitude"] < 0)
    peak += (middle - peak + period / 2) // period * period
    return {"amplitude": abs(v["amplitude"]), "period": period, "peak": peak}


def _derived(formula: str, meaning: str, unit: Unit = "", positive: bool = False, label: str = "") -> Quantity:
    return Quantity(meaning, unit, positive, formula, label=label)


SHAPES: dict[str, Shape] = {
    "exponential": Shape(
        "Exponential",
        "Decay towards a plateau, or growth away from one: cooling, radioactivity, compound interest.",
        "plateau + amplitude * exp(rate * x)",
        {
            "plateau": Quantity("the level that it decays to, or grows from", "y"),
            "amplitude": Quantity("y less the plateau", "y", at_origin=True),
            "rate": Quantity("the rate constant: negative for decay", "1/x"),
            "half-life": _derived("-log(2) / rate", "the time to get halfway to the plateau", "x", True),
            "doubling time": _derived("log(2) / rate", "the time for y less the plateau to double", "x", True),
            "time constant": _derived("1 / abs(rate)", "the time to change by a factor of e", "x", True),
        },
        ["half-life", "doubling time"],
        starts.exponential,
        {"plateau": 1, "amplitude": 8, "rate": -0.45},
    ),
    "two-exponentials": Shape(
        "Two exponentials",
        "A fast decay and a slow one together: a drug's distribution and elimination.",
        "plateau + fast * exp(-fast_rate * x) + slow * exp(-slow_rate * x)",
        {
            "plateau": Quantity("the level that it decays to", "y"),
            "fast": Quantity("the fast phase's size", "y", at_origin=True),
            "fast_rate": Quantity("the rate constant of the fast phase", "1/x"),
            "slow": Quantity("the slow phase's size", "y", at_origin=True),
            "slow_rate": Quantity("the rate constant of the slow phase", "1/x"),
            "fast half-life": _derived("log(2) / fast_rate", "how long the fast phase takes to halve", "x", True),
            "slow half-life": _derived("log(2) / slow_rate", "how long the slow phase takes to halve", "x", True),
        },
        ["slow half-life"],
        starts.two_exponentials,
        {"plateau": 1, "fast": 5, "fast_rate": 2.5, "slow": 5, "slow_rate": 0.25},
        tries=2,
        tidy=_fast_first,
    ),
    "saturating-rise": Shape(
        "Saturating rise",
        "A rise from zero that levels off: charging, uptake, oxygen demand.",
        "plateau * (1 - exp(-rate * x))",
        {
            "plateau": Quantity("the level that it rises to", "y"),
            "rate": Quantity("the rate constant", "1/x", True),
            "half-time": _derived("log(2) / rate", "the x at which it is halfway there", "x", True),
            "initial slope": _derived("plateau * rate", "the slope where x is 0", "y/x"),
        },
        ["half-time"],
        starts.saturating_rise,
        {"plateau": 9, "rate": 0.6},
    ),
    "michaelis-menten": Shape(
        "Michaelis-Menten",
        "An enzyme's rate against its substrate, or binding to one site.",
        "vmax * x / (km + x)",
        {
            "vmax": Quantity("the rate at saturation", "y", label="Vmax"),
            "km": Quantity("the x that gives half of Vmax", "x", True, label="Km"),
            "efficiency": _derived("vmax / km", "Vmax / Km, the slope where x is 0", "y/x"),
        },
        ["km"],
        starts.michaelis_menten,
        {"vmax": 10, "km": 2},
        needs="0 or more",
    ),
    "dose-response": Shape(
        "Dose-response",
        "An S between two plateaus on a log dose, which may be zero: EC50, IC50, four-parameter logistic.",
        "bottom + (top - bottom) / (1 + (x / ec50)^hill)",
        {
            "bottom": Quantity("the lower plateau", "y"),
            "top": Quantity("the upper plateau", "y"),
            "ec50": Quantity("the dose with half of the effect", "x", True, label="EC50"),
            "hill": Quantity("the steepness: positive if y falls"),
            "ec10": _derived("ec50 / 9^(1 / abs(hill))", "the dose with 10% of the effect", "x", True, "EC10"),
            "ec90": _derived("ec50 * 9^(1 / abs(hill))", "the dose with 90% of the effect", "x", True, "EC90"),
            "span": _derived("top - bottom", "the whole effect: top less bottom", "y"),
        },
        ["ec50"],
        starts.dose_response,
        {"bottom": 1, "top": 9, "ec50": 4, "hill": 5},
        needs="0 or more",
        tidy=lambda values, x: _plateaus_swapped(values) if values["top"] < values["bottom"] else {},
        for_code=lambda values: _plateaus_swapped(values) if values["hill"] < 0 else {},
        mirrored="hill",
        log_x=True,
    ),
    "logistic": Shape(
        "Logistic",
        "Growth that meets a limit, in a symmetric S: populations, adoption.",
        "top / (1 + exp(-rate * (x - midpoint)))",
        {
            "top": Quantity("the limit, or carrying capacity", "y"),
            "rate": Quantity("the growth rate while y is small", "1/x"),
            "midpoint": Quantity("the x at which y is half of the limit", "place"),
            "doubling time": _derived("log(2) / rate", "the time to double while y is small", "x", True),
            "steepest slope": _derived("top * rate / 4", "the slope at the midpoint", "y/x"),
        },
        ["midpoint"],
        starts.logistic,
        {"top": 9, "rate": 1.1, "midpoint": 5},
    ),
    "gompertz": Shape(
        "Gompertz",
        "Growth that starts fast and nears its limit slowly: tumours, bacteria.",
        "top * exp(-exp(-rate * (x - inflection)))",
        {
            "top": Quantity("the limit", "y"),
            "rate": Quantity("the rate constant", "1/x"),
            "inflection": Quantity("the x at which it is steepest", "place"),
            "steepest slope": _derived("top * rate / exp(1)", "the slope at the inflection", "y/x"),
            "lag": _derived("inflection - 1 / rate", "where the steepest tangent leaves zero", "place"),
        },
        ["inflection"],
        starts.gompertz,
        {"top": 9, "rate": 0.7, "inflection": 3},
    ),
    "power": Shape(
        "Power",
        "A straight line on log-log axes: allometry, scaling laws.",
        "scale * x^exponent",
        {
            "scale": Quantity("y where x is 1", "y"),
            "exponent": Quantity("the % change in y for a 1% change in x"),
            "doubling factor": _derived("2^exponent", "what y is multiplied by when x doubles"),
        },
        ["exponent"],
        starts.power,
        {"scale": 0.06, "exponent": 2.2},
        needs="0 or more",
    ),
    "logarithmic": Shape(
        "Logarithmic",
        "The same gain for each doubling of x: diminishing returns.",
        "intercept + slope * log(x)",
        {
            "intercept": Quantity("y where x is 1", "y"),
            "slope": Quantity("the change in y for a unit of ln x", "y"),
            "gain per doubling": _derived("slope * log(2)", "the change in y when x doubles", "y"),
        },
        ["gain per doubling"],
        starts.none,
        {"intercept": 4, "slope": 2},
        needs="above 0",
    ),
    "gaussian": Shape(
        "Gaussian peak",
        "One bell-shaped peak or dip on a level baseline: spectra, chromatograms.",
        "baseline + height * exp(-((x - centre) / width)^2 / 2)",
        {
            "baseline": Quantity("the level away from the peak", "y"),
            "height": Quantity("above the baseline: negative for a dip", "y"),
            "centre": Quantity("the x of the peak", "place"),
            "width": Quantity("the peak's standard deviation", "x", True),
            "fwhm": _derived(
                "sqrt(8 * log(2)) * abs(width)", "the full width at half of the height", "x", True, "FWHM"
            ),
            "area": _derived("sqrt(2 * pi) * height * abs(width)", "between the peak and the baseline", "y*x"),
        },
        ["centre"],
        starts.gaussian,
        {"baseline": 1, "height": 8, "centre": 5, "width": 1.2},
        tries=3,
        tidy=lambda values, x: {"width": abs(values["width"])},
    ),
    "sinusoid": Shape(
        "Sinusoid",
        "One wave of unknown period: tides, daily rhythms, vibration.",
        "mean + amplitude * cos(2 * pi * (x - peak) / period)",
        {
            "mean": Quantity("the level that it swings about", "y"),
            "amplitude": Quantity("from the mean to a peak", "y", True),
            "peak": Quantity("the x of the middle peak", "place"),
            "period": Quantity("the length of one cycle", "x", True),
            "frequency": _derived("1 / period", "cycles for each unit of x", "1/x", True),
        },
        ["period"],
        starts.sinusoid,
        {"mean": 5, "amplitude": 4, "peak": 6, "period": 4.8},
        tries=3,
        tidy=_middle_peak,
    ),
    "broken-line": Shape(
        "Broken line",
        "Two straight lines that meet at an unknown x: thresholds, changes of trend.",
        "level + (x - breakpoint) * (slope_before * (1 - step(x - breakpoint)) + slope_after * step(x - breakpoint))",
        {
            "level": Quantity("y at the breakpoint", "y"),
            "breakpoint": Quantity("the x at which the lines meet", "place"),
            "slope_before": Quantity("the slope up to the breakpoint", "y/x"),
            "slope_after": Quantity("the slope beyond it", "y/x"),
            "change in slope": _derived("slope_after - slope_before", "after less before", "y/x"),
        },
        ["breakpoint"],
        starts.broken_line,
        {"level": 2.5, "breakpoint": 5.5, "slope_before": 0.15, "slope_after": 1.5},
        tries=4,
    ),
}


def shape_named(text: str) -> Shape | None:
    """By its name or its title, in any case."""
    name = "-".join(text.lower().replace("_", " ").split())
    return SHAPES.get(name) or next((s for s in SHAPES.values() if s.title.lower() == text.strip().lower()), None)
