"""What a lesson under way carries from step to step, and the scenes that follow from it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from ...base.problems import InputError
from ...project.project import Project
from .authoring import saved
from .beats import scenes_of
from .controls import Scene
from .data import Data, project_of
from .lesson import Step
from .moments import with_controls
from .step_settings import settings_of


class Carried:
    """A `fixed` step takes none of it: its answer must be marked again on the rows as they were drawn."""

    def __init__(self, examples: Path) -> None:
        self._examples = examples
        self._originals: dict[Data, Project] = {}
        self.rows: dict[Data, Project] = {}  # as they were last dragged or drawn
        self.positions: dict[str, float] = {}  # each control, as the last step to offer it left it

    def start_at(self, step: Step) -> None:
        """Only this step's table is kept, so that the editor's preview need not read it again."""
        self.rows, self.positions = {}, {}
        self._originals = {data: own for data, own in self._originals.items() if data is step.data}

    def leave(self, step: Step, rows: Project | None, positions: Mapping[str, float]) -> None:
        if rows is not None:
            self.rows[step.data] = rows
        self.positions |= positions

    def forget(self, step: Step) -> None:
        self.rows.pop(step.data, None)
        self.positions.clear()

    def opening(self, step: Step, fixed: bool) -> Scene:
        original = self._original(step)
        latest = original if fixed else self.rows.get(step.data, original)
        scene = Scene(step.data, step.project(original, latest), step.knobs, step.fold)
        if not fixed:
            with suppress(InputError):  # a place that this step's control does not have
                scene = with_controls(step, scene, {n: self.positions[n] for n in step.keeps if n in self.positions})
        return scene

    def asked(self, step: Step, shown: Project, fixed: bool) -> Scene:
        """What the question is about: the rows on show, with every control where the step itself put it."""
        original = self._original(step)
        if not fixed:  # the rows have been through the beats' shuffles already
            step = replace(step, beats=tuple(replace(beat, press=None) for beat in step.beats))
        project = step.project(original, original if fixed else shown)
        return scenes_of(step, Scene(step.data, project, step.knobs, step.fold))[-1]

    def opening_on(self, step: Step, scene: Scene) -> Step:
        """The step, changed so that it opens on this scene."""
        original, project = self._originals.get(step.data), scene.project
        same_rows = original and (original.table, original.deleted) == (project.table, project.deleted)
        data = step.data if same_rows else saved(replace(project, pins=original.pins if original else ()))
        return replace(step, data=data, settings=settings_of(project), knobs=scene.knobs, fold=scene.fold)

    def _original(self, step: Step) -> Project:
        if step.data not in self._originals:
            self._originals[step.data] = project_of(step.data, self._examples)
        return self._originals[step.data]
