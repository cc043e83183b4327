"""Judging a curve that was drawn by hand."""

import math
from typing import Literal

import numpy as np

from ...base.arrays import Floats
from ...base.problems import InputError
from ...base.wording import rounded
from .facts import Moment

# What can be sketched, with the view that it is drawn on.
SKETCHES = {
    "truth": "fit",
    "curve": "fit",
    "training_error": "errors",
    "validation_error": "errors",
    "true_error": "errors",
}
MOST_SKETCH_POINTS = 200
_LEAST_COVERED = 0.7  # of the range of x
_LEAST_RISE, _LEAST_DRAWN_RISE = math.log10(1.15), 0.1  # of a log error; and of a sketch's own height
_MOST_WOBBLE = 1.5  # how far a sketch may travel up and down, over what its shape needs
_LEAST_LIKENESS = 0.7

Shape = Literal["falls, then rises", "only falls", "only rises", "is flat", "goes up and down"]


def judged(name: str, moment: Moment, values: tuple[float, ...], tolerance: float) -> tuple[bool, str]:
    """Whether a sketch, given as x and y in turn, is right, and what to say of it."""
    x, wanted = sketched_curve(name, moment)
    if (drawn := _drawn_at(x, values)) is None:
        return False, "Your sketch covers too little of the plot."
    if SKETCHES[name] == "fit":
        gap = float(np.nanmean(np.abs(drawn - wanted)))
        return gap <= tolerance * _height(moment), f"Your sketch is on average {rounded(gap, 2)} from the curve."
    # Nobody can know beforehand how high a hidden curve lies, or just where it is lowest.
    own, shape = drawn_shape(values), curve_shape(name, moment)
    return own == shape, f"Your sketch {own}, " + ("as the curve does." if own == shape else f"but the curve {shape}.")


def fits_its_sample(name: str, moment: Moment, values: tuple[float, ...], tolerance: float) -> bool:
    """The rule that version 1 answers were given under: Spearman's correlation, or a share of the sample's range."""
    x, wanted = sketched_curve(name, moment)
    if (drawn := _drawn_at(x, values)) is None:
        return False
    drawn, wanted = drawn[np.isfinite(drawn)], wanted[np.isfinite(drawn)]
    if SKETCHES[name] == "fit":
        return bool(np.abs(drawn - wanted).mean() <= tolerance * np.ptp(moment.analysis.study.sample.y))
    ranks = np.array([np.searchsorted(np.sort(each), each) for each in (drawn, wanted)], float)
    return bool(np.ptp(ranks, axis=1).all() and np.corrcoef(ranks)[0, 1] >= _LEAST_LIKENESS)


def curve_shape(name: str, moment: Moment) -> Shape:
    return _shape(np.log10(np.maximum(sketched_curve(name, moment)[1], 1e-300)), _LEAST_RISE)


def drawn_shape(values: tuple[float, ...]) -> Shape:
    across, up = _stroke(values)
    heights = np.interp(np.linspace(across[0], across[-1], 25), across, up)
    needed = heights[0] + heights[-1] - 2 * heights.min()
    if np.abs(np.diff(heights)).sum() > _MOST_WOBBLE * needed:
        return "goes up and down"
    return _shape(heights, _LEAST_DRAWN_RISE * float(np.ptp(heights)))


def sketched_curve(name: str, moment: Moment) -> tuple[Floats, Floats]:
    analysis = moment.analysis
    curves, truth = analysis.curves, analysis.project.truth
    x, y = np.linspace(analysis.profile.low, analysis.profile.high, 50), None
    if name == "curve":
        y = analysis.model.fit.predict(analysis.profile.inputs(x))
    elif name == "truth":
        y = truth.true_values(x) if truth else None
    elif name in SKETCHES:
        x = np.arange(len(analysis.study.axis), dtype=float)
        y = {"training_error": curves.training, "validation_error": curves.validation}.get(name, curves.true)
    if y is None or np.isfinite(y).sum() < 3:
        raise InputError("This step has no such curve to sketch. Choose another, or use simulated data.")
    return x[np.isfinite(y)], y[np.isfinite(y)]


def _shape(heights: Floats, least: float) -> Shape:
    falls, rises = heights[[0, -1]] - heights.min() > least
    if falls:
        return "falls, then rises" if rises else "only falls"
    return "only rises" if rises else "is flat"


def _stroke(values: tuple[float, ...]) -> tuple[Floats, Floats]:
    across, up = np.array(values[: len(values) // 2 * 2], float).reshape(-1, 2).T
    order = np.argsort(across)
    return across[order], up[order]


def _drawn_at(x: Floats, values: tuple[float, ...]) -> Floats | None:
    """NaN beyond the stroke's ends. None if that is too much of the plot."""
    across, up = _stroke(values)
    if not len(across):
        return None
    drawn: Floats = np.interp(x, across, up, left=np.nan, right=np.nan)
    return drawn if np.isfinite(drawn).mean() >= _LEAST_COVERED else None


def _height(moment: Moment) -> float:
    """The range of y. For simulated rows it is the source's, so that it is the same for every student."""
    if truth := moment.analysis.project.truth:
        return float(np.ptp(truth.true_values(truth.quadrature()[0]))) + 4 * truth.noise
    return float(np.ptp(moment.analysis.study.sample.y))
