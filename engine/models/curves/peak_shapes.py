"""A sum of peaks on a straight baseline, as a shape for each number of peaks and each profile."""

from functools import cache
from typing import Literal

from msgspec.structs import replace

from . import starts
from .shape import Quantity, Shape, derived

Profile = Literal["gaussian", "lorentzian", "voigt"]
MOST_PEAKS = 12
PROFILES: dict[Profile, str] = {"gaussian": "Gaussian", "lorentzian": "Lorentzian", "voigt": "Pseudo-Voigt"}

# Of unit height, and then its area over its FWHM.
_GAUSSIAN = "exp(-4 * ln(2) * ((x - centre{0}) / fwhm{0})^2)", "sqrt(pi / ln(16))"
_LORENTZIAN = "(1 + 4 * ((x - centre{0}) / fwhm{0})^2)", "pi / 2"
_WRITTEN: dict[Profile, tuple[str, str]] = {
    "gaussian": (f"* {_GAUSSIAN[0]}", _GAUSSIAN[1]),
    "lorentzian": (f"/ {_LORENTZIAN[0]}", _LORENTZIAN[1]),
    "voigt": (
        f"* ((1 - mixing) * {_GAUSSIAN[0]} + mixing / {_LORENTZIAN[0]})",
        f"((1 - mixing) * {_GAUSSIAN[1]} + mixing * {_LORENTZIAN[1]})",
    ),
}
_USE = "Overlapping peaks on a sloping baseline, as many as validation finds: spectra, chromatograms."


@cache
def peak_shape(count: int, profile: Profile) -> Shape:
    """Peaks are numbered from the left."""
    terms, (unit_peak, unit_area) = ["baseline + slope * x"], _WRITTEN[profile]
    own = {"baseline": Quantity("the baseline where x is 0", "y"), "slope": Quantity("of the baseline", "y/x")}
    areas = {}
    for peak in range(1, count + 1):
        terms.append(f"height{peak} {unit_peak.format(peak)}")
        own[f"height{peak}"] = Quantity(
            f"of the {PROFILES[profile]} peak, above the baseline", "y", label=f"height {peak}"
        )
        own[f"centre{peak}"] = Quantity("the x of the peak", "place", label=f"centre {peak}")
        own[f"fwhm{peak}"] = Quantity("the full width at half of the height", "x", True, label=f"FWHM {peak}")
        area = f"height{peak} * fwhm{peak} * {unit_area}"
        areas[f"area{peak}"] = derived(area, "between the peak and the baseline", "y*x", label=f"area {peak}")
    constraints = ""
    if count and profile == "voigt":
        own["mixing"], constraints = Quantity("the Lorentzian share of every peak"), "0<mixing<1"
    title, formula = f"{PROFILES[profile]} peaks", " + ".join(terms)
    return Shape(
        title, _USE, formula, own | areas, [], starts.none, {}, constraints=constraints, in_search=False, peaks=count
    )


# It stands for them all in the list of shapes.
SOME_PEAKS = replace(
    peak_shape(3, "gaussian"),
    title="Peaks",
    in_a_sentence="the sum of peaks",
    example={"baseline": 0.5, "slope": 0.08}
    | {"height1": 5, "centre1": 2.5, "fwhm1": 1.4, "height2": 8, "centre2": 4.6, "fwhm2": 1.6}
    | {"height3": 3.5, "centre3": 7.8, "fwhm3": 1.2},
)
