"""The curves and bands of the fit plot."""

import numpy as np
from msgspec import Struct

from engine.analysis.analysis import Analysis
from engine.analysis.inference.prediction import predict
from engine.analysis.profile import Profile
from engine.base.arrays import Floats
from engine.base.wording import capitalised
from engine.models.fit import predict_each
from engine.project.figure_style import Spread

from ..widgets.theme import pin_role
from .fit_points import Cloud
from .frame import Frame, Layer
from .layers import Band, Box, Lines, Sticks
from .legend import Key
from .points import FEW_POINTS

_MOST_BRANCHES, _MOST_LEVELS_WITH_FOLDS = 40, 3
_HALF_LEVEL = 0.4
_MOST_LEVELS_IN_VIEW = 1000


class Overlays(Struct, frozen=True):
    """What is drawn beside the points."""

    curve: bool = True
    fold_curves: bool = True
    truth: bool = True
    residuals: bool = False
    confidence_band: bool = False
    prediction_band: bool = False
    means: bool = False  # of replicates, with error bars, in place of the rows
    spread: Spread = "sem"  # of those bars
    extrapolation: bool = True
    model_note: bool = True  # the technical name of the model, which a paper leaves to its caption


class _Grid:
    """Where the curve is worked out: one branch across the view, or one for each level over that level's own range.

    The branches lie end to end, so that one prediction serves them all. NaN in `x` parts them.
    """

    def __init__(self, profile: Profile, cloud: Cloud, frame: Frame, spacing: float) -> None:
        category = profile.variable.kind == "category"
        across = _level_tops(profile, frame) if category else frame.grid(spacing)
        self.x, self._at = across, np.nan_to_num(across, nan=profile.low) if category else across
        self.branches, self._own = [("model", slice(None))], {}
        if cloud.by is None:
            return
        pieces, codes, start, self.branches = [], [], 0, []
        for level, role in reversed(cloud.levels[:_MOST_BRANCHES]):
            if category:
                piece = np.where(np.abs(across.round().clip(level.low, level.high) - across) < 0.5, across, np.nan)
            else:
                piece = np.unique(across.clip(level.low, level.high))
            pieces.append(np.append(piece, np.nan))
            codes.append(np.full(len(piece) + 1, level.code))
            self.branches.append((role, slice(start, start + len(piece))))
            start += len(piece) + 1
        self.x, self._own = np.concatenate(pieces), {cloud.by: np.concatenate(codes)}
        self._at = np.nan_to_num(self.x, nan=profile.low)

    def inputs(self, profile: Profile) -> Floats:
        return profile.inputs(self._at, self._own)


def _level_tops(profile: Profile, frame: Frame) -> Floats:
    """A level stroke for each level in view: nothing lies between two of them."""
    levels = np.arange(max(np.ceil(frame.left - 0.5), profile.low), min(frame.right + 0.5, profile.high + 0.5))
    return np.ravel(levels[:_MOST_LEVELS_IN_VIEW, None] + [-_HALF_LEVEL, _HALF_LEVEL, np.nan])


def _extrapolates(analysis: Analysis, cloud: Cloud, overlays: Overlays) -> bool:
    single = analysis.profile.variable.kind != "category" and cloud.by is None
    return overlays.curve and overlays.extrapolation and single


def backdrop(analysis: Analysis, cloud: Cloud, overlays: Overlays, frame: Frame) -> list[Layer]:
    """What lies under the points."""
    profile = analysis.profile
    layers: list[Layer] = []
    if _extrapolates(analysis, cloud, overlays):
        low, high = (
            analysis.model.sample.extremes[:, profile.along] if analysis.refitted else (profile.low, profile.high)
        )
        layers += [Box(-np.inf, low, "muted", 0.09), Box(high, np.inf, "muted", 0.09)]
    if overlays.confidence_band or overlays.prediction_band:
        grid = _Grid(profile, cloud, frame, 4)
        found = predict(analysis.model, grid.inputs(profile))
        if overlays.prediction_band:
            layers.append(Band(grid.x, found.low, found.high, "training", 0.14))
        if overlays.confidence_band:
            layers.append(Band(grid.x, found.fit_low, found.fit_high, "model", 0.16))
    return layers


def residual_sticks(analysis: Analysis, cloud: Cloud, every_row: bool, frame: Frame) -> list[Layer]:
    """From each point to its curve. A fold's held-out rows always have them: they are its error."""
    fit, table = analysis.fold.fit if analysis.fold else analysis.model.fit, analysis.project.table
    layers: list[Layer] = []
    for group in cloud.groups:
        visible, points = group.points.visible(frame), group.points
        if fit and visible is not None and group.role != "muted" and (every_row or group.role == "validation"):
            own = {cloud.by: table.column(cloud.by).values[group.rows[visible]]} if cloud.by else None
            on_curve = fit.predict(analysis.profile.inputs(points.x[visible], own))
            layers.append(Sticks(points.x[visible], points.y[visible], on_curve, points.marker.role, 1, 0.7))
    return layers


def curves(analysis: Analysis, cloud: Cloud, overlays: Overlays, frame: Frame) -> list[Layer]:
    grid, fold = _Grid(analysis.profile, cloud, frame, _spacing(analysis)), analysis.fold
    x, inputs = grid.x, grid.inputs(analysis.profile)
    crowded = len(analysis.study.sample) > FEW_POINTS
    layers: list[Layer] = []

    def main_curve(y: Floats, role: str) -> list[Layer]:
        if cloud.by is None:
            return [Lines(x, y, role, 2.5)]
        return [Lines(x[at], y[at], own, 1 if own == "muted" else 2.5, deep=crowded) for own, at in grid.branches]

    if _shows_folds(analysis, cloud, overlays):
        layers.append(Lines(x, predict_each(analysis.fold_fits, inputs), "muted", 0, 0.65))
    if overlays.truth and (truth := analysis.project.truth):
        layers.append(Lines(x, truth.true_values(x), "truth", dashed=True))
    for index, pinned in enumerate(analysis.pins):
        if pinned.model and (profile := analysis.pin_profiles[index]):
            layers.append(Lines(x, pinned.model.fit.predict(grid.inputs(profile)), pin_role(index)))
    if overlays.curve and _shows_peaks(analysis):
        baseline, *peaks = parts = analysis.model.predictor.components(inputs)
        layers += [Band(x, baseline, peak, "model", 0.13) for peak in peaks]
        layers.append(Lines(x, np.array(parts), "model", 1, 0.8))
    if overlays.curve:
        y = analysis.model.fit.predict(inputs)
        layers += [Lines(x, y, "model", 1)] if fold else main_curve(y, "model")
    if fold and fold.fit:
        layers += main_curve(fold.fit.predict(inputs), "validation")
    return layers


def _shows_peaks(analysis: Analysis) -> bool:
    """On another scale of y they do not add up to the curve."""
    model = analysis.model
    return (
        not (model.fit.preparation.scale or analysis.fold) and len(model.predictor.components(model.prepared.x[:1])) > 1
    )


def _shows_folds(analysis: Analysis, cloud: Cloud, overlays: Overlays) -> bool:
    """Not for many levels, whose own curves they would bury."""
    crowded = cloud.by is not None and len(cloud.levels) > _MOST_LEVELS_WITH_FOLDS
    return overlays.fold_curves and bool(analysis.fold_fits) and not analysis.fold and not crowded


def _spacing(analysis: Analysis) -> float:
    """Pixels between a curve's points: fine for waves and steps, coarse where each point is costly."""
    if analysis.model.term_count > 500:
        return 16
    return 5 if analysis.project.recipe.family.smooth else 1


def curve_keys(analysis: Analysis, cloud: Cloud, overlays: Overlays) -> list[Key]:
    name = capitalised(analysis.model.name.removeprefix("the ").removeprefix("model with "))
    if name == "Degree 1" and (analysis.model.chi_squared or not overlays.model_note):
        name = "Fitted line"
    name = ", ".join(filter(None, [name, analysis.model.loss.adjective, "all rows" if analysis.refitted else ""]))
    fold, branched = analysis.fold, cloud.by is not None and len(cloud.levels) > 1
    keys: list[tuple[object, Key]] = [
        (overlays.curve and (fold or not branched), Key(name, "model", "thin" if fold else "line")),
        (overlays.curve and _shows_peaks(analysis), Key("Each peak", "model", "band")),
        (_shows_folds(analysis, cloud, overlays), Key("Each fold's fit", "muted", "thin")),
        (fold and fold.fit and not branched, Key("This fold's fit", "validation", "line")),
        (overlays.truth and analysis.project.truth, Key("Truth", "truth", "dashed")),
        (overlays.confidence_band, Key("95% confidence", "model", "band")),
        (overlays.prediction_band, Key("95% prediction", "training", "band")),
        (_extrapolates(analysis, cloud, overlays), Key("Extrapolation", "muted", "band")),
    ]
    for index, pinned in enumerate(analysis.pins):
        keys.append((pinned.model and analysis.pin_profiles[index], Key(pinned.label, pin_role(index), "line")))
    return [key for shown, key in keys if shown]


def curve_notes(analysis: Analysis, cloud: Cloud, overlays: Overlays) -> list[str]:
    """Coloured curves are keyed by their levels, so the model is named here."""
    if not (overlays.curve or analysis.fold):
        return []
    notes = _bent_elsewhere(analysis) if analysis.project.recipe.family.bends_one_input else []
    is_plain = not overlays.model_note and len(cloud.levels) <= _MOST_BRANCHES
    if cloud.by is None or len(cloud.levels) == 1 or is_plain:
        return notes
    model = "this fold's fit" if analysis.fold else analysis.model.name + ", fitted to all rows" * analysis.refitted
    some = f"each of the {_MOST_BRANCHES} commonest levels of" if len(cloud.levels) > _MOST_BRANCHES else "each"
    return [*notes, f"Curves: {model}, for {some} {cloud.by}."]


def _bent_elsewhere(analysis: Analysis) -> list[str]:
    rows = analysis.model.prepared
    numbers = [rows.variables[index].name for index in rows.numeric()]
    is_straight = analysis.profile.variable.name in numbers[1:]
    return [f"This model bends only along {numbers[0]}, its first number."] if is_straight else []
