"""A step at each of its beats: the words and parts on show, and where its controls stand."""

from msgspec.structs import replace

from ...project.edits import reshuffled, with_data_of, with_validation
from .controls import CONTROLS, Scene
from .data import redrawn
from .lesson import DETAILS, Beat, Positions, Step
from .step_settings import with_settings


def staged(step: Step, beat: int | None = None) -> Step:
    """The step as it reads and looks after this many presses; by default, after the last."""
    for own in step.beats[:beat]:
        step = replace(showing(step, own.show, own.hide), invite=own.invite, slide=own.slide)
        if own.say:
            step = replace(step, caption=own.say, claims=own.claims)
        else:
            step = replace(step, claims=(*step.claims, *own.claims))
        if own.formula is not None:
            step = replace(step, formula=own.formula)
    return step


def showing(step: Step, shown: tuple[str, ...], hidden: tuple[str, ...] = ()) -> Step:
    drawn = (step.drawn | set(shown)) - set(hidden)
    return replace(step, show=drawn - set(DETAILS), hide=frozenset(DETAILS) - drawn)


def revealed(step: Step) -> Step:
    return showing(step, step.ask.reveals) if step.ask else step


def ever_drawn(step: Step) -> frozenset[str]:
    """At any beat, or with the answer. A plot keeps room for all of it, and so holds still."""
    return revealed(step).drawn.union(*(beat.show for beat in step.beats))


def moved(scene: Scene, positions: Positions) -> Scene:
    for name, value in positions.items():
        if value is not None:
            scene = CONTROLS[name].write(scene, value)
        elif name == "degree":
            scene = replace(scene, project=replace(scene.project, complexity=None))
        elif name == "fold":
            scene = replace(scene, fold=None)
    return scene


def after(scene: Scene, beat: Beat) -> Scene:
    project = with_settings(scene.project, beat.settings) if beat.settings else scene.project
    if beat.press == "shuffle":
        project = reshuffled(project)
    elif beat.press == "sample":
        project = redrawn(project, scene.data)
    return moved(replace(scene, project=project), beat.set)


def changes_rows(beat: Beat) -> bool:
    return beat.press is not None or not beat.set.keys().isdisjoint(("rows", "noise", "last_x", "last_y"))


def taken_back(earlier: Scene, beat: Beat, now: Scene) -> Scene:
    """The points stay as they were dragged or drawn since, unless it was the beat that moved them."""
    if changes_rows(beat):
        return earlier
    project = with_data_of(earlier.project, now.project)
    return replace(earlier, project=with_validation(project, seed=now.project.validation.seed))


def scenes_of(step: Step, opening: Scene) -> list[Scene]:
    """At every beat, when nothing is moved by hand."""
    scenes = [opening]
    for beat in range(step.last_beat):
        scenes.append(after(scenes[-1], step.beats[beat]) if beat < len(step.beats) else scenes[-1])
    return scenes
