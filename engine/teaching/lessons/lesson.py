"""A lesson is a list of steps. A step is data, settings, views, controls and words: never code."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from ...analysis.analysis import Analysis, Request
from ...analysis.analyst import Analyst
from ...base.progress import Progress, unreported
from ...project.edits import with_data_of, with_validation
from ...project.project import Pin, Project
from .controls import CONTROLS
from .data import NO_DATA, Data
from .step_settings import Settings, with_settings

FIT_OVERLAYS = ("curve", "fold_curves", "truth", "residuals", "confidence_band", "prediction_band")
ERROR_CURVES = {"training_error": "training", "validation_error": "validation", "true_error": "truth"}
EXTRAS = (*FIT_OVERLAYS, *ERROR_CURVES, "origin", "test", "peek", "peeked", "refit", "heights", "new_misses")
# Parts that a view draws unless its step hides them.
DETAILS = (
    "extrapolation", "error_band", "best", "one_se", "line", "bells", "squares", "maximum", "new_rows", "piles",
    "fold_piles", "scores", "peeking", "fits", "average", "bias", "variance", "roles", "model_name",
)  # fmt: skip
SHOWABLE = (*EXTRAS, *DETAILS)
USUALLY_SHOWN = frozenset({"curve", "training_error", "validation_error"})

Positions = Mapping[str, float | None]  # of controls. None is the degree that the rule chooses, or all the folds


class Ask(Struct, frozen=True):
    """How a step's question is answered and marked. docs/teaching.md says what `answer` is for each kind."""

    kind: Literal["choice", "number", "sketch", "challenge"]
    answer: str
    why: str = ""
    options: tuple[str, ...] = ()
    tolerance: float | None = None  # a share; None is the kind's usual one
    reveals: tuple[str, ...] = ()  # shown only once the answer is in
    marks: int = 1  # with none, it is practice
    id: str = ""  # it ties answers to the question, however that is reworded or moved
    hint: str = ""  # after a wrong try
    at: Positions = field(default_factory=dict)  # where the controls go for the answer, and where it is worked out
    on_paper: bool = True
    draws: tuple[int, ...] = ()  # in a student's copy, the samples that were found to suit it


class Beat(Struct, frozen=True):
    """What one press changes. What it does not name stays as it was."""

    say: str = ""
    formula: str | None = None
    show: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    set: Positions = field(default_factory=dict)
    settings: Settings = field(default_factory=dict)
    press: Literal["sample", "shuffle"] | None = None
    claims: tuple[str, ...] = ()
    invite: str = ""
    slide: bool = True


class Line(Struct, frozen=True):
    """Of a derivation. Lines are aligned at the & in their formulas."""

    formula: str
    why: str = ""


class Step(Struct, frozen=True):
    """It opens on beat 0, which its own fields describe. Its question comes at its last beat."""

    title: str
    data: Data = NO_DATA
    caption: str = ""
    question: str = ""  # without `ask`, the next step answers it
    formula: str = ""
    views: tuple[str, ...] = ("fit",)
    show: frozenset[str] = USUALLY_SHOWN
    controls: tuple[str, ...] = ()
    settings: Settings = field(default_factory=dict)
    knobs: Mapping[str, float] = field(default_factory=dict)
    fold: int | None = None
    play: str | None = None  # the control that runs by itself when the step opens
    ask: Ask | None = None
    derivation: tuple[Line, ...] = ()
    notes: str = ""  # for the speaker
    keeps: tuple[str, ...] = ()  # controls that stay where the last step to offer them left them
    rivals: tuple[Settings, ...] = ()  # models that are drawn beside this one
    zoom: tuple[float, float, float, float] | None = None  # the fit plot's left, right, bottom and top
    beats: tuple[Beat, ...] = ()
    hide: frozenset[str] = frozenset()  # of the DETAILS
    claims: tuple[str, ...] = ()  # comparisons of facts, on which the caption rests
    invite: str = ""  # something to try, which makes sense only on the screen
    slide: bool = True  # whether beat 0 has a page in the slides
    picture: bytes = b""  # a PNG or JPEG, for the picture view
    spoiler: bool = False  # it gives away the answer to another step's question

    @property
    def last_beat(self) -> int:
        """Each line of a derivation also takes a beat."""
        return max(len(self.beats), len(self.derivation) - 1)

    @property
    def drawn(self) -> frozenset[str]:
        return (self.show | set(DETAILS)) - self.hide

    @property
    def movable(self) -> tuple[str, ...]:
        """The controls whose places decide what the step shows. A click on the errors always sets the degree."""
        names = (*self.controls, *self.keeps, *filter(None, [self.play]), *["degree"] * ("errors" in self.views))
        return tuple(name for name in dict.fromkeys(names) if name in CONTROLS)

    def project(self, original: Project, latest: Project) -> Project:
        """The step's settings, on the rows and the shuffle as earlier steps left them."""
        project = with_validation(with_data_of(original, latest), seed=latest.validation.seed)
        project = with_settings(project, self.settings)
        for name in (project.target, *project.inputs):
            project.table.column(name)  # refuses a name that the table lacks
        rivals = (with_settings(project, settings) for settings in self.rivals)
        pins = [Pin(own.inputs, own.recipe.up_to(own.complexity or 0), own.complexity or 0) for own in rivals]
        return replace(project, pins=(*project.pins, *pins))


class Lesson(Struct, frozen=True):
    title: str
    steps: tuple[Step, ...] = ()
    homework: bool = False  # it starts by asking who the student is
    id: str = ""  # it ties answers to the lesson, however that is retitled
    student_copy: bool = False  # it offers no key, and marks nobody
    held_back: bool = False  # handing in brings no feedback

    @property
    def asked(self) -> dict[int, Ask]:
        return {at: step.ask for at, step in enumerate(self.steps) if step.ask}

    @property
    def marked(self) -> dict[int, Ask]:
        return {at: ask for at, ask in self.asked.items() if ask.marks}

    @property
    def question_ids(self) -> dict[int, str]:
        """A question that was given no id goes by its step's number."""
        return {at: ask.id or str(at + 1) for at, ask in self.asked.items()}


class StepAnalyst(Analyst):
    """Where a step shows the test rows, they stay open as the model changes: the step is about them."""

    def __init__(self, step: Step) -> None:
        super().__init__()
        self.show = step.show  # a beat changes it

    def analyse(self, request: Request, progress: Progress = unreported) -> Analysis:
        analysis, show = super().analyse(request, progress), self.show
        if not (show & {"test", "peek"} and len(analysis.study.split.test_rows)):
            return analysis
        reveal = analysis.fingerprint if "test" in show else request.reveal
        peek = analysis.study.fingerprint(0) if "peek" in show else None
        opened = replace(request, reveal=reveal, peek=peek, refit="refit" in show)
        analysis = super().analyse(opened, progress)
        if "peeked" in show and request.project.complexity is None and analysis.test_curve is not None:
            chosen = int(np.nanargmin(analysis.test_curve))
            peeking = replace(opened, project=replace(request.project, complexity=chosen))
            analysis = super().analyse(replace(peeking, reveal=reveal and analysis.study.fingerprint(chosen)), progress)
        return replace(
            analysis, project=replace(analysis.project, complexity=request.project.complexity), asked=request.project
        )
