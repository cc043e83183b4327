"""A step worked out to its end, without a window."""

from collections import deque
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ...analysis.analysis import Request
from ...base.problems import InputError
from .beats import scenes_of
from .controls import CONTROLS, Scene
from .data import project_of
from .experiments import experiments_of
from .facts import Moment
from .lesson import Step, StepAnalyst
from .setups import Run


def opening_scene(step: Step, examples: Path) -> Scene:
    project = project_of(step.data, examples)
    return Scene(step.data, step.project(project, project), step.knobs, step.fold)


def asked_scene(step: Step, examples: Path) -> Scene:
    """At the last beat, where the question is put."""
    return scenes_of(step, opening_scene(step, examples))[-1]


def with_controls(step: Step, scene: Scene, values: Mapping[str, float]) -> Scene:
    """As if each had been moved there by hand. A value that its control cannot take is refused."""
    analyst = StepAnalyst(step)
    for name, value in sorted(values.items(), key=lambda item: item[0] in ("degree", "fold")):  # their ranges vary
        dial = CONTROLS[name].read(scene, analyst.analyse(Request(scene.project, scene.fold)))
        if dial and value != dial.value:
            if not min(dial.stops) <= value <= max(dial.stops):
                raise InputError(f"“{dial.title}” cannot be {value:g} on this step.")
            scene = CONTROLS[name].write(scene, value)
    return scene


def begun(step: Step, scene: Scene, analyst: StepAnalyst | None = None) -> Moment:
    """A simulation is left as a `Run`. An `analyst` that has seen the same rows need not fit them again."""
    analyst = analyst or StepAnalyst(step)
    analyst.show = step.show
    analysis = analyst.analyse(Request(scene.project, scene.fold))
    result = next((experiment.start(analysis, scene.knobs) for experiment in experiments_of(step.views)), None)
    return Moment(analysis, scene.knobs, result, step.drawn)


def moment_at(step: Step, scene: Scene, analyst: StepAnalyst | None = None) -> Moment:
    moment = begun(step, scene, analyst)
    if isinstance(moment.result, Run):
        return replace(moment, result=_ended(moment.result))
    return moment


@lru_cache(maxsize=2)  # a step's beats mostly show one simulation
def _ended(run: Run) -> Any:
    return deque(run, maxlen=1)[0]
