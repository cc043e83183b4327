"""Marking an answer to a step's question. A `scene` here is the one at which the question was put."""

import math
import re
from collections.abc import Mapping

from msgspec import Struct, field

from ...base.problems import InputError
from ...base.wording import rounded
from .beats import moved, revealed, staged
from .captions import Writer
from .claims import Comparison
from .controls import Scene
from .lesson import Ask, Step, StepAnalyst
from .moments import moment_at, with_controls
from .sketches import drawn_shape, fits_its_sample, judged, sketched_curve

BY_NAME, AS_WRITTEN = 0, -1  # draws: the sample of version 1 answers, and the lesson's own
MOST_DRAWS = 300  # for one student. A draw above this is one that a share of the class has in common
SHARED_SAMPLES = 50  # how many such shares there are
_USUAL_TOLERANCE = {"number": 0.05, "sketch": 0.1}
_CONSTANT = re.compile(r"\s*-?[0-9]+(\.[0-9]+)?\s*")


class Response(Struct, frozen=True):
    """`values` is an option's number from 1, a number, a sketch's x and y in turn, or nothing for a challenge."""

    values: tuple[float, ...] = ()
    controls: Mapping[str, float] = field(default_factory=dict)  # a challenge's answer
    text: str = ""  # a number as it was typed, even if it could not be read
    draw: int = 1  # which of the student's samples it was given on


class Mark(Struct, frozen=True):
    right: bool
    feedback: str  # a caption with its facts filled in
    option: int | None = None  # the right one, from 1
    nudge: str = ""  # what to say of a wrong try, which gives nothing away


def answer_scene(step: Step, scene: Scene, response: Response | None) -> Scene:
    """Only a challenge is judged by where the controls were left."""
    assert step.ask is not None
    if step.ask.kind == "challenge" and response is not None:
        return _as_left(step, scene, response)
    return moved(scene, step.ask.at)


def marked(step: Step, scene: Scene, response: Response | None) -> Mark:
    """With no response, the feedback only gives the answer."""
    assert step.ask is not None
    ask, writer = step.ask, _writer(step, answer_scene(step, scene, response))
    right, words = _verdict(ask, writer, response)
    lead = "" if response is None else "Right." if right else "Not quite."
    feedback = " ".join(filter(None, [lead, words, writer.filled(ask.why)]))
    so_far = f"{words} " if ask.kind == "challenge" else ""
    nudge = f"Not quite. {so_far}{writer.filled(ask.hint) or 'Try again.'}"
    return Mark(right, feedback, _right_option(ask, writer), nudge)


def is_right(step: Step, scene: Scene, response: Response, analyst: StepAnalyst | None = None) -> bool:
    assert step.ask is not None
    writer = _writer(step, answer_scene(step, scene, response), analyst)
    return _verdict(step.ask, writer, response)[0]


def right_on_any_sample(step: Step, response: Response) -> bool | None:
    """None where the answer depends on the sample. Otherwise nothing need be drawn or fitted."""
    assert step.ask is not None
    if step.ask.kind in ("choice", "number") and _CONSTANT.fullmatch(step.ask.answer):
        return _verdict(step.ask, Writer(step), response)[0]
    return None


def was_right(step: Step, scene: Scene, response: Response) -> bool:
    """By the rules that version 1 answers were given under, so that no mark of theirs can fall."""
    assert step.ask is not None
    ask, writer = step.ask, _writer(step, _as_left(step, scene, response))
    if ask.kind == "sketch":
        assert writer.moment is not None
        return fits_its_sample(ask.answer, writer.moment, response.values, _tolerance(ask))
    return _verdict(ask, writer, response)[0]


def as_put(step: Step, scene: Scene) -> tuple[str, tuple[str, ...]]:
    """The question and its options with their facts filled in, so that no slider can change what is asked."""
    assert step.ask is not None
    writer = _writer(step, scene if step.ask.kind == "challenge" else moved(scene, step.ask.at))
    return writer.filled(step.question), tuple(map(writer.filled, step.ask.options))


def answer_words(step: Step, response: Response) -> str:
    """What a student answered, for a table of marks."""
    assert step.ask is not None
    ask, values = step.ask, response.values
    if ask.kind == "challenge":
        return ", ".join(f"{name} {value:.4g}" for name, value in response.controls.items())
    if ask.kind == "sketch":
        return f"a sketch that {drawn_shape(values)}" if len(values) >= 4 else "an empty sketch"
    if ask.kind == "choice" and values and values[0] in range(1, len(ask.options) + 1):
        return f"({values[0]:.0f}) {Writer(step).plain(ask.options[int(values[0]) - 1])}"
    return f"{values[0]:.10g}" if values else response.text


def _as_left(step: Step, scene: Scene, response: Response) -> Scene:
    return with_controls(step, scene, {name: at for name, at in response.controls.items() if name in step.movable})


def _writer(step: Step, scene: Scene, analyst: StepAnalyst | None = None) -> Writer:
    step = revealed(staged(step))
    return Writer(step, moment_at(step, scene, analyst))


def _verdict(ask: Ask, writer: Writer, response: Response | None) -> tuple[bool, str]:
    return {"choice": _choice, "number": _number, "sketch": _sketch, "challenge": _challenge}[ask.kind](
        ask, writer, response
    )


def _right_option(ask: Ask, writer: Writer) -> int | None:
    """A number may have options too, for a show of hands."""
    if ask.kind == "choice":
        number = writer.plain(ask.answer).strip()
        if number not in map(str, range(1, len(ask.options) + 1)):
            raise InputError(f"The answer to a choice must be the number of an option, from 1 to {len(ask.options)}.")
        return int(number)
    for place, option in enumerate(ask.options if ask.kind == "number" else (), 1):
        if _CONSTANT.fullmatch(option) and _number(ask, writer, Response((float(option),)))[0]:
            return place
    return None


def _choice(ask: Ask, writer: Writer, response: Response | None) -> tuple[bool, str]:
    """The options stay in view with the right one ticked, so there is nothing to add."""
    number = _right_option(ask, writer)
    return response is not None and response.values == (number,), ""


def _number(ask: Ask, writer: Writer, response: Response | None) -> tuple[bool, str]:
    wanted = _quantity(writer, ask.answer)
    text = f"{wanted:,}" if isinstance(wanted, int) else rounded(wanted)
    if response is None or not response.values:
        return False, f"It is {text}."
    said, exact = response.values[0], isinstance(wanted, int) and ask.tolerance is None
    right = abs(said - wanted) <= (0 if exact else _tolerance(ask) * abs(wanted)) + 1e-12
    return right, "" if said == wanted else f"You said {said:,.10g}, and it is {text}."


def _sketch(ask: Ask, writer: Writer, response: Response | None) -> tuple[bool, str]:
    assert writer.moment is not None
    if response is None:
        sketched_curve(ask.answer, writer.moment)  # refuses a curve that the step lacks
        return False, ""
    return judged(ask.answer, writer.moment, response.values, _tolerance(ask))


def _challenge(ask: Ask, writer: Writer, response: Response | None) -> tuple[bool, str]:
    goal = Comparison.of(ask.answer)
    if goal.test == "=":
        raise InputError("A challenge cannot ask for an exact value. Use < or >, as in cv_rmse < 0.3.")
    reached, bound = _quantity(writer, goal.left), goal.factor * _quantity(writer, goal.right)
    way = 1 if goal.test == "<" else -1
    bound += way * _tolerance(ask) * abs(bound)
    met, words = way * reached < way * bound, f"The goal is {'under' if way > 0 else 'over'} {rounded(bound)}"
    if response is None:
        return met, f"{words}, and this reaches {rounded(reached)}." if met else f"{words}."
    return met, f"{words}, and you reached {rounded(reached)}."


def _quantity(writer: Writer, text: str) -> float:
    value = writer.number(text.strip().strip("{}"))
    if not math.isfinite(value):
        raise InputError(
            f"The answer “{text}” is not a number here. Give a number, or the name of one that the step has."
        )
    return value


def _tolerance(ask: Ask) -> float:
    return _USUAL_TOLERANCE.get(ask.kind, 0.0) if ask.tolerance is None else ask.tolerance
