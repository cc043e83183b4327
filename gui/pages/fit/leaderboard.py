"""The search for the best model, and what it found. It stands under the fit plot, in place of the errors."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QWidget

from engine.analysis.search import has_lapsed, search, search_key
from engine.base.problems import InputError
from engine.base.wording import counted
from engine.io.export.clipboard import copied
from engine.project import edits
from engine.project.board import Board
from engine.project.project import Project
from engine.sections.search_words import board_grid, board_sentences

from ...state.document import Document
from ...widgets.controls import Text, button, heading
from ...widgets.layouts import Slot, column, row
from ...widgets.sheet import Sheet, put_on_clipboard
from ...widgets.task import Task
from ...widgets.theme import GAP, TIGHT

_FIND, _SHOW, _HIDE = "Find the best model", "Show the leaderboard", "Hide the leaderboard"
_TIP = "Try lines, curves, additive models, kernels and trees on your folds. The test rows stay sealed."


class Leaderboard(QWidget):
    """Lay out `find_button` too, where the model is chosen."""

    toggled = Signal()  # `wanted` changed
    reported = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self.wanted = document, False
        self._searched: Project | None = None  # while a search runs
        self._found: Board | None = None  # by that search, so far
        self._shown: Board | None = None
        self._following = False  # the document, so that moving the current row is no choice of the user's
        self.find_button = button(_FIND, _TIP, self._pressed, "search")
        self.task = Task("Searching")
        self.task.cancel_button.setToolTip("Stop, and keep the best model so far.")
        self.task.cancel_button.clicked.connect(self._cancelled)
        self.task.runner.busy_changed.connect(self._refresh)
        self.again_button = button(
            "Search again", "Run the whole search, with the settings as they are now.", self.start
        )
        self.table = Sheet("Leaderboard", "Lowest error first. Choose a row to open that model. Ctrl+C copies.")
        self.table.setSelectionBehavior(Sheet.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(Sheet.SelectionMode.SingleSelection)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.copy_requested.connect(self._copy)
        self.table.selectionModel().selectionChanged.connect(self._open_selected)
        self.footer = Text(muted=True)
        titles = row(heading("Leaderboard"), None, self.task, self.again_button)
        titles.setFixedHeight(2 * self.fontMetrics().height() + TIGHT)  # a button has no true size until it is styled
        foot = row(Slot(2, self.footer))
        for part in (titles, foot):
            part.setContentsMargins(GAP, TIGHT, TIGHT, 0)
        column(titles, self.table, foot, holder=self, spacing=0)
        document.loaded.connect(self._drop)
        document.project_changed.connect(self._check_subject)
        document.paced.connect(self._refresh)
        self._refresh()

    @property
    def board(self) -> Board | None:
        analysis = self.document.analysis
        return self._found if self._searched else analysis.board if analysis else None

    def start(self) -> None:
        before = self.document.project
        project = edits.for_search(before)
        if project.inputs != before.inputs:
            self.document.edit(project, "choice of inputs")
            self.reported.emit(f"No input was chosen, so the search uses {counted(len(project.inputs), 'column')}.")
        self._searched, self._found, self.wanted = project, None, True
        self.task.start(partial(search, project), self._received, self._refused)
        self._refresh()
        self.toggled.emit()

    def put_away(self) -> None:
        if self.wanted:
            self._pressed()

    def _pressed(self) -> None:
        if self._searched or self.board:
            self.wanted = not self.wanted
            self._refresh()
            self.toggled.emit()
        else:
            self.start()

    def _received(self, board: Board) -> None:
        before, self._found, project = self._found, board, self.document.project
        if before and before.readable is not None:  # the rest completes the edit that showed the readable winner
            follows = before.place_of(project.recipe, project.complexity) == before.chosen
            self.document.amend(edits.with_board(project, board) if follows else replace(project, board=board))
        elif board.readable is not None:
            self._keep(board)
        self._refresh()

    def _keep(self, board: Board) -> None:
        """Its winner is shown, unless the user has picked a model meanwhile, or stopped it before it beat theirs."""
        project, shown = self.document.project, self.document.analysis
        is_behind = (
            board.readable is None and shown and shown.study.sweep.cv_mse[shown.complexity] < board.winner.cv_mse
        )
        untouched = self._searched and (project.recipe, project.complexity) == (
            self._searched.recipe,
            self._searched.complexity,
        )
        wins = untouched and not is_behind
        self.document.edit(edits.with_board(project, board) if wins else replace(project, board=board), "search")

    def _cancelled(self) -> None:
        if self._found and self._found.readable is None:
            self._keep(self._found)
        self._refresh()

    def _refused(self, problem: InputError) -> None:
        self._drop()
        self.reported.emit(f"The search could not run. {problem}")

    def _check_subject(self) -> None:
        project, found = self.document.project, self._found
        undone = found is not None and found.readable is not None and project.board is None
        if self._searched and (undone or search_key(project) != search_key(self._searched)):
            self._drop()

    def _drop(self) -> None:
        self.task.stop()
        self._searched = self._found = None
        self._refresh()

    def _refresh(self) -> None:
        document, running = self.document, self.task.running
        if not running and (document.current or document.problem):  # until then, the analysis lacks the new board
            self._searched = self._found = None
        board = self.board
        if self.wanted and not (self._searched or board):
            self.wanted = False
            self.toggled.emit()
        text = _HIDE if self.wanted else _SHOW if self._searched or board else _FIND
        self.find_button.setText(text)
        self.find_button.setAccessibleName(text)
        self.find_button.setEnabled(not (document.sketching or document.project.recipe.family.horizon))
        is_due = board is not None and (board.nested_mse is None or has_lapsed(board, document.project))
        self.again_button.setVisible(is_due and not running)
        self._following = True
        self.table.setAutoScroll(False)  # or marking the shown model would scroll the leaders out of sight
        self._show_board(board, running)
        self.table.setAutoScroll(True)
        self._following = False

    def _show_board(self, board: Board | None, running: bool) -> None:
        if board is None:
            self.table.explain("Searching…")
            self.footer.say("")
        elif board is not self._shown:
            self.table.show_grid(board_grid(board))
        self._shown, analysis = board, self.document.current
        if board:
            self.footer.say(" ".join(board_sentences(self.document.project, board, running)))
        if board and analysis:
            at = board.place_of(analysis.project.recipe, analysis.complexity)
            self.table.selectRow(at) if at is not None else self.table.setCurrentIndex(QModelIndex())

    def _open_selected(self) -> None:
        rows = self.table.selectionModel().selectedRows()
        if rows and self._shown and not self._following:
            entry = self._shown.entries[rows[0].row()]
            self.document.edit(edits.with_entry(self.document.project, entry), "choice of model")

    def _copy(self) -> None:
        put_on_clipboard(copied([self.table.block()]))
