"""The open project, and its analysis, kept up to date off the GUI thread."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QObject, QPoint, QTimer, Signal

from engine.analysis.analysis import ANY_MODEL, Analysis, Request
from engine.analysis.analyst import Analyst
from engine.analysis.seal.looks import Deal, Looks
from engine.base.arrays import Floats, Ints
from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.base.settings import changed
from engine.base.wording import counted
from engine.data.row_set import position_in
from engine.project.figure_style import FigureStyle
from engine.project.project import Project
from engine.project.sealed import sealed_rows_of

from .follower import Follower
from .history import History
from .runner import Runner

MOVE_POINT = "move point"
_PACE_MS = 120


class Document(QObject):
    """`analysis` is the last good one: it lags `project` while computing, and stays when `problem` is set."""

    loaded = Signal()  # other work has taken the project's place
    project_changed = Signal()
    reported = Signal(str)
    analysed = Signal()  # `analysis` or `problem` changed
    previewed = Signal()  # `preview` is new
    paced = Signal()  # follows both, but during a drag only a few times a second: for tables and text
    selection_changed = Signal()
    row_menu_requested = Signal(QPoint)  # from any plot, for the selected rows
    probe_changed = Signal()

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(project)
        self.looks = Looks()
        self.analysis: Analysis | None = None
        self.preview: Analysis | None = None  # of a dragged point, for the fit plot alone, until `analysis` catches up
        self.problem: InputError | None = None
        self.selection: Ints = np.empty(0, int)  # table rows, ascending
        self.probe: Floats | None = None  # typed inputs whose prediction is marked on the plot
        self.originals: set[Path] = set()  # tables and projects that were opened: no export may replace one
        self._editing: dict[str, bool] = {}  # the user's choice, by the identity of the data
        self.runner = Runner(self)
        self._analyst = Analyst()
        self._deal: Deal | None = None  # the one on the screen
        self._request = Request(project)
        self._pace = QTimer(self, singleShot=True, interval=_PACE_MS)
        self._pace.timeout.connect(self.paced)
        self._follower = Follower(self)
        self._follower.due.connect(self._catch_up)
        self._owes_analysis = False  # the last job may give only a preview
        self._ask()

    @property
    def project(self) -> Project:
        return self.history.project

    @property
    def current(self) -> Analysis | None:
        """The analysis, if it is of the project as it now stands."""
        return self.analysis if self.analysis and self.analysis.asked == self.project else None

    @property
    def is_dragging_a_point(self) -> bool:
        return self.history.gesture == MOVE_POINT

    @property
    def outdated(self) -> bool:
        """Whether the numbers will lag a preview for long enough to mislead."""
        return self.preview is not None and self._follower.waits_for_rest(self._analyst)

    @property
    def decided(self) -> Project:
        """The project, with any shape or surface that was chosen for the user made their own, to be edited."""
        analysis, project = self.current, self.project
        if analysis and analysis.project.decided and "shape" in analysis.project.decided.codes:
            recipe = changed(project.recipe, family=analysis.project.recipe.family)
            return replace(project, recipe=recipe, log_x=analysis.project.log_x)
        if analysis and analysis.project.decided and "surface" in analysis.project.decided.codes:
            return replace(project, recipe=changed(project.recipe, family=analysis.project.recipe.family))
        return project

    @property
    def to_save(self) -> Project:
        """With whether its model has been fitted to the test rows too, so that it reopens with the same numbers."""
        return (
            replace(self.project, refitted=True) if (analysis := self.current) and analysis.refitted else self.project
        )

    @property
    def sketching(self) -> bool:
        """A blank canvas that does not yet have two points, which is no mistake of the user's."""
        project = self.project
        return project.dealt_rows == 0 and project.table.row_count - len(project.deleted) < 2

    @property
    def busy(self) -> bool:
        is_waiting = self._pace.isActive() or self._follower.waiting
        return is_waiting or any(runner.busy for runner in self.findChildren(Runner))

    @property
    def editing(self) -> bool:
        """Whether the mouse may move and add points. On real data it is off until the user turns it on."""
        return self._editing.get(self.project.source.identity, self.project.invented)

    def set_editing(self, editing: bool) -> None:
        self._editing = {self.project.source.identity: editing}

    @property
    def fold(self) -> int | None:
        return self._request.fold

    @property
    def look_count(self) -> int:
        return len(self.looks.at(self.project))

    def load(self, project: Project, looks: Looks | None = None, analyst: Analyst | None = None) -> None:
        """Start on other work, with an analyst that may already have its study. Earlier looks still count."""
        self.runner.cancel()
        reveal, refit, project = (
            ANY_MODEL if project.refitted else None,
            project.refitted,
            replace(project, refitted=False),
        )
        self.history = History(project)
        self.looks = self.looks | (looks or Looks())
        self.analysis, self.preview, self.problem, self._deal, self._editing = None, None, None, None, {}
        self._analyst, self._request = (
            analyst or Analyst(),
            Request(project, None, reveal, None, refit, self._request.bands),
        )
        self.select(np.empty(0, int))
        self.loaded.emit()
        self._changed()

    def add_looks(self, looks: Looks, elsewhere: Analysis | None = None) -> None:
        """Count looks that were taken earlier, or those at an analysis that is shown in place of this one."""
        looks |= self.looks
        if elsewhere:
            looks = looks.after_dealing(self._deal, Deal.of(elsewhere))
        if self._deal:
            looks = looks.after_dealing(None, self._deal)
        if looks != self.looks:
            self.looks = looks
            if self.analysis and (disclosed := looks.disclosed(self.analysis)) is not self.analysis:
                self.analysis = disclosed
                self.analysed.emit()
            self._announce()

    def edit(self, project: Project, text: str, gesture: Hashable | None = None, previews: bool = False) -> None:
        """`text` completes "Undo ...". Edits with one `gesture` are one undo step until `end_gesture`.

        `previews` is for a gesture that moves a point: where the analysis is slow, a preview then follows the mouse.
        """
        if project != self.project:
            if self._request.reveal == ANY_MODEL:  # it was for the model that was opened
                self._request = replace(self._request, reveal=None, refit=False)
            self.history.push(project, text, gesture)
            self._changed(previews)

    def keep_figures(self, figures: tuple[FigureStyle, ...]) -> None:
        """No result depends on them, so an analysis that is current stays so."""
        project, analysis = replace(self.project, figures=figures), self.current
        if analysis is None or self.runner.busy or project == self.project:
            self.edit(project, "figure style")
            return
        self.history.push(project, "figure style")
        self._request = replace(self._request, project=project)
        self.analysis = replace(analysis, asked=project, project=replace(analysis.project, figures=figures))
        self.project_changed.emit()
        self._announce()

    def amend(self, project: Project) -> None:
        """Complete the last edit with a result that arrived later."""
        self.history.project = project
        self._changed()

    def end_gesture(self) -> None:
        if self.history.gesture is not None:
            self.history.gesture = None
            if self._owes_analysis and not self.current:
                self._ask()
            self._announce()

    def undo(self) -> None:
        if self.history.past:
            self.history.undo()
            self._changed()

    def redo(self) -> None:
        if self.history.future:
            self.history.redo()
            self._changed()

    def cancel(self) -> None:
        """Stop computing, and undo the edits that were waiting for it."""
        self.runner.cancel()
        shown = self.analysis
        if shown is None:
            self._refused(self._request, InputError("The fit was cancelled. Change any setting to fit again."))
        elif shown.asked != self.project:
            if any(step.is_of(shown.asked) for step in self.history.past):
                steps = len(self.history.past)
                while self.project != shown.asked:
                    self.history.undo()
                undone = counted(steps - len(self.history.past), "change")
                self.reported.emit(f"Cancelled, and went back {undone} to the last fit. Redo goes forward again.")
            else:
                self.history.push(shown.asked, "cancel")
                self.reported.emit("Cancelled, and went back to the last fit. Undo goes forward again.")
            self._changed()
        else:
            self._request = Request(self.project, bands=self._request.bands)
            if self.problem:  # it was of an edit that has since been undone
                self.problem = None
                self.analysed.emit()
                self._announce()

    def show_complexity(self, complexity: int | None, gesture: Hashable | None = None) -> None:
        """None follows the rule again."""
        self.edit(replace(self.project, complexity=complexity), "choice of model", gesture)

    def step_complexity(self, step: int) -> None:
        if self.analysis:
            shown = (
                self.analysis.complexity if self.current or self.project.complexity is None else self.project.complexity
            )
            self.show_complexity(min(max(shown + step, 0), len(self.analysis.study.axis) - 1))

    def show_fold(self, fold: int | None) -> None:
        self._ask(fold=fold)

    def expect_bands(self, bands: bool) -> None:
        """What intervals need is then worked out with each analysis, off this thread."""
        self._request = replace(self._request, bands=bands)

    def step_fold(self, step: int) -> None:
        """Past either end comes the view of all folds."""
        if self.analysis:
            count = self.analysis.study.split.folds.count
            position = ((count if self.fold is None else self.fold) + step) % (count + 1)
            self.show_fold(None if position == count else position)

    def reveal(self) -> None:
        """Assess the shown model. Any change to the model seals the test rows again."""
        if (analysis := self.current) and len(analysis.study.split.test_rows):
            # A forecast is wanted from the last row, so it takes in the test rows once they have served.
            self._ask(reveal=analysis.fingerprint, refit=self._request.refit or analysis.forecast is not None)

    def seal(self) -> None:
        self._ask(reveal=None, refit=False, peek=None)

    def set_peeking(self, peeking: bool) -> None:
        analysis = self.current
        possible = peeking and analysis and len(analysis.study.split.test_rows)
        self._ask(peek=analysis.study.fingerprint(0) if analysis and possible else None)

    def set_refit(self, refit: bool) -> None:
        self._ask(refit=refit)

    def select(self, rows: Ints) -> None:
        if not np.array_equal(rows, self.selection):
            self.selection = rows
            self.selection_changed.emit()

    def is_selected(self, row: int) -> bool:
        return position_in(self.selection, row) is not None

    def set_probe(self, inputs: Floats | None) -> None:
        if inputs is not None or self.probe is not None:
            self.probe = inputs
            self.probe_changed.emit()

    def close(self) -> None:
        self._pace.stop()
        self._follower.stop()
        for runner in self.findChildren(Runner):  # its own, and its plots'
            runner.close()

    def _changed(self, previews: bool = False) -> None:
        self._request = replace(self._request, project=self.project)
        if previews and self.analysis and not self.problem:
            if not self._owes_analysis and self._follower.waits_for_rest(self._analyst):
                self.runner.cancel()  # the mouse had rested, and has set off again
            self._follower.moved(self._analyst)
            self._submit(partial(self._follower.follow, self._analyst, self.analysis), may_preview=True)
        else:
            self._ask()
        rows = self.selection[self.selection < self.project.table.row_count]
        self.select(rows[~np.isin(rows, self.project.deleted.array, kind="table")] if len(rows) else rows)
        self.project_changed.emit()
        self._announce()

    def _ask(self, **changes: Any) -> None:
        self._request = replace(self._request, **changes)
        self._follower.stop()
        self._submit(self._analyst.analyse)

    def _catch_up(self) -> None:
        if self.analysis and self._owes_analysis:
            self._submit(partial(self._follower.follow, self._analyst, self.analysis))

    def _submit(self, analyse: Callable[[Request, Progress], Analysis], may_preview: bool = False) -> None:
        request, self._owes_analysis = self._request, may_preview
        self.runner.submit(partial(analyse, request), partial(self._received, request), partial(self._refused, request))

    def _received(self, request: Request, analysis: Analysis) -> None:
        if analysis.moved is not None:
            self.preview = analysis
            if self._owes_analysis:
                self._follower.previewed()
            self.previewed.emit()
            return
        self._show_deal(Deal.of(analysis))
        self.looks = self.looks.after_scoring(analysis)
        analysis = self.looks.disclosed(analysis)
        # What lapsed stays off, so that coming back to a model does not reveal it again unasked.
        if analysis.assessment is None and self._request.reveal == request.reveal:
            self._request = replace(self._request, reveal=None, refit=False)
        elif self._request.reveal == ANY_MODEL:
            self._request = replace(self._request, reveal=analysis.fingerprint)
        if analysis.test_curve is None and self._request.peek == request.peek:
            self._request = replace(self._request, peek=None)
        if analysis.fold is None and self._request.fold == request.fold:
            self._request = replace(self._request, fold=None)
        self.analysis, self.preview, self.problem = analysis, None, None
        self.analysed.emit()
        self._announce()

    def _refused(self, request: Request, problem: InputError) -> None:
        if request.project == self.project:
            self._request = replace(self._request, reveal=None, refit=False, peek=None)
            self.preview, self.problem = None, problem
            if self.sketching or (
                self.analysis and self.analysis.project.source.identity != self.project.source.identity
            ):
                self.analysis = None
            if self.analysis is None:  # the table still shows its rows
                self._show_deal(Deal(self.project, sealed_rows_of(self.project)))
            self.analysed.emit()
            self._announce()

    def _show_deal(self, deal: Deal) -> None:
        self.looks, self._deal = self.looks.after_dealing(self._deal, deal), deal

    def _announce(self) -> None:
        if self.history.gesture is None:
            self._pace.stop()
            self.paced.emit()
        elif not self._pace.isActive():
            self._pace.start()
