"""Cross-validation made visible: the rows in their piles, each fold's error, and the curve that those build."""

import math
from collections.abc import Hashable
from functools import partial

import numpy as np
from msgspec import Struct

from engine.analysis.analysis import Analysis
from engine.base.arrays import Ints
from engine.base.wording import rounded
from engine.teaching.lessons.facts import Moment
from engine.teaching.simulations.held_out import FoldErrors

from ...plots.frame import Frame, Layer
from ...plots.layers import Band, Box, InView, Label, Lines
from ...plots.legend import Key
from ...plots.log_scale import LogScale
from ...plots.points import Marker, Points
from .picture import Picture
from .tokens import Tokens

_MOST_PILES, _MOST_DOTS = 30, 300
_LEAST_WIDTH, _GAP = 0.09, 0.004  # of the strip
_FLOOR = 0.42  # the dots lie above it, and the title below


class _Pile(Struct, frozen=True, eq=False):
    title: str
    role: str
    rows: Ints
    fold: int | None = None


def row_name(row: int) -> Hashable:
    return "row", row


def error_name(fold: int, complexity: int) -> Hashable:
    return "error", fold, complexity


def _piles_of(analysis: Analysis, by_fold: bool) -> list[_Pile]:
    split, held = analysis.study.split, analysis.fold.index if analysis.fold else None
    rows, folds = split.training_rows, split.folds
    piles = [_Pile("Training", "training", rows)]
    if by_fold and folds.count <= _MOST_PILES:
        piles = [_Pile("Training", "training", rows[folds.labels < 0])]
        for fold in range(folds.count):
            title = "Validation" if folds.count == 1 else f"Fold {fold + 1}" if folds.count <= 10 else str(fold + 1)
            role = "validation" if fold == held or folds.count == 1 else "training"
            piles.append(_Pile(title, role, rows[folds.labels == fold], fold))
    piles.append(_Pile("Test" if analysis.assessment or len(piles) > 6 else "Test, sealed", "test", split.test_rows))
    return [pile for pile in piles if len(pile.rows)]


def _laid_out(piles: list[_Pile], complexity: int, frame: Frame) -> list[Layer]:
    """Of a large table, each dot stands for several rows."""
    sizes = np.array([len(pile.rows) for pile in piles])
    every, widths = math.ceil(sizes.sum() / _MOST_DOTS), np.maximum(sizes / sizes.sum(), _LEAST_WIDTH)
    edges = np.append(0, np.cumsum(widths) / widths.sum())
    area = (1 - _FLOOR) * frame.height * frame.width / (sizes.sum() / every)
    spacing = min(0.75 * math.sqrt(area), 0.42 * frame.height)
    layers: list[Layer] = []
    for pile, left, right in zip(piles, edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        rows, middle = pile.rows[::every], (left + right) / 2
        tiers = math.ceil(len(rows) / max(1, int((right - left - 2 * _GAP) * frame.width / spacing)))
        place, tier = np.divmod(np.arange(len(rows)), tiers)
        x = middle + (place - place.max() / 2) * spacing / frame.width
        y = _FLOOR + (1 - _FLOOR) * (tier + 0.5) / tiers
        layers += [
            Box(left + _GAP, right - _GAP, "muted", 0.07, _FLOOR - 0.02, 1),
            Label(middle, 0, pile.title, pile.role, 0, bold=pile.role != "training"),
            Tokens(list(map(row_name, rows.tolist())), x, y, Marker(pile.role, 9 if tiers == 1 else 5)),
        ]
        if pile.role != "training":  # a tint of its own, which slides along from fold to fold
            layers.insert(0, Box(left + _GAP, right - _GAP, pile.role, 0.16, _FLOOR - 0.02, 1))
        if pile.fold is not None:
            layers.append(Tokens([error_name(pile.fold, complexity)], np.array([middle]), np.array([0.7])))
    return layers


def piles(moment: Moment) -> Picture:
    own = _piles_of(moment.analysis, "fold_piles" in moment.drawn)
    layers = [InView(partial(_laid_out, own, moment.analysis.complexity))] if "piles" in moment.drawn else []
    return Picture(None, (0, 1), None, (0, 1), layers)


def fold_errors(moment: Moment) -> Picture:
    found: FoldErrors = moment.result
    analysis, count, top = moment.analysis, len(found.mse), 1.2 * float(found.mse.max()) or 1.0
    fold = analysis.fold
    done = (fold.index + 1 if fold else count) if "scores" in moment.drawn else 0
    layers: list[Layer] = [
        Box(index - 0.4, index + 0.4, "validation", 0.6 if fold is None or index == fold.index else 0.3, 0, mse)
        for index, mse in enumerate(found.mse[:done].tolist())
    ]
    x, means, keys = np.arange(done, dtype=float), found.running_mean[:done], list[Key]()
    names = [error_name(index, analysis.complexity) for index in range(done)]
    layers.append(Tokens(names, x, found.mse[:done], Marker("validation", 12)))
    if done:
        keys.append(Key("Fold's error", "validation"))
    if done > 1:
        ends, mean = np.array([-0.6, count - 0.4]), np.full(2, means[-1])
        layers.append(Lines(ends, mean, "model"))
        keys.append(Key(f"{'Average so far' if done < count else 'Average'} {rounded(means[-1])}", "model", "line"))
        if done == count and "error_band" in moment.drawn:
            error = analysis.study.sweep.cv_se[analysis.complexity]
            layers.append(Band(ends, mean - error, mean + error, "model", 0.12))
            keys.append(Key("±1 SE", "model", "band"))
    if "true_error" in moment.drawn and analysis.study.true_mse is not None:
        true_mse = float(analysis.study.true_mse[analysis.complexity])
        layers.append(Lines(np.array([-0.6, count - 0.4]), np.full(2, true_mse), "truth", dashed=True))
        keys.append(Key("True error", "truth", "dashed"))
        top = max(top, 1.2 * true_mse)
    ticks = [str(index + 1) for index in range(count)]
    return Picture(
        "Fold", (-0.6, count - 0.4), "MSE", (0, top), layers, keys, "steps", ticks, "fold", waits_for_tokens=True
    )


def fold_curve(moment: Moment) -> Picture:
    """As far as the degree on show, or all of it with the validation error."""
    found: FoldErrors = moment.result
    analysis, drawn = moment.analysis, moment.drawn
    axis, sweep, shown = analysis.study.axis, analysis.study.sweep, analysis.complexity
    done = len(axis) if "validation_error" in drawn else shown + 1 if "scores" in drawn else 0
    scale = LogScale.around(sweep.cv_mse, [found.by_complexity.ravel()], True)
    x, folds = np.arange(len(axis), dtype=float), np.arange(len(found.mse))
    layers: list[Layer] = [Box(shown - 0.5, shown + 0.5, "model", 0.08)]
    for at in range(done):
        names, aside = [error_name(fold, at) for fold in folds.tolist()], 0.3 * (folds / max(folds[-1], 1) - 0.5)
        layers.append(Tokens(names, at + aside, scale.place(found.by_complexity[at]), Marker("validation", 9)))
    keys = [Key("Fold's error", "validation"), Key("Average", "model", "series")] if done else []
    if done:
        layers += scale.series(x[:done], sweep.cv_mse[:done], "model")
    if "best" in drawn and done > sweep.best:
        layers.append(Points(x[[sweep.best]], scale.place(sweep.cv_mse)[[sweep.best]], Marker("model", 18, "ring")))
        keys.append(Key("Best", "model", "ring"))
    spans = (-0.5, len(axis) - 0.5), scale.span
    return Picture(
        axis.title,
        spans[0],
        "MSE, log scale",
        spans[1],
        layers,
        keys,
        "steps",
        axis.ticks,
        "degree",
        y_scale="log",
        waits_for_tokens=True,
    )
