"""Whether a sample suits a lesson: its claims hold, and its questions are what they were on the author's sample."""

from collections.abc import Hashable, Sequence
from pathlib import Path

from msgspec.structs import replace

from ...base.problems import InputError
from ...base.progress import Progress, unreported
from ...project.project import Project
from .beats import moved, revealed, scenes_of, staged
from .captions import Writer
from .claims import Comparison
from .controls import Scene
from .data import project_of, redrawn
from .facts import COMMON_FACTS
from .lesson import Step, StepAnalyst
from .moments import asked_scene, begun, moment_at
from .questions import MOST_DRAWS, Response, is_right
from .setups import Run
from .sketches import SKETCHES, curve_shape


class Standard:
    """What any sample must live up to, for some steps on the same data."""

    def __init__(self, steps: Sequence[Step], examples: Path) -> None:
        self._analyst = StepAnalyst(steps[0])
        self._traits: list[Hashable] = []
        self._failures = {at: 0 for at, step in enumerate(steps) if is_demanding(step)}
        for step in steps:
            try:
                self._traits.append(self._traits_of(step, asked_scene(step, examples)) if _has_traits(step) else None)
            except InputError:  # the step will say so when it is shown
                self._traits.append(None)

    def is_met(self, steps: Sequence[Step], original: Project, rows: Project) -> bool:
        """`steps` are the same ones, with any student's seed, and `rows` is the sample."""
        for at in sorted(self._failures, key=self._failures.__getitem__, reverse=True):  # the fussiest step first
            if not self._suits(steps[at], self._traits[at], original, rows):
                self._failures[at] += 1
                return False
        return True

    def _suits(self, step: Step, traits: Hashable, original: Project, rows: Project) -> bool:
        try:
            scenes = scenes_of(step, Scene(step.data, step.project(original, rows), step.knobs, step.fold))
            holds = all(self._claims_hold(staged(step, beat), scene) for beat, scene in enumerate(scenes))
            return holds and (traits is None or self._traits_of(step, scenes[-1]) == traits)
        except InputError:
            return False

    def _claims_hold(self, step: Step, scene: Scene) -> bool:
        """A claim about a simulation of many samples does not turn on this one, and is not worked out."""
        if not step.claims:
            return True
        claims, moment = list(map(Comparison.of, step.claims)), begun(step, scene, self._analyst)
        if isinstance(moment.result, Run):
            claims = [claim for claim in claims if all(map(_is_common, (claim.left, claim.right)))]
        writer = Writer(step, moment)
        return all(claim.holds(writer) for claim in claims)

    def _traits_of(self, step: Step, scene: Scene) -> Hashable:
        """A hidden curve's shape; or whether a challenge is met at the start, and whether it can be met."""
        assert step.ask is not None
        if step.ask.kind == "sketch":
            return curve_shape(step.ask.answer, moment_at(revealed(staged(step)), scene, self._analyst))
        tries = [moved(scene, step.ask.at)]
        if not step.ask.at and "degree" in step.movable:
            degrees = range(len(begun(step, scene, self._analyst).analysis.study.axis))
            tries = [moved(scene, {"degree": degree}) for degree in degrees]
        met = (is_right(step, each, Response(), self._analyst) for each in (scene, *tries))
        return next(met), any(met)


def is_demanding(step: Step) -> bool:
    """Whether some samples may not suit it."""
    return bool(step.claims) or any(beat.claims for beat in step.beats) or _has_traits(step)


def _has_traits(step: Step) -> bool:
    ask = step.ask
    return ask is not None and (
        ask.kind == "challenge" or (ask.kind == "sketch" and SKETCHES.get(ask.answer) == "errors")
    )


def _is_common(name: str) -> bool:
    return name in COMMON_FACTS or not name[0].isalpha()


def suitable_redraw(steps: Sequence[Step], rows: Project, examples: Path, progress: Progress = unreported) -> Project:
    """The next sample or shuffle on which these steps hold; if none does, simply the next."""
    data, standard = steps[0].data, Standard(steps, examples)
    original = project_of(data, examples)
    unseeded = [replace(step, settings={n: v for n, v in step.settings.items() if n != "seed"}) for step in steps]
    first = candidate = redrawn(rows, data)
    for draw in range(MOST_DRAWS):
        progress(draw / MOST_DRAWS)
        if standard.is_met(unseeded, original, candidate):
            return candidate
        candidate = redrawn(candidate, data)
    return first
