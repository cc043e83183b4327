"""Find the formula: it runs the search whenever the project needs one, and stands above the plot of errors."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from engine.analysis.study import study_key
from engine.base.problems import InputError
from engine.project.discovery import Record, discovery_of, seeks_a_formula, with_discovery
from engine.project.formula_edits import (
    watched_discoveries,
    with_formula_as_curve,
    with_formula_sought,
    with_longer_look,
)
from engine.project.project import Project

from ...state.document import Document
from ...widgets.controls import button
from ...widgets.layouts import row
from ...widgets.task import Task
from ...widgets.theme import TIGHT

_FIND_TIP = "Search for a short law behind the rows, such as a power or a decay, with no theory to start from."


class FormulaSearch(QWidget):
    """Lay out `find_button` too, where the model is chosen. What it finds completes the user's last edit."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._subject: Project | None = None  # of the last search that was started
        self.find_button = button("Find the formula", _FIND_TIP, self.start, "root")
        self.task = Task("Searching")
        self.task.cancel_button.setToolTip("Stop, and keep the best formulas so far.")
        self.task.cancel_button.clicked.connect(self._cancelled)
        self.task.runner.busy_changed.connect(self._refresh)
        self.again_button = button("Search again", "Run the search to its end, and check its error.", self.start)
        self.longer_button = button("Look longer", "Try four times as many formulas.", self._look_longer)
        tip = "Take the shown formula into Curve or formula, where each constant gets an interval."
        self.curve_button = button("Use as a curve", tip, self._take_as_curve)
        row(self.task, self.again_button, self.longer_button, self.curve_button, holder=self, spacing=TIGHT)
        document.loaded.connect(self._forget)
        document.project_changed.connect(self._follow)
        document.paced.connect(self._resume)
        document.paced.connect(self._refresh)
        self._follow()
        self._refresh()

    def start(self) -> None:
        project = self.document.project
        if not seeks_a_formula(project):
            self.document.edit(with_formula_sought(project), "search for a formula")
        elif (record := discovery_of(project)) and record.stage == "stopped":
            self._forget()
            self.document.edit(replace(with_discovery(project, None), complexity=None), "search for a formula")
        else:
            self.document.show_complexity(None)

    def _follow(self) -> None:
        """The job ends at once if the project's record still holds."""
        project = self.document.project
        self._is_put_off = self.document.is_dragging_a_point
        if self._is_put_off or not seeks_a_formula(project):
            self._forget()
            return
        subject, record = study_key(replace(with_discovery(project, None), pins=())), discovery_of(project)
        is_abandoned = (record is None or record.is_running) and not self.task.running
        if subject != self._subject or is_abandoned:
            self.task.stop()
            self._subject = subject
            self.task.start(partial(watched_discoveries, project), self._received, self._refused)

    def _resume(self) -> None:
        if self._is_put_off:
            self._follow()

    def _forget(self) -> None:
        self.task.stop()
        self._subject = None

    def _received(self, record: Record) -> None:
        self.document.amend(with_discovery(self.document.project, record))

    def _refused(self, problem: InputError) -> None:
        """Without a record the analysis meets the same problem, and shows it where it belongs."""
        if discovery_of(project := self.document.project):
            self.document.amend(with_discovery(project, None))

    def _cancelled(self) -> None:
        if (record := discovery_of(self.document.project)) and record.is_running:
            self._received(replace(record, stage="stopped"))

    def _look_longer(self) -> None:
        if longer := with_longer_look(self.document.project):
            self.document.edit(longer, "longer search")

    def _take_as_curve(self) -> None:
        if analysis := self.document.current:
            found = with_discovery(analysis.asked, discovery_of(analysis.project))
            self.document.edit(with_formula_as_curve(found, analysis.complexity), "use of the formula")

    def _refresh(self) -> None:
        document, running = self.document, self.task.running
        project, analysis = document.project, document.analysis
        record = discovery_of(project)
        is_stopped = record is not None and record.stage == "stopped"
        self.find_button.setEnabled(not (document.sketching or project.recipe.family.horizon))
        self.setVisible(seeks_a_formula(project))
        self.again_button.setVisible(is_stopped and not running)
        self.longer_button.setVisible(not (is_stopped or running))
        self.longer_button.setEnabled(with_longer_look(project) is not None and document.problem is None)
        self.curve_button.setVisible(not running)
        self.curve_button.setEnabled(document.problem is None and analysis is not None and analysis.complexity > 0)
