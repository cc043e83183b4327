"""Marking an answer to a step's question, from the student's own numbers."""

import math
import re
from collections.abc import Mapping

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.problems import InputError
from ...base.wording import rounded
from .captions import Writer, facts_for, problems_in
from .controls import Scene
from .facts import Moment
from .lesson import Ask, Step
from .moments import moment_at

# What can be sketched, with the view that it is drawn on.
SKETCHES = {
    "truth": "fit",
    "curve": "fit",
    "training_error": "errors",
    "validation_error": "errors",
    "true_error": "errors",
}
MOST_SKETCH_POINTS = 200
_CHALLENGE = re.compile(r"\s*([\w.-]+)\s*([<>])\s*([\w.-]+)\s*")
_LEAST_COVERED, _LEAST_LIKENESS = 0.7, 0.7  # of the range of x; and as a correlation, for the shape of an error curve
_USUAL_TOLERANCE = {"number": 0.05, "sketch": 0.1}


class Response(Struct, frozen=True):
    """An option's number from 1, a number, a sketch's x and y in turn, or nothing for a challenge."""

    values: tuple[float, ...] = ()
    controls: Mapping[str, float] = field(default_factory=dict)  # as they stood at that moment


class Mark(Struct, frozen=True):
    right: bool
    feedback: str  # a caption with its facts filled in


def revealed(step: Step) -> Step:
    return replace(step, show=step.show | set(step.ask.reveals)) if step.ask else step


def marked(step: Step, scene: Scene, response: Response | None) -> Mark:
    """With no response, the feedback only gives the answer."""
    assert step.ask is not None
    ask, step = step.ask, revealed(step)
    moment = moment_at(step, scene)
    writer, values = Writer(step, moment), response.values if response else None
    if ask.kind == "sketch":
        right, words = _sketch(ask, moment, values)
    else:
        right, words = {"choice": _choice, "number": _number, "challenge": _challenge}[ask.kind](ask, writer, values)
    lead = "" if response is None else "Right. " if right else "Not quite. "
    return Mark(right, f"{lead}{words} {writer.filled(ask.why)}".strip())


Values = tuple[float, ...] | None


def _choice(ask: Ask, writer: Writer, values: Values) -> tuple[bool, str]:
    number = writer.plain(ask.answer).strip()
    if number not in map(str, range(1, len(ask.options) + 1)):
        raise InputError(f"The answer to a choice must be the number of an option, from 1 to {len(ask.options)}.")
    right = values == (int(number),)
    return right, "" if right else f"The answer is “{writer.filled(ask.options[int(number) - 1])}”."


def _number(ask: Ask, writer: Writer, values: Values) -> tuple[bool, str]:
    wanted = _quantity(writer, ask.answer)
    text = f"{wanted:,}" if isinstance(wanted, int) else rounded(wanted)
    if not values:
        return False, f"It is {text}."
    exact = isinstance(wanted, int) and ask.tolerance is None
    right = abs(values[0] - wanted) <= (0 if exact else _tolerance(ask) * abs(wanted)) + 1e-12
    return right, f"You said {values[0]:,.10g}" + ("." if values[0] == wanted else f", and it is {text}.")


def _challenge(ask: Ask, writer: Writer, values: Values) -> tuple[bool, str]:
    if not (found := _CHALLENGE.fullmatch(ask.answer)):
        raise InputError("A challenge's answer must compare two numbers, as in cv_rmse < 0.3.")
    reached, goal, way = _quantity(writer, found[1]), _quantity(writer, found[3]), 1 if found[2] == "<" else -1
    goal += way * _tolerance(ask) * abs(goal)
    words = f"The goal is {'under' if way > 0 else 'over'} {rounded(goal)}"
    return way * reached < way * goal, words + ("." if values is None else f", and you reached {rounded(reached)}.")


def _sketch(ask: Ask, moment: Moment, values: Values) -> tuple[bool, str]:
    x, wanted = _sketched_curve(ask, moment)
    if not values:
        return False, ""
    across, up = np.array(values[: len(values) // 2 * 2], float).reshape(-1, 2).T
    inside = (x >= across.min(initial=math.inf)) & (x <= across.max(initial=-math.inf))
    if inside.mean() < _LEAST_COVERED:
        return False, "Your sketch covers too little of the plot."
    order = np.argsort(across)
    drawn, wanted = np.interp(x[inside], across[order], up[order]), wanted[inside]
    if SKETCHES[ask.answer] == "fit":
        gap = float(np.abs(drawn - wanted).mean())
        allowed = _tolerance(ask) * float(np.ptp(moment.analysis.study.sample.y))
        return gap <= allowed, f"Your sketch is on average {rounded(gap, 2)} from the curve."
    # Before it is shown nobody can know how high an error curve lies, so only the order of its heights counts.
    ranks = [np.searchsorted(np.sort(each), each) for each in (drawn, wanted)]
    alike = min(map(np.ptp, ranks)) > 0 and bool(np.corrcoef(*ranks)[0, 1] >= _LEAST_LIKENESS)
    lowest = f"yours is lowest at {x[inside][drawn.argmin()]:.0f}, and the curve at {x[inside][wanted.argmin()]:.0f}"
    return alike, f"The shapes {'agree' if alike else 'differ'}: {lowest}."


def _sketched_curve(ask: Ask, moment: Moment) -> tuple[Floats, Floats]:
    analysis = moment.analysis
    curves, truth = analysis.curves, analysis.project.truth
    x, y = np.linspace(analysis.profile.low, analysis.profile.high, 50), None
    if ask.answer == "curve":
        y = analysis.model.fit.predict(analysis.profile.inputs(x))
    elif ask.answer == "truth":
        y = truth.true_values(x) if truth else None
    elif ask.answer in SKETCHES:
        x = np.arange(len(analysis.study.axis), dtype=float)
        y = {"training_error": curves.training, "validation_error": curves.validation}.get(ask.answer, curves.true)
    if y is None or np.isfinite(y).sum() < 3:
        raise InputError("This step has no such curve to sketch. Choose another, or use simulated data.")
    return x[np.isfinite(y)], y[np.isfinite(y)]


def _quantity(writer: Writer, text: str) -> float:
    value = writer.number(text.strip().strip("{}"))
    if not math.isfinite(value):
        raise InputError(
            f"The answer “{text}” is not a number here. Give a number, or the name of one that the step has."
        )
    return value


def _tolerance(ask: Ask) -> float:
    return _USUAL_TOLERANCE.get(ask.kind, 0.0) if ask.tolerance is None else ask.tolerance


def step_problems(step: Step, scene: Scene) -> tuple[list[str], list[str]]:
    """For its author: what would go wrong, and the facts that it can quote."""
    try:
        moment = moment_at(revealed(step), scene)
    except InputError as error:
        return [*problems_in(step), str(error)], []
    writer = Writer(revealed(step), moment)
    known = [name for name in facts_for(step) if writer.has(name)]
    problems = problems_in(revealed(step), moment)
    if ask := step.ask:
        problems += ["The question has no words. Write them under Question."] * (not step.question.strip())
        if ask.kind == "sketch" and (view := SKETCHES.get(ask.answer)) and view not in step.views:
            problems.append(f"This sketch is drawn on the {view} view. Add that view.")
        try:
            marked(step, scene, None)
        except InputError as error:
            problems.append(str(error))
    return problems, known
