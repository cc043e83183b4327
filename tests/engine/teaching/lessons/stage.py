"""A lesson's step worked out without a window."""

from collections import deque
from functools import cache

from msgspec.structs import replace

from engine.analysis.analysis import Request
from engine.project.edits import reshuffled
from engine.teaching.lessons.captions import facts_for
from engine.teaching.lessons.catalogue import find_lesson
from engine.teaching.lessons.data import project_of, reseeded
from engine.teaching.lessons.experiments import experiments_of
from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.lesson import StepAnalyst
from engine.teaching.lessons.lesson_file import load_lesson
from engine.teaching.lessons.setups import Run
from resources import EXAMPLES, LESSONS


@cache
def lesson(name):
    return load_lesson(find_lesson(name, LESSONS))


def number_of(name, which):
    """A step's number from 1, given that or a part of its title."""
    titles = [step.title for step in lesson(name).steps]
    return which if isinstance(which, int) else 1 + next(at for at, title in enumerate(titles) if which in title)


_project_of = cache(project_of)  # so that an example is read once


def last(results):
    return deque(results, maxlen=1)[0]


_last_of_run = cache(last)  # steps that follow each other often show the same simulation


def moment_of(step, seed=None, knobs=None, **settings):
    """With a seed, as after pressing New sample until that seed came up."""
    data = step.data
    data = data if seed is None else reseeded(data, seed)
    project = _project_of(data, EXAMPLES)
    if seed is not None and project.truth is None:
        project = reshuffled(project, seed)
    step = replace(step, settings={**step.settings, **settings})
    analysis = StepAnalyst(step).analyse(Request(step.project(project, project), step.fold))
    knobs = {**step.knobs, **(knobs or {})}
    result = next((experiment.start(analysis, knobs) for experiment in experiments_of(step.views)), None)
    return Moment(analysis, knobs, _last_of_run(result) if isinstance(result, Run) else result)


class Facts:
    """The numbers that a step's caption can quote, as attributes."""

    def __init__(self, name, which, seed=None, knobs=None, **settings):
        self.step = lesson(name).steps[number_of(name, which) - 1]
        self.moment = moment_of(self.step, seed, knobs, **settings)
        self.result, self.analysis = self.moment.result, self.moment.analysis

    def __getattr__(self, name):
        return facts_for(self.step)[name](self.moment)
