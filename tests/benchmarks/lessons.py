"""Each lesson's simulation at its default size, and the frames of the full lecture."""

import time
from collections import deque
from functools import partial
from statistics import median

import numpy as np
from PySide6.QtWidgets import QApplication

from engine.data.synthetic import Synthetic
from engine.project.project import synthetic_project
from engine.teaching.lessons.catalogue import list_lessons
from engine.teaching.lessons.lesson_file import load_lesson
from engine.teaching.lessons.moments import asked_scene, begun
from engine.teaching.lessons.setups import Run
from resources import EXAMPLES, LESSONS

from .figure import Figure, best_seconds
from .live import run_until, window_on

FRAMES = 8


def default_runs():
    """Every distinct simulation that a built-in step starts, with its lesson's name."""
    runs = {}
    for entry in list_lessons(LESSONS):
        for step in load_lesson(entry.path).steps:
            scene = asked_scene(step, EXAMPLES)
            if isinstance(run := begun(step, scene).result, Run):
                runs[run] = entry.name
    return runs


def lecture_frames():
    """For each press: its step, the processor time until it starts to move, and that of its median frame."""
    with window_on(synthetic_project(Synthetic())) as (window, _):
        window.resize(1280, 720)
        window.classroom.start("model-evaluation")
        stage = window.classroom.stage
        run_until(lambda: not window.busy)
        clock, began = stage.views.motion.clock, time.thread_time()
        while stage.player.forward():
            run_until(lambda: stage.views.motion.running)
            clock.pause()
            QApplication.processEvents()
            delay, frames = time.thread_time() - began, []
            run_until(lambda: not window.busy)
            for frame in range(1, FRAMES):
                began = time.thread_time()
                clock.setCurrentTime(clock.duration() * frame // FRAMES)
                QApplication.processEvents()
                frames.append(time.thread_time() - began)
            yield stage.player.step.title, delay, median(frames)
            began = time.thread_time()


def measure():
    _, delays, frames = zip(*lecture_frames(), strict=True)
    for work, seconds in (
        ("A frame of the lecture: the median beat", median(frames)),
        ("Its slowest beat", max(frames)),
    ):
        yield Figure(work, seconds, "a 60th of a second", 1 / 60, at_most=1)
    yield Figure("From a press to its first frame: the median", median(delays), "a tenth of a second", 0.1, at_most=1)
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, 1_000_000)
    one_fit = partial(np.polynomial.Chebyshev.fit, x, x + random.normal(0, 0.3, len(x)), 20)
    for run, name in default_runs().items():
        whole, first, baseline = best_seconds(
            partial(deque, run, 0), lambda run=run: next(iter(run)), one_fit, repeats=3
        )
        yield Figure(f"the `{name}` simulation", whole, "one degree-20 fit to 1,000,000 rows", baseline, at_most=1.5)
        yield Figure(f"the `{name}` simulation's first result", first, "all of it", whole, at_most=0.2)
