"""The sliders and switches that a step can offer: what each shows, and what moving it changes."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...analysis.analysis import Analysis
from ...base.problems import InputError
from ...project import edits
from ...project.project import Project
from .data import Data, regenerated
from .knobs import KNOBS, Knob, Knobs, even_stops, knob

ACTIONS = ("sample", "shuffle", "play", "reveal")
NEW_INPUTS = ("input1", "input2", "input3")


class Scene(Struct, frozen=True):
    """Everything that controls can change."""

    data: Data
    project: Project
    knobs: Knobs
    fold: int | None = None


class Dial(Struct, frozen=True):
    """A control as it stands. It moves between its stops."""

    title: str
    stops: Sequence[float]
    value: float
    text: str
    extremes: Sequence[str] = ()  # other texts that it can have, the widest among them

    @property
    def position(self) -> int:
        if isinstance(self.stops, range):
            return min(max(round((self.value - self.stops.start) / self.stops.step), 0), len(self.stops) - 1)
        return int(np.abs(np.subtract(self.stops, self.value)).argmin())


class Control(Struct, frozen=True):
    tip: str
    read: Callable[[Scene, Analysis], Dial | None]  # None where it does not apply
    write: Callable[[Scene, float], Scene]
    switch: bool = False


_ROWS = (5, 6, 8, 10, 12, 14, 16, 20, 25, 30, 40, 50, 70, 100, 150, 200, 300, 500, 700, 1000)


def new_input(analysis: Analysis, knobs: Knobs, position: int) -> tuple[int, Dial] | None:
    """The position-th number among the inputs, as a dial that starts at its median."""
    sample = analysis.study.sample
    numbers = [index for index, variable in enumerate(sample.variables) if variable.kind == "number"]
    if position >= len(numbers):
        return None
    values = sample.x[:, numbers[position]]
    low, high = float(values.min()), float(values.max())
    step = 10.0 ** math.floor(math.log10((high - low or 1) / 30))
    step = max(step, 1) if np.array_equal(values, values.round()) else step
    stops = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)] or [low]
    value = knobs.get(NEW_INPUTS[position], round(float(np.median(values)) / step) * step)
    text, *extremes = (f"{number:.10g}" for number in (value, *stops[:2], *stops[-2:]))
    return numbers[position], Dial(sample.variables[numbers[position]].name, stops, value, text, extremes)


def _set(name: str) -> Callable[[Scene, float], Scene]:
    return lambda scene, value: replace(scene, knobs={**scene.knobs, name: value})


def _set_line(name: str) -> Callable[[Scene, float], Scene]:
    """A line that is moved is no longer snapped to the maximum."""
    return lambda scene, value: replace(scene, knobs={**scene.knobs, name: value, "snap": 0})


def _edit(change: Callable[[Project, float], Project]) -> Callable[[Scene, float], Scene]:
    return lambda scene, value: replace(scene, project=change(scene.project, value))


def _knob_control(name: str, spec: Knob) -> Control:
    def text(value: float) -> str:
        return spec.names[int(value)] if spec.names else format(value, spec.pattern).replace("-", "−")

    extremes = spec.names or (text(spec.stops[0]), text(spec.stops[-1]))

    def read(scene: Scene, _analysis: Analysis) -> Dial:
        value = knob(scene.knobs, name)
        return Dial(spec.title, spec.stops, value, text(value), extremes)

    write = _set_line(name) if name in ("offset", "slope", "sigma") else _set(name)
    return Control(spec.tip, read, write, switch=spec.stops == (0, 1))


def _input_control(position: int) -> Control:
    def read(scene: Scene, analysis: Analysis) -> Dial | None:
        found = new_input(analysis, scene.knobs, position)
        return found[1] if found else None

    return Control("An input of the new row to predict.", read, _set(NEW_INPUTS[position]))


def _source_control(name: str, title: str, tip: str, stops: Sequence[float], kind: type[Any]) -> Control:
    def read(scene: Scene, _analysis: Analysis) -> Dial | None:
        if scene.project.truth is None:
            return None
        value = getattr(scene.project.truth, name)
        return Dial(title, stops, value, f"{value:,g}", [f"{stop:,g}" for stop in (stops[0], stops[-1])])

    def write(scene: Scene, value: float) -> Scene:
        if scene.project.truth is None:
            raise InputError(f"“{title}” can be set only for a simulated sample. Choose one, or leave it alone.")
        source = replace(scene.project.truth, **{name: kind(value)})
        return replace(scene, project=regenerated(scene.project, scene.data, source))

    return Control(tip, read, write)


def _degree(scene: Scene, analysis: Analysis) -> Dial:
    axis, asked = analysis.study.axis, scene.project.complexity
    # While the analysis lags, the dial is where it was put; afterwards, at the model that could be shown.
    shown = analysis.complexity if asked is None or analysis.asked == scene.project else asked
    shown = min(shown, len(axis) - 1)
    return Dial(axis.title, range(len(axis)), shown, axis.ticks[shown], axis.ticks)


def _fold(scene: Scene, analysis: Analysis) -> Dial:
    count = analysis.study.split.folds.count
    fold = count if scene.fold is None else min(scene.fold, count)  # past the last fold comes the view of all
    return Dial("Fold", range(count + 1), fold, "all" if fold == count else f"{fold + 1:,}", ("all", f"{count:,}"))


def _folds(scene: Scene, analysis: Analysis) -> Dial:
    count = scene.project.validation.folds or analysis.study.split.folds.count
    return Dial("k", range(2, max(2, min(20, len(analysis.study.sample))) + 1), count, str(count), ("20",))


def _last_point_control(across: bool) -> Control:
    def name_in(project: Project) -> str:
        return project.plotted_input if across else project.target

    def read(scene: Scene, _analysis: Analysis) -> Dial | None:
        column = scene.project.table.column(name_in(scene.project))
        values = column.values
        if column.kind != "number" or np.isnan(values).any() or not (span := float(np.ptp(values[:-1]))):
            return None
        step = 10.0 ** math.floor(math.log10(span / 20))
        ends = values[:-1].min() - span * (not across), values[:-1].max() + span * (1.5 if across else 2)
        stops = even_stops(round(ends[0] / step) * step, round(ends[1] / step) * step, step)
        text, *extremes = (f"{number:.4g}" for number in (values[-1], stops[1], stops[-2]))
        return Dial(f"Its {column.name}", stops, float(values[-1]), text, extremes)

    def moved(project: Project, value: float) -> Project:
        return edits.with_cells(project, project.table.row_count - 1, {name_in(project): value})

    return Control(f"Move the last point {'sideways' if across else 'up and down'}.", read, _edit(moved))


CONTROLS: dict[str, Control] = {
    "degree": Control(
        "How flexible the model is (Up and Down).", _degree, _edit(lambda p, value: replace(p, complexity=int(value)))
    ),
    "fold": Control(
        "Which fold is held out (Shift with Left and Right).",
        _fold,
        lambda scene, value: replace(scene, fold=int(value)),
    ),
    "folds": Control(
        "How many folds the rows are dealt into.", _folds, _edit(lambda p, k: edits.with_validation(p, folds=int(k)))
    ),
    "intercept": Control(
        "Without an offset, the line must pass through the origin.",
        lambda scene, _: Dial("Offset", (0, 1), edits.model_settings(scene.project)["intercept"], ""),
        _edit(lambda project, value: edits.with_model(project, intercept=bool(value))),
        switch=True,
    ),
    "robust": Control(
        "Huber's method: a point that is far from the line counts for less.",
        lambda scene, _: Dial("Robust fit", (0, 1), scene.project.recipe.loss == "huber", ""),
        _edit(lambda project, value: edits.with_model(project, loss="huber" if value else "squared")),
        switch=True,
    ),
    "last_x": _last_point_control(True),
    "last_y": _last_point_control(False),
    "rows": _source_control("rows", "Rows", "How many points are drawn. More extend the same sample.", _ROWS, int),
    "noise": _source_control("noise", "Noise", "The SD of y about the true curve.", even_stops(0.05, 1.5, 0.05), float),
    **{name: _knob_control(name, spec) for name, spec in KNOBS.items()},
    **{name: _input_control(position) for position, name in enumerate(NEW_INPUTS)},
}
