"""A lesson is a list of steps. A step is data, settings, views, controls and words: never code."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ...analysis.analysis import Analysis, Analyst, Request
from ...base.progress import Progress, unreported
from ...project.edits import with_data_of, with_validation
from ...project.project import Project
from .data import Data
from .step_settings import Settings, with_settings

FIT_OVERLAYS = ("curve", "fold_curves", "truth", "residuals", "confidence_band", "prediction_band")
ERROR_CURVES = {"training_error": "training", "validation_error": "validation", "true_error": "truth"}
SHOWABLE = (*FIT_OVERLAYS, *ERROR_CURVES, "origin", "test", "peek", "refit")
USUALLY_SHOWN = frozenset({"curve", "training_error", "validation_error"})


@dataclass(frozen=True)
class Step:
    title: str
    data: Data
    caption: str = ""
    question: str = ""  # the next step answers it
    formula: str = ""
    views: tuple[str, ...] = ("fit",)
    show: frozenset[str] = USUALLY_SHOWN
    controls: tuple[str, ...] = ()
    settings: Settings = field(default_factory=dict)
    knobs: Mapping[str, float] = field(default_factory=dict)
    fold: int | None = None
    play: str | None = None  # the control that runs by itself when the step opens

    def project(self, original: Project, latest: Project) -> Project:
        """The step's settings, on the rows and the shuffle as earlier steps left them."""
        project = with_validation(with_data_of(original, latest), seed=latest.validation.seed)
        project = with_settings(project, self.settings)
        for name in (project.target, *project.inputs):
            project.table.column(name)  # refuses a name that the table lacks
        return project


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...] = ()


class StepAnalyst(Analyst):
    """Where a step shows the test rows, they stay open as the model changes: the step is about them."""

    def __init__(self, step: Step) -> None:
        super().__init__()
        self._show = step.show

    def analyse(self, request: Request, progress: Progress = unreported) -> Analysis:
        analysis = super().analyse(request, progress)
        if not (self._show & {"test", "peek"} and len(analysis.study.split.test_rows)):
            return analysis
        reveal = analysis.fingerprint if "test" in self._show else request.reveal
        peek = analysis.study.fingerprint(0) if "peek" in self._show else None
        return super().analyse(replace(request, reveal=reveal, peek=peek, refit="refit" in self._show), progress)
