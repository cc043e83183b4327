"""A table view with a spreadsheet's keys: Tab, Enter and the arrows while typing, and copy, paste, clear and fill."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QLineEdit, QTableView

from engine.base.problems import InputError
from engine.io.typed_cells import cells_in, is_a_table

from ...widgets.sheet import WholeNumbers
from .model import RowModel

Key, Standard = Qt.Key, QKeySequence.StandardKey
_ENTER = (Key.Key_Return, Key.Key_Enter)
_TABS = (Key.Key_Tab, Key.Key_Backtab)
_ARROWS = {Key.Key_Up: (-1, 0), Key.Key_Down: (1, 0), Key.Key_Left: (0, -1), Key.Key_Right: (0, 1)}


class _Cells(WholeNumbers):
    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self._grid = grid

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_key and isinstance(event, QKeyEvent) and isinstance(editor, QLineEdit) and self._grid.ends_typing(event):
            text = editor.text()
            self.closeEditor.emit(editor, QAbstractItemDelegate.EndEditHint.NoHint)
            self._grid.enter(text, event)
            return True
        return super().eventFilter(editor, event)


class Grid(QTableView):
    """Enter goes down, and back to the column where a run of Tabs began.

    Tab passes through the sheet until some other key or the mouse has been used in it, and again after Escape.
    """

    def __init__(self, rows: RowModel) -> None:
        super().__init__()
        self._rows = rows
        self._home: int | None = None  # the section where the run of Tabs began
        self._overtyping = False  # typing began without F2 or a double click, so the arrows move on
        self._passing = False
        self.setItemDelegate(_Cells(self))
        self.setEditTriggers(
            self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed | self.EditTrigger.AnyKeyPressed
        )
        self.pressed.connect(self._forget_home)
        self.doubleClicked.connect(self._forget_home)

    def ends_typing(self, event: QKeyEvent) -> bool:
        sideways = event.key() in (Key.Key_Left, Key.Key_Right)
        return event.key() in (*_ENTER, *_TABS, *_ARROWS) and (self._overtyping or not sideways)

    def enter(self, text: str, event: QKeyEvent) -> None:
        """The cursor stays on a cell that is refused."""
        position, section = min(self.currentIndex().row(), len(self._rows.order)), self.currentIndex().column()
        if self._rows.type_in(position, section, [[text]]):
            self._move(position, section, event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and self.state() != self.State.EditingState:
            if event.type() == QEvent.Type.ShortcutOverride and self._command(event):
                event.accept()  # here these keys mean the cells, and not what the menus give them
                return True
            if event.type() == QEvent.Type.KeyPress and event.key() in _TABS:
                index = self.currentIndex()
                if self._passing or not index.isValid():
                    return self.focusNextPrevChild(event.key() == Key.Key_Tab)
                self._move(index.row(), index.column(), event)
                return True
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._passing = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.key() != Key.Key_Shift:
            self._passing = event.key() == Key.Key_Escape
        if command := self._command(event):
            command()
        elif event.key() in _ENTER and index.isValid():
            self._move(index.row(), index.column(), event)
        else:
            self._overtyping = event.key() != Key.Key_F2
            self._home = None if event.key() in _ARROWS else self._home
            super().keyPressEvent(event)

    def _forget_home(self) -> None:
        self._home, self._overtyping, self._passing = None, False, False

    def _move(self, position: int, section: int, event: QKeyEvent) -> None:
        back, last = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier), self._rows.columnCount() - 1
        if event.key() in _ENTER:
            position, section, self._home = position + (-1 if back else 1), self._home or section, None
        elif event.key() == Key.Key_Tab and not back:
            self._home = self._home or section
            position, section = (position, section + 1) if section < last else (position + 1, 1)
        elif event.key() in _TABS:
            position, section = (position, section - 1) if section > 1 or not position else (position - 1, last)
        else:
            down, across = _ARROWS[Key(event.key())]
            position, section, self._home = position + down, section + across, None
        position = max(min(position, len(self._rows.order), self._rows.rowCount() - 1), 0)
        self.setCurrentIndex(index := self._rows.index(position, min(max(section, 1), last)))
        self.selectionModel().select(index, self.selectionModel().SelectionFlag.ClearAndSelect)

    def _command(self, event: QKeyEvent) -> Callable[[], object] | None:
        if not self.currentIndex().isValid():
            return None
        if event.matches(Standard.Paste):
            return None if self._holds_a_table() else self._paste
        if event.matches(Standard.Copy):
            return self._copy
        if event.matches(Standard.Cut):
            return self._cut
        if event.key() == Key.Key_D and event.modifiers() == Qt.KeyboardModifier.ControlModifier:
            return self.fill
        is_whole_rows = self._block()[1].start == 1 and bool(self.selectionModel().selectedRows())
        return self._clear if event.key() in (Key.Key_Delete, Key.Key_Backspace) and not is_whole_rows else None

    def _block(self) -> tuple[range, range]:
        """The positions and sections around the cursor that are selected, without the column of roles."""
        index = self.currentIndex()
        span = next((span for span in self.selectionModel().selection().toList() if span.contains(index)), None)
        first, last = (span.topLeft(), span.bottomRight()) if span else (index, index)
        return range(first.row(), last.row() + 1), range(max(first.column(), 1), max(last.column(), 1) + 1)

    def _holds_a_table(self) -> bool:
        """A file, or a table with headings, is opened as new work."""
        contents = QGuiApplication.clipboard().mimeData() or QMimeData()
        try:
            return contents.hasUrls() or not contents.text().strip() or is_a_table(cells_in(contents.text()))
        except InputError:
            return True

    def _paste(self) -> None:
        (positions, sections), cells = self._block(), cells_in(QGuiApplication.clipboard().text())
        if len(cells) == len(cells[0]) == 1:  # one value goes into every selected cell
            cells = [cells[0] * len(sections)] * len(positions)
        self._rows.type_in(positions.start, sections.start, cells, "paste")

    def _copy(self) -> None:
        if (text := self._rows.copied(*self._block())) is not None:
            QGuiApplication.clipboard().setText(text)

    def _cut(self) -> None:
        self._copy()
        self._clear()

    def _clear(self) -> None:
        self._rows.clear(*self._block())

    def fill(self) -> None:
        if self.currentIndex().isValid():
            self._rows.fill(*self._block())
