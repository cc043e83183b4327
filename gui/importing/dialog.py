"""Show how a table was read and what was guessed, and let the user correct it before importing."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLabel,
    QPlainTextEdit,
    QProgressBar,
    QTableView,
    QTabWidget,
    QWidget,
)

from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.base.wording import counted
from engine.io.read.options import ReadOptions
from engine.io.read.outcome import Reading, SheetError
from engine.io.read.sheet_map import Role
from gui.state.runner import Runner

from .options_form import OptionsForm
from .preview import PREVIEW_ROWS, WIDEST_COLUMN, PreviewModel
from .sheet import SheetView

FITTED_COLUMNS = 30


class ImportDialog(QDialog):
    """`read` runs on a worker thread. `reading` is the one that matches the controls, or None while there is none."""

    def __init__(
        self,
        name: str,
        read: Callable[[ReadOptions, Progress], Reading],
        first: Reading | InputError,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {name}")
        self.reading: Reading | None = None
        self._read = read
        self._runner = Runner(self)
        self._model = PreviewModel(self.fontMetrics(), self)
        self.form = OptionsForm()
        self.status = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.preview, self.sheet, self.tabs = QTableView(), SheetView(), QTabWidget()
        self.notices = QPlainTextEdit(readOnly=True)
        self.progress = QProgressBar()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.import_button = self.buttons.addButton("&Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self._describe_controls()
        self._lay_out()

        self.form.changed.connect(self._read_again)
        self.preview.selectionModel().currentChanged.connect(self._pick_column)
        self.sheet.picked.connect(self.form.choose_range)
        self._runner.progressed.connect(self._show_progress)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        if isinstance(first, InputError):
            self._show_refusal(first)
        else:
            self._show_reading(first)
            # The sheet comes first only where there is something in it to choose or to leave out.
            left_out = any(row.role != Role.DATA and row.index and any(row.cells) for row in first.sheet_map.rows)
            self.tabs.setCurrentWidget(self.sheet if left_out or first.sheet_map.others else self.preview)
            self.sheet.show_chosen()

    def accept(self) -> None:
        if self.reading is not None:
            super().accept()

    def done(self, result: int) -> None:
        self._runner.close()
        super().done(result)

    def _describe_controls(self) -> None:
        cancel = self.buttons.button(QDialogButtonBox.StandardButton.Cancel)
        for control, name, tip in (
            (self.preview, "Preview", "The rows as they were read. A dash is a missing cell."),
            (self.sheet, "Cells", "Click another table, or drag over a range. With keys, select it and press Space."),
            (self.tabs.tabBar(), "Views", "The table as it was read, or the file's cells as they lie."),
            (self.notices, "Things to check", "Every guess that could be wrong. Rows are numbered as in the file."),
            (self.progress, "Reading progress", "How much of the table has been read again."),
            (self.import_button, "Import", "Use the table as it is shown. The file is not changed."),
            (cancel, "Cancel", "Keep the data you had."),
        ):
            control.setAccessibleName(name)
            control.setToolTip(tip)

    def _lay_out(self) -> None:
        bold = self.status.font()
        bold.setBold(True)
        self.status.setFont(bold)
        self.preview.setModel(self._model)
        self.preview.setTabKeyNavigation(False)
        self.preview.setAlternatingRowColors(True)
        self.preview.setWordWrap(False)
        self.preview.verticalHeader().hide()  # its numbers would differ from the file's rows in the warnings
        self.preview.horizontalHeader().setResizeContentsPrecision(20)
        self.preview.horizontalHeader().setMaximumSectionSize(WIDEST_COLUMN)
        self.notices.setTabChangesFocus(True)
        self.notices.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.tabs.addTab(self.preview, "T&able")
        self.tabs.addTab(self.sheet, "Ce&lls in the file")
        heading = QLabel("&Things to check")
        heading.setBuddy(self.notices)
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(16)
        grid.addWidget(self.form, 0, 0, 4, 1)
        for row, widget in enumerate((self.status, self.tabs, heading, self.notices, self.buttons)):
            grid.addWidget(widget, row, 1)
        grid.addWidget(self.progress, 4, 0)
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(1, 4)
        grid.setRowStretch(3, 1)
        self.import_button.setDefault(True)  # only once it is in the dialog does the dialog return to it
        self.resize(1040, 660)

    def _read_again(self) -> None:
        self._settle(None, "Reading…")
        self.progress.setValue(0)
        self.progress.show()
        self._runner.cancel()
        self._runner.submit(partial(self._read, self.form.options()), self._show_reading, self._show_refusal)

    def _show_reading(self, reading: Reading) -> None:
        table = reading.table
        shown = f"; the first {PREVIEW_ROWS:,} rows are shown" if table.row_count > PREVIEW_ROWS else ""
        self._settle(reading, f"{counted(table.row_count, 'row')} and {counted(len(table.columns), 'column')}{shown}")
        self.form.show_reading(reading)
        self._model.show_table(table)
        for column in range(min(len(table.columns), FITTED_COLUMNS)):
            self.preview.resizeColumnToContents(column)
        scrolled = self.sheet.verticalScrollBar().value()
        self.sheet.cells.show_map(reading.sheet_map)
        self.sheet.verticalScrollBar().setValue(scrolled)
        self.tabs.setTabVisible(self.tabs.indexOf(self.sheet), reading.has_layout)
        self.preview.setEnabled(True)
        self.notices.setPlainText("\n".join(f"• {notice.message}" for notice in reading.notices) or "Nothing.")

    def _show_refusal(self, error: InputError) -> None:
        """The last good preview stays, greyed, so that the user can see what to go back to."""
        self._settle(None, f"⚠ {error}")
        self.preview.setEnabled(False)
        self.notices.clear()
        if isinstance(error, SheetError):
            self.form.show_sheets(error.sheets, None)

    def _settle(self, reading: Reading | None, status: str) -> None:
        self.reading = reading
        self.import_button.setEnabled(reading is not None)
        self.status.setText(status)
        self.progress.hide()

    def _show_progress(self, share: float) -> None:
        self.progress.setValue(round(100 * share))

    def _pick_column(self, index: QModelIndex) -> None:
        if index.isValid():
            self.form.column.setCurrentIndex(index.column())
