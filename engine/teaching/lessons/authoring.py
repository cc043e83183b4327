"""Steps made from what the user is looking at."""

import secrets
from collections.abc import Collection, Iterable
from typing import Any

from msgspec.structs import replace

from ...analysis.analysis import Analysis
from ...base.wording import counted, listed, quoted
from ...project.edits import with_data_of
from ...project.project import Project
from .data import NO_DATA, Data, Saved, Typed
from .lesson import FIT_OVERLAYS, Lesson, Step
from .step_settings import settings_of


def step_showing(
    project: Project, analysis: Analysis | None, overlays: Collection[str], earlier: Iterable[Step] = ()
) -> Step:
    """The workbench's three views of a project, with the verdict as their caption."""
    overlays = [name for name in overlays if name in FIT_OVERLAYS]
    flags = {
        "training_error": True,
        "validation_error": True,
        "true_error": "truth" in overlays,
        "test": analysis and analysis.assessment,
        "peek": analysis and analysis.test_curve is not None,
        "refit": analysis and analysis.refitted,
    }
    controls = dict.fromkeys(("degree", "fold", "play"), True)
    controls |= {"sample": _left_to_chance(project, analysis), "reveal": not flags["test"]}
    return Step(
        title=f"{project.target[:50]} against {project.plotted_input[:50]}" if project.inputs else project.target[:50],
        data=saved(project, earlier),
        caption="{{verdict}} {{test_verdict}}",
        views=("fit", "errors", "folds"),
        show=frozenset({*overlays, *(name for name, on in flags.items() if on)}),
        controls=tuple(name for name, on in controls.items() if on),
        settings=settings_of(project),
        fold=analysis.fold.index if analysis and analysis.fold else None,
    )


def _left_to_chance(project: Project, analysis: Analysis | None) -> bool:
    """Whether a new sample or a shuffle would change anything."""
    settings, has_test = project.validation, analysis is None or len(analysis.study.split.test_rows) > 0
    fixed_folds = settings.method == "loo" or (settings.method == "kfold" and settings.fold_column is not None)
    return project.truth is not None or (settings.method != "time" and (has_test or not fixed_folds))


def tour_of(step: Step) -> Lesson:
    """What presenter mode shows of the user's own work: all of it, then each plot enlarged."""
    step = replace(step, controls=tuple(dict.fromkeys((*step.controls, "reveal"))))
    enlarged = (replace(step, views=views) for views in (("fit", "equation"), ("errors", "folds")))
    return Lesson(step.data.project.source.name if isinstance(step.data, Saved) else "", (step, *enlarged))


def saved(project: Project, earlier: Iterable[Step] = ()) -> Data:
    """Steps on the same rows share them, so that a file holds each table once."""
    for data in (step.data for step in earlier):
        if isinstance(data, Saved) and with_data_of(replace(project, pins=data.project.pins), data.project) == project:
            return data
    return Saved(project)


def with_steps(lesson: Lesson, steps: Iterable[Step], at: int) -> Lesson:
    """Each question that comes in gets an id of its own, so that it cannot be taken for another."""
    added = (replace(step, ask=step.ask and replace(step.ask, id=new_id())) for step in steps)
    return replace(lesson, steps=(*lesson.steps[:at], *added, *lesson.steps[at:]), id=lesson.id or new_id())


def new_id() -> str:
    return secrets.token_hex(6)


def on_other_data(step: Step, **changes: Any) -> Step:
    """Its claims and its zoom were about the rows that it had."""
    beats = tuple(replace(beat, claims=()) for beat in step.beats)
    return replace(step, **{"claims": (), "beats": beats, "zoom": None, **changes})


def contents_of(lesson: Lesson) -> str:
    """What someone who is given the file could read in it."""
    said = []
    for data in dict.fromkeys(step.data for step in lesson.steps):
        if isinstance(data, Saved) and not data.project.invented:
            table, name = data.project.table, quoted(data.project.source.name)
            columns = listed([quoted(each) for each in table.by_name], 6)
            said.append(f"all {counted(table.row_count, 'row')} of {name}, test and deleted ones too, in {columns}")
        elif isinstance(data, Typed) and data is not NO_DATA:
            said.append(counted(len(data.x), "typed point"))
    if pictures := sum(bool(step.picture) for step in lesson.steps):
        said.append(counted(pictures, "picture"))
    if any(step.notes for step in lesson.steps):
        said.append("the speaker's notes")
    if lesson.asked:
        said.append("the answers, so give students the copy under Hand out")
    private = any(isinstance(step.data, Saved) and not step.data.project.invented for step in lesson.steps)
    held = f"The file will hold {'; '.join(said)}." if said else ""
    return f"{held} {'' if private else 'It holds no table of yours.'}".strip()
