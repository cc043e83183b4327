"""A step worked out to its end, without a window."""

from collections import deque
from collections.abc import Mapping
from pathlib import Path

from ...analysis.analysis import Request
from ...base.problems import InputError
from .controls import CONTROLS, Scene
from .data import project_of
from .experiments import experiments_of
from .facts import Moment
from .lesson import Step, StepAnalyst
from .setups import Run


def opening_scene(step: Step, examples: Path) -> Scene:
    project = project_of(step.data, examples)
    return Scene(step.data, step.project(project, project), step.knobs, step.fold)


def with_controls(step: Step, scene: Scene, values: Mapping[str, float]) -> Scene:
    """As if each had been moved there by hand. A value that its control cannot take is refused."""
    for name, value in sorted(values.items(), key=lambda item: item[0] in ("degree", "fold")):  # their ranges vary
        dial = CONTROLS[name].read(scene, StepAnalyst(step).analyse(Request(scene.project, scene.fold)))
        if dial and value != dial.value:
            if not min(dial.stops) <= value <= max(dial.stops):
                raise InputError(f"“{dial.title}” cannot be {value:g} on this step.")
            scene = CONTROLS[name].write(scene, value)
    return scene


def moment_at(step: Step, scene: Scene) -> Moment:
    analysis = StepAnalyst(step).analyse(Request(scene.project, scene.fold))
    result = next((experiment.start(analysis, scene.knobs) for experiment in experiments_of(step.views)), None)
    if isinstance(result, Run):
        (result,) = deque(result, maxlen=1)
    return Moment(analysis, scene.knobs, result)
