"""Each lesson's simulation at its default size, from the first result to the last."""

from collections import deque
from functools import partial

import numpy as np

from engine.analysis.analyst import analyse
from engine.teaching.lessons.catalogue import list_lessons
from engine.teaching.lessons.data import project_of
from engine.teaching.lessons.experiments import experiments_of
from engine.teaching.lessons.lesson_file import load_lesson
from engine.teaching.lessons.setups import Run
from resources import EXAMPLES, LESSONS

from .figure import Figure, best_seconds


def default_runs():
    """Every distinct simulation that a built-in step starts, with its lesson's name."""
    runs = {}
    for entry in list_lessons(LESSONS):
        for step in load_lesson(entry.path).steps:
            for experiment in experiments_of(step.views):
                project = project_of(step.data, EXAMPLES)
                if isinstance(run := experiment.start(analyse(step.project(project, project)), step.knobs), Run):
                    runs[run] = entry.name
    return runs


def measure():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, 1_000_000)
    one_fit = partial(np.polynomial.Chebyshev.fit, x, x + random.normal(0, 0.3, len(x)), 20)
    for run, name in default_runs().items():
        whole, first, baseline = best_seconds(
            partial(deque, run, 0), lambda run=run: next(iter(run)), one_fit, repeats=3
        )
        yield Figure(f"the `{name}` simulation", whole, "one degree-20 fit to 1,000,000 rows", baseline, at_most=1.5)
        yield Figure(f"the `{name}` simulation's first result", first, "all of it", whole, at_most=0.2)
