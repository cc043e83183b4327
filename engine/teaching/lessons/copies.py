"""The copy of a lesson that students are given as homework."""

from pathlib import Path

from msgspec.structs import replace

from ...base.problems import InputError
from ...base.progress import Progress, unreported
from ...base.wording import counted
from .fairness import is_demanding
from .homework import shared_draws, steps_by_data
from .lesson import Ask, Lesson, Step
from .lesson_file import load_lesson, save_lesson, with_ids


def student_copy(lesson: Lesson, held_back: bool, examples: Path, progress: Progress = unreported) -> Lesson:
    """It has no speaker's notes and no spoilers. Where feedback is held back, it has no key or claims either."""
    refuse_unmarked(lesson)
    lesson = with_ids(lesson)
    steps = [replace(step, notes="") for step in lesson.steps]
    for places in steps_by_data(lesson).values():
        sharing, marked = [steps[at] for at in places], [at for at in places if at in lesson.marked]
        if marked and any(map(is_demanding, sharing)):
            draws = shared_draws(sharing, examples, progress)
            for at in marked:
                steps[at] = replace(steps[at], ask=replace(lesson.marked[at], draws=draws))
        if marked and held_back:
            for at in places:
                steps[at] = _without_key(steps[at])
    spoilers = _spoilers(lesson)
    kept = tuple(step for at, step in enumerate(steps) if at not in spoilers)
    return replace(lesson, steps=kept, homework=True, student_copy=True, held_back=held_back)


def advice_on_copy(lesson: Lesson) -> str:
    advice = "Give students that file, and mark with your own."
    if spoilers := _spoilers(lesson):
        return f"It leaves out {counted(len(spoilers), 'step')} that would give an answer away. {advice}"
    return advice


def _spoilers(lesson: Lesson) -> set[int]:
    return {at for at, step in enumerate(lesson.steps) if step.spoiler} - lesson.marked.keys()


def _without_key(step: Step) -> Step:
    """A claim such as `best = 3` is an answer too."""
    ask = _unanswered(step, step.ask) if step.ask and step.ask.marks else step.ask
    return replace(step, ask=ask, claims=(), beats=tuple(replace(beat, claims=()) for beat in step.beats))


def _unanswered(step: Step, ask: Ask) -> Ask:
    """A sketch's curve and a challenge's goal are part of the question. So is the place whose facts it quotes."""
    quotes_facts = ask.kind != "challenge" and "{{" in "".join((step.question, *ask.options))
    ask = replace(ask, why="", hint="", at=ask.at if quotes_facts else {})
    if ask.kind in ("sketch", "challenge"):
        return ask
    return replace(ask, answer="", reveals=(), options=ask.options if ask.kind == "choice" else ())


def save_copy(path: Path, copy: Lesson) -> None:
    """Never over an author's lesson, which may hold the only key."""
    if path.exists() and not load_lesson(path).student_copy:
        raise InputError(f"“{path.name}” is a lesson with its key, and would be lost. Give the copy another name.")
    save_lesson(path, copy)


def refuse_copy(lesson: Lesson) -> None:
    if lesson.student_copy:
        raise InputError(f"This is a student's copy of “{lesson.title}”. Use the lesson that it was made from.")


def refuse_unmarked(lesson: Lesson) -> None:
    refuse_copy(lesson)
    if not lesson.marked:
        raise InputError(f"“{lesson.title}” has no marked questions. Add some in the editor, or choose another lesson.")
