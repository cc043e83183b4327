"""What would go wrong in a step, for its author."""

import math
import re

from ...base.problems import InputError
from .beats import moved, revealed, scenes_of, staged
from .captions import Writer, facts_for, problems_in
from .claims import broken_claims
from .controls import Scene
from .data import Typed
from .lesson import Step, StepAnalyst
from .moments import moment_at
from .questions import Response, is_right, marked
from .sketches import SKETCHES, curve_shape


def step_problems(step: Step, opening: Scene) -> tuple[list[str], list[str]]:
    """At any beat; and the facts that the step can quote."""
    problems, known, analyst = list[str](), dict[str, None](), StepAnalyst(step)
    try:
        scenes = scenes_of(step, opening)
        for beat, scene in enumerate(scenes):
            own = staged(step, beat)
            writer = Writer(own, moment_at(own, scene, analyst))
            problems += broken_claims(writer)
            problems += writer.problems
            if beat == step.last_beat and step.ask:
                writer = Writer(revealed(own), moment_at(revealed(own), scene, analyst))
            problems += problems_in(writer.step, writer.moment, asked=beat == step.last_beat)
            known |= dict.fromkeys(filter(writer.has, facts_for(step)))
        if step.ask:
            problems += _question_problems(step, scenes[-1])
    except InputError as error:
        problems += [*problems_in(step), str(error)]
    return list(dict.fromkeys(problems)), list(known)


def _question_problems(step: Step, scene: Scene) -> list[str]:
    assert step.ask is not None
    ask, problems = step.ask, []
    if not step.question.strip():
        problems.append("The question has no words. Write them under Question.")
    if ask.kind == "sketch" and (view := SKETCHES.get(ask.answer)) and view not in step.views:
        problems.append(f"This sketch is drawn on the {view} view. Add that view.")
    try:
        marked(step, scene, None)
        if ask.marks and (fact := _fact_copied(step, scene)):
            problems.append(f"Each student has another sample, so {ask.answer} may be wrong for them. Write {fact}.")
        if ask.kind == "sketch" and ask.answer in ("validation_error", "true_error"):
            shape = curve_shape(ask.answer, moment_at(staged(step), scene))
            if shape != "falls, then rises":
                problems.append(f"This curve {shape}, so a U will be marked wrong. For a U, try fewer rows.")
        if ask.kind == "challenge" and is_right(step, scene, Response()):
            problems.append("The challenge is met before anything is moved. Make the goal harder.")
        if ask.kind == "challenge" and ask.at and not is_right(step, moved(scene, ask.at), Response()):
            problems.append("The answer that is shown does not meet the challenge. Move the controls, and keep that.")
    except InputError as error:
        problems.append(str(error))
    return problems


def _fact_copied(step: Step, scene: Scene) -> str | None:
    """The fact, if any, that the author read off the preview and typed as the answer."""
    ask = step.ask
    if not (ask and ask.kind == "number" and re.fullmatch(r"\s*-?[0-9]+\.[0-9]+\s*", ask.answer)):
        return None
    if isinstance(step.data, Typed):
        return None
    own = revealed(staged(step))
    writer = Writer(own, moment_at(own, moved(scene, ask.at)))
    quoted = (name for name in re.findall(r"\{\{(\w+)", own.caption + ask.why) if name in facts_for(step))
    for name in filter(writer.has, (*quoted, *facts_for(step))):
        value = writer.value(name)
        varies = isinstance(value, float) and not name.startswith("noise")
        if varies and math.isclose(writer.number(name), float(ask.answer), rel_tol=0.02):
            return name
    return None
