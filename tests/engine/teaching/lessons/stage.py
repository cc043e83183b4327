"""A lesson's step worked out without a window."""

from collections import deque
from functools import cache

from msgspec.structs import replace

from engine.project.edits import reshuffled
from engine.teaching.lessons.beats import scenes_of, staged
from engine.teaching.lessons.captions import facts_for
from engine.teaching.lessons.catalogue import find_lesson
from engine.teaching.lessons.controls import Scene
from engine.teaching.lessons.data import project_of, reseeded
from engine.teaching.lessons.moments import begun
from engine.teaching.lessons.playlists import load_any
from engine.teaching.lessons.setups import Run
from resources import EXAMPLES, LESSONS


@cache
def lesson(name):
    return load_any(find_lesson(name, LESSONS), LESSONS)


def number_of(name, which):
    """A step's number from 1, given that or a part of its title."""
    titles = [step.title for step in lesson(name).steps]
    return which if isinstance(which, int) else 1 + next(at for at, title in enumerate(titles) if which in title)


_project_of = cache(project_of)  # so that an example is read once


def last(results):
    return deque(results, maxlen=1)[0]


_last_of_run = cache(last)  # steps that follow each other often show the same simulation


def moment_of(step, seed=None, knobs=None, beat=0, **settings):
    """With a seed, on that sample, whether or not it suits the lesson."""
    data = step.data
    data = data if seed is None else reseeded(data, seed)
    project = _project_of(data, EXAMPLES)
    if seed is not None and project.truth is None:
        project = reshuffled(project, seed)
    step = replace(step, settings={**step.settings, **settings})
    scene = scenes_of(step, Scene(data, step.project(project, project), {**step.knobs, **(knobs or {})}, step.fold))[
        beat
    ]
    moment = begun(staged(step, None if beat == -1 else beat), scene)
    return replace(moment, result=_last_of_run(moment.result)) if isinstance(moment.result, Run) else moment


class Facts:
    """The numbers that a step's caption can quote, as attributes."""

    def __init__(self, name, which, seed=None, knobs=None, beat=0, **settings):
        self.step = lesson(name).steps[number_of(name, which) - 1]
        self.moment = moment_of(self.step, seed, knobs, beat, **settings)
        self.result, self.analysis = self.moment.result, self.moment.analysis

    def __getattr__(self, name):
        return facts_for(self.step)[name](self.moment)
