"""The named shapes."""

import math

from ...base.arrays import Floats
from . import starts
from .peak_shapes import SOME_PEAKS
from .shape import Quantity, Shape, Values, derived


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


def _top_above(v: Values, x: Floats) -> Values:
    return _plateaus_swapped(v) if v["top"] < v["bottom"] else {}


def _positive_wave(v: Values, x: Floats) -> Values:
    phase = math.copysign(1, v["frequency"]) * v["phase"] + math.pi * (v["amplitude"] < 0)
    return {"amplitude": abs(v["amplitude"]), "frequency": abs(v["frequency"]), "phase": phase}


_PLATEAUS = {"bottom": Quantity("the lower plateau", "y"), "top": Quantity("the upper plateau", "y")}
_EC50 = Quantity("the dose with half of the effect", "x", True, label="EC50")
_HILL = Quantity("the steepness: positive if y falls, negative if it rises", label="Hill slope")
_SPAN = derived("top - bottom", "the whole effect: top less bottom", "y")
_PEAK_TIME = "log(ka / ke) / (ka - ke)"

SHAPES: dict[str, Shape] = {
    "exponential": Shape(
        "Exponential",
        "Decay towards a plateau, or growth away from one: cooling, radioactivity, compound interest.",
        "plateau + amplitude * exp(rate * x)",
        {
            "plateau": Quantity("the level that it decays to, or grows from", "y"),
            "amplitude": Quantity("y less the plateau", "y"),
            "rate": Quantity("the rate constant: negative for decay", "1/x"),
            "half-life": derived("-log(2) / rate", "the time to get halfway to the plateau", "x", True),
            "doubling time": derived("log(2) / rate", "the time for y less the plateau to double", "x", True),
            "time constant": derived("1 / abs(rate)", "the time to change by a factor of e", "x", True),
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
            "fast": Quantity("the fast phase's size", "y"),
            "fast_rate": Quantity("the rate constant of the fast phase", "1/x"),
            "slow": Quantity("the slow phase's size", "y"),
            "slow_rate": Quantity("the rate constant of the slow phase", "1/x"),
            "fast half-life": derived("log(2) / fast_rate", "how long the fast phase takes to halve", "x", True),
            "slow half-life": derived("log(2) / slow_rate", "how long the slow phase takes to halve", "x", True),
        },
        ["slow half-life"],
        starts.two_exponentials,
        {"plateau": 1, "fast": 5, "fast_rate": 2.5, "slow": 5, "slow_rate": 0.25},
        tries=2,
        tidy=_fast_first,
        in_a_sentence="the sum of two exponentials",
    ),
    "saturating-rise": Shape(
        "Saturating rise",
        "A rise from zero that levels off: charging, uptake, oxygen demand.",
        "plateau * (1 - exp(-rate * x))",
        {
            "plateau": Quantity("the level that it rises to", "y"),
            "rate": Quantity("the rate constant", "1/x", True),
            "half-time": derived("log(2) / rate", "the x at which it is halfway there", "x", True),
            "initial slope": derived("plateau * rate", "the slope where x is 0", "y/x"),
        },
        ["half-time"],
        starts.saturating_rise,
        {"plateau": 9, "rate": 0.6},
        in_a_sentence="the saturating rise",
    ),
    "michaelis-menten": Shape(
        "Michaelis-Menten",
        "An enzyme's rate against its substrate, or binding to one site.",
        "vmax * x / (km + x)",
        {
            "vmax": Quantity("the rate at saturation", "y", label="Vmax"),
            "km": Quantity("the x that gives half of Vmax", "x", True, label="Km"),
            "efficiency": derived("vmax / km", "Vmax / Km, the slope where x is 0", "y/x"),
        },
        ["km"],
        starts.michaelis_menten,
        {"vmax": 10, "km": 2},
        in_a_sentence="the Michaelis-Menten curve",
        usual_for="doses",
        needs="0 or more",
    ),
    "dose-response": Shape(
        "Dose-response",
        "An S between two plateaus on a log dose, which may be zero: EC50, IC50, four-parameter logistic.",
        "bottom + (top - bottom) / (1 + (x / ec50)^hill)",
        {
            **_PLATEAUS,
            "ec50": _EC50,
            "hill": _HILL,
            "ec10": derived("ec50 / 9^(1 / abs(hill))", "the dose with 10% of the effect", "x", True, "EC10"),
            "ec90": derived("ec50 * 9^(1 / abs(hill))", "the dose with 90% of the effect", "x", True, "EC90"),
            "span": _SPAN,
        },
        ["ec50"],
        starts.dose_response,
        {"bottom": 1, "top": 9, "ec50": 4, "hill": 5},
        needs="0 or more",
        tidy=_top_above,
        for_code=lambda values: _plateaus_swapped(values) if values["hill"] < 0 else {},
        mirrored="hill",
        log_x=True,
        usual_for="doses",
    ),
    "log-dose-response": Shape(
        "Log dose-response",
        "The same S, where x is already the log₁₀ of the dose, such as −9 for 1 nM.",
        "bottom + (top - bottom) / (1 + 10^((x - log_ec50) * hill))",
        {
            **_PLATEAUS,
            "log_ec50": Quantity("log₁₀ of the dose with half of the effect", "place", label="log EC50"),
            "hill": _HILL,
            "ec50": derived("10^log_ec50", _EC50.meaning, "", True, "EC50"),
            "ec10": derived("10^log_ec50 / 9^(1 / abs(hill))", "the dose with 10% of the effect", "", True, "EC10"),
            "ec90": derived("10^log_ec50 * 9^(1 / abs(hill))", "the dose with 90% of the effect", "", True, "EC90"),
            "span": _SPAN,
        },
        ["ec50"],
        starts.log_dose_response,
        {"bottom": 1, "top": 9, "log_ec50": 5, "hill": 0.5},
        tidy=_top_above,
        mirrored="hill",
        in_search=False,
        usual_for="log doses",
    ),
    "five-parameter-logistic": Shape(
        "Five-parameter logistic",
        "A dose-response S that bends more sharply at one end: 5PL, for immunoassay standards.",
        "bottom + (top - bottom) / (1 + (x / ec50)^hill * (2^(1 / asymmetry) - 1))^asymmetry",
        {
            **_PLATEAUS,
            "ec50": _EC50,
            "hill": _HILL,
            "asymmetry": Quantity("1 for an even S; above 1 it meets the bottom more sharply", "", True),
            "span": _SPAN,
        },
        ["ec50"],
        starts.five_parameter,
        {"bottom": 1, "top": 9, "ec50": 3.5, "hill": -9, "asymmetry": 0.3},
        tries=2,
        needs="0 or more",
        log_x=True,
        in_search=False,
    ),
    "oral-dose": Shape(
        "Oral dose",
        "A rise by absorption, then a fall by elimination: one compartment, the Bateman function.",
        "size * (exp(-ke * x) - exp(-ka * x))",
        {
            "size": Quantity("where the line of elimination meets x = 0", "y"),
            "ke": Quantity("the rate constant of elimination", "1/x", True),
            "ka": Quantity("the rate constant of absorption, taken to be the faster", "1/x", True),
            "half_life": derived("log(2) / ke", "the time for elimination to halve y", "x", True, "half-life"),
            "auc": derived("size * (1 / ke - 1 / ka)", "the area under the curve, to infinity", "y*x", True, "AUC"),
            "t_max": derived(_PEAK_TIME, "the time of the peak", "x", True, "Tmax"),
            "c_max": derived(f"size * (1 - ke / ka) * exp(-ke * {_PEAK_TIME})", "the peak's height", "y", True, "Cmax"),
        },
        ["half_life"],
        starts.oral_dose,
        {"size": 12, "ke": 0.25, "ka": 1.8},
        needs="0 or more",
        constraints="ka>ke",
        in_search=False,
        in_a_sentence="the oral-dose curve",
        beside=["auc"],
    ),
    "logistic": Shape(
        "Logistic",
        "Growth that meets a limit, in a symmetric S: populations, adoption.",
        "top / (1 + exp(-rate * (x - midpoint)))",
        {
            "top": Quantity("the limit, or carrying capacity", "y"),
            "rate": Quantity("the growth rate while y is small", "1/x"),
            "midpoint": Quantity("the x at which y is half of the limit", "place"),
            "doubling time": derived("log(2) / rate", "the time to double while y is small", "x", True),
            "steepest slope": derived("top * rate / 4", "the slope at the midpoint", "y/x"),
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
            "steepest slope": derived("top * rate / exp(1)", "the slope at the inflection", "y/x"),
            "lag": derived("inflection - 1 / rate", "where the steepest tangent leaves zero", "place"),
        },
        ["inflection"],
        starts.gompertz,
        {"top": 9, "rate": 0.7, "inflection": 3},
        in_a_sentence="the Gompertz curve",
    ),
    "power": Shape(
        "Power",
        "A straight line on log-log axes: allometry, scaling laws.",
        "scale * x^exponent",
        {
            "scale": Quantity("y where x is 1", "y"),
            "exponent": Quantity("the % change in y for a 1% change in x"),
            "doubling factor": derived("2^exponent", "what y is multiplied by when x doubles"),
        },
        ["exponent"],
        starts.power,
        {"scale": 0.06, "exponent": 2.2},
        needs="0 or more",
    ),
    "logarithmic": Shape(
        "Logarithmic",
        "The same gain for each doubling of x: diminishing returns.",
        "intercept + slope * ln(x)",
        {
            "intercept": Quantity("y where x is 1", "y"),
            "slope": Quantity("the change in y for a unit of ln x, the natural logarithm", "y"),
            "gain per doubling": derived("slope * log(2)", "the change in y when x doubles", "y"),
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
            "fwhm": derived("sqrt(8 * log(2)) * abs(width)", "the full width at half of the height", "x", True, "FWHM"),
            "area": derived("sqrt(2 * pi) * height * abs(width)", "between the peak and the baseline", "y*x"),
        },
        ["centre"],
        starts.gaussian,
        {"baseline": 1, "height": 8, "centre": 5, "width": 1.2},
        tries=3,
        tidy=lambda values, x: {"width": abs(values["width"])},
        in_a_sentence="the Gaussian peak",
    ),
    "peaks": SOME_PEAKS,
    "sinusoid": Shape(
        "Sinusoid",
        "One wave of unknown period: tides, daily rhythms, vibration.",
        "mean + amplitude * cos(2 * pi * (x - peak) / period)",
        {
            "mean": Quantity("the level that it swings about", "y"),
            "amplitude": Quantity("from the mean to a peak", "y", True),
            "peak": Quantity("the x of the middle peak", "place"),
            "period": Quantity("the length of one cycle", "x", True),
            "frequency": derived("1 / period", "cycles for each unit of x", "1/x", True),
        },
        ["period"],
        starts.sinusoid,
        {"mean": 5, "amplitude": 4, "peak": 6, "period": 4.8},
        tries=3,
        tidy=_middle_peak,
        in_a_sentence="the sinusoid",
    ),
    "damped-wave": Shape(
        "Damped wave",
        "A wave that dies away: a pendulum, a ringing circuit, a struck beam.",
        "mean + amplitude * exp(-decay * x) * cos(2 * pi * frequency * x + phase)",
        {
            "mean": Quantity("the level that it settles to", "y"),
            "amplitude": Quantity("the height of the envelope", "y", True),
            "decay": Quantity("the rate at which the envelope falls", "1/x"),
            "frequency": Quantity("cycles for each unit of x", "1/x", True),
            "phase": Quantity("in radians, from −π to π"),
            "period": derived("1 / frequency", "the length of one cycle", "x", True),
            "angular_frequency": derived("2 * pi * frequency", "ω, in radians", "1/x", True, "angular frequency"),
            "time_constant": derived("1 / decay", "the time to fall by a factor of e", "x", True, "time constant"),
            "quality": derived("pi * frequency / decay", "the quality factor, for light damping", "", True, "Q"),
        },
        ["frequency"],
        starts.damped_wave,
        {"mean": 5, "amplitude": 4.5, "decay": 0.25, "frequency": 0.35, "phase": 0.3},
        tries=3,
        tidy=_positive_wave,
        has_phase=True,
        in_search=False,
        in_a_sentence="the damped wave",
        beside=["decay"],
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
            "change in slope": derived("slope_after - slope_before", "after less before", "y/x"),
        },
        ["breakpoint"],
        starts.broken_line,
        {"level": 2.5, "breakpoint": 5.5, "slope_before": 0.15, "slope_after": 1.5},
        tries=4,
        in_a_sentence="the broken line",
    ),
}


def shape_named(text: str) -> Shape | None:
    """By its name or its title, in any case."""
    name = "-".join(text.lower().replace("_", " ").split())
    name = {"4pl": "dose-response", "5pl": "five-parameter-logistic"}.get(name, name)
    return SHAPES.get(name) or next((s for s in SHAPES.values() if s.title.lower() == text.strip().lower()), None)
