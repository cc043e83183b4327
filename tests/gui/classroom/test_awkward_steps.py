"""A lesson file can pair any view with any data."""

from msgspec.structs import replace

from engine.data.synthetic import Synthetic
from engine.teaching.lessons.controls import CONTROLS
from engine.teaching.lessons.data import Bundled, Generated, Typed
from engine.teaching.lessons.experiments import EXPERIMENTS, PLAIN_VIEWS
from engine.teaching.lessons.lesson import Lesson, Step

_SINE = Generated(Synthetic(rows=12))
AWKWARD = {
    "two points": Step("", Typed((0, 1), (1, 1))),
    "a category": Step("", Bundled("auto-mpg", 60), settings={"inputs": ("origin", "weight"), "complexity": 1}),
    "ridge": Step("", _SINE, settings={"family": "ridge"}),
    "no terms": Step("", _SINE, settings={"complexity": 0, "intercept": False}),
    "no noise": Step("", Generated(Synthetic("x", 12, 0)), settings={"method": "time", "complexity": 10}),
    "a missing column": Step("", _SINE, settings={"target": "z"}),
    "a bad formula": Step("", Generated(Synthetic("__import__('os')"))),
}


GROUPS = [PLAIN_VIEWS, *(experiment.views for experiment in EXPERIMENTS)]


def test_every_view_of_awkward_data_is_drawn_or_says_why(user):
    knobs, controls = {"columns": 100, "timed_rows": 100}, tuple(CONTROLS)
    steps = [
        replace(step, title=name, views=views, knobs=knobs, controls=controls[index :: len(GROUPS)])
        for index, views in enumerate(GROUPS)
        for name, step in AWKWARD.items()
        if views is PLAIN_VIEWS or name != "a bad formula"  # like a missing column, it leaves the views no data
    ]
    user.window.resize(800, 500)
    user.window.classroom.play(Lesson("", tuple(steps)))
    stage = user.window.classroom.stage
    for index, step in enumerate(steps):
        stage.player.go(index)
        user.wait()
        problem, where = stage.player.problem, (step.title, step.views)
        assert stage.player.moment or stage.views.explains(problem) or (problem and user.sees(problem, stage)), where
        assert not (problem and step.views is PLAIN_VIEWS) or step.title.startswith(("a missing", "a bad")), where
