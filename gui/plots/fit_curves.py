"""The curves and bands of the fit plot."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.prediction import predict
from engine.base.wording import capitalised
from engine.models.fit import predict_each

from ..widgets.theme import pin_role
from .frame import Frame, Layer
from .layers import Band, Box, Lines
from .legend import Key


@dataclass(frozen=True)
class Overlays:
    """What is drawn beside the points."""

    curve: bool = True
    fold_curves: bool = True
    truth: bool = True
    residuals: bool = False
    confidence_band: bool = False
    prediction_band: bool = False


def backdrop(analysis: Analysis, overlays: Overlays, frame: Frame) -> list[Layer]:
    """What lies under the points."""
    profile = analysis.profile
    layers: list[Layer] = []
    if profile.variable.kind != "category" and overlays.curve:
        fitted = (
            analysis.model.sample.x[:, profile.along] if analysis.refitted else np.array([profile.low, profile.high])
        )
        for left, right in ((-np.inf, float(fitted.min())), (float(fitted.max()), np.inf)):
            layers.append(Box(left, right, "muted", 0.09, text="extrapolation"))
    if overlays.confidence_band or overlays.prediction_band:
        grid = frame.grid(4)
        found = predict(analysis.model, profile.inputs(grid))
        if overlays.prediction_band:
            layers.append(Band(grid, found.low, found.high, "training", 0.14))
        if overlays.confidence_band:
            layers.append(Band(grid, found.fit_low, found.fit_high, "model", 0.16))
    return layers


def curves(analysis: Analysis, overlays: Overlays, frame: Frame) -> list[Layer]:
    grid = frame.grid(_spacing(analysis))
    inputs = analysis.profile.inputs(grid)
    layers: list[Layer] = []
    if overlays.fold_curves and analysis.fold_fits and not analysis.fold:
        layers.append(Lines(grid, predict_each(analysis.fold_fits, inputs), "muted", 0, 0.65))
    if overlays.truth and (truth := analysis.project.truth):
        layers.append(Lines(grid, truth.true_values(grid), "truth", dashed=True))
    for index, pinned in enumerate(analysis.pins):
        if pinned.model and (profile := analysis.pin_profiles[index]):
            layers.append(Lines(grid, pinned.model.fit.predict(profile.inputs(grid)), pin_role(index)))
    if overlays.curve:
        layers.append(Lines(grid, analysis.model.fit.predict(inputs), "model", 1 if analysis.fold else 2.5))
    if analysis.fold and analysis.fold.fit:
        layers.append(Lines(grid, analysis.fold.fit.predict(inputs), "validation", 2.5))
    return layers


def _spacing(analysis: Analysis) -> float:
    """Pixels between a curve's points: fine for waves and steps, coarse where each point is costly."""
    if analysis.model.term_count > 500:
        return 16
    return 1 if not analysis.project.recipe.family.smooth or analysis.profile.variable.levels else 5


def curve_keys(analysis: Analysis, overlays: Overlays) -> list[Key]:
    name = capitalised(analysis.model.name.removeprefix("the ").removeprefix("model with "))
    if len(analysis.project.inputs) > 1:
        name += ", other inputs typical"
    fold = analysis.fold
    keys: list[tuple[object, Key]] = [
        (overlays.curve, Key(name + ", all rows" * analysis.refitted, "model", "thin" if fold else "line")),
        (overlays.fold_curves and analysis.fold_fits and not fold, Key("Each fold's fit", "muted", "thin")),
        (fold and fold.fit, Key("This fold's fit", "validation", "line")),
        (overlays.truth and analysis.project.truth, Key("Truth", "truth", "dashed")),
        (overlays.confidence_band, Key("95% confidence", "model", "band")),
        (overlays.prediction_band, Key("95% prediction", "training", "band")),
    ]
    for index, pinned in enumerate(analysis.pins):
        keys.append((pinned.model and analysis.pin_profiles[index], Key(pinned.label, pin_role(index), "line")))
    return [key for shown, key in keys if shown]
