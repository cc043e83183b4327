"""A table of results that formats only the cells in view, and copies as a spreadsheet would."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QFrame, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from engine.io.export.clipboard import Block, Copied
from engine.sections.parts import Field, Grid

from .controls import described
from .texts import tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_FITTED_COLUMNS = 12
_CELL_MARGINS, _WIDEST = 6, 320


def put_on_clipboard(tables: Copied) -> None:
    # Qt has to make this object. It outlives Python, and one that Python had made would crash at exit.
    maker = QStringListModel([""])
    content = maker.mimeData([maker.index(0)])
    content.clear()
    content.setText(tables.text)
    if tables.html:
        content.setHtml(tables.html)
    QGuiApplication.clipboard().setMimeData(content)


class WholeNumbers(QStyledItemDelegate):
    """A right-aligned cell is cut by neither its column nor the edge of the view: 14300 is not 143000."""

    def __init__(self, table: QTableView) -> None:
        super().__init__(table)
        self._viewport = table.viewport()
        table.horizontalScrollBar().valueChanged.connect(self._repaint)  # scrolling would only shift the old picture

    def fitted(self, option: QStyleOptionViewItem, index: Index) -> QStyleOptionViewItem:
        """The cell as it is painted: in the part of it that can be seen, and as ### if that is too narrow."""
        cell = QStyleOptionViewItem(option)
        self.initStyleOption(cell, index)
        if cell.text and cell.displayAlignment & Qt.AlignmentFlag.AlignRight:
            cell.rect &= QRect(0, cell.rect.top(), self._viewport.width(), cell.rect.height())
            if cell.fontMetrics.horizontalAdvance(cell.text) + _CELL_MARGINS > cell.rect.width():
                is_sliver = cell.rect.width() < min(option.rect.width(), cell.fontMetrics.horizontalAdvance("####"))
                cell.text, cell.textElideMode = "" if is_sliver else "###", Qt.TextElideMode.ElideNone
        return cell

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        style = self._viewport.style()
        style.drawControl(QStyle.ControlElement.CE_ItemViewItem, self.fitted(option, index), painter, option.widget)

    def _repaint(self) -> None:
        self._viewport.update()


class _Bars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        area, chosen = option.rect.adjusted(4, 6, -4, -6), option.state & QStyle.StateFlag.State_Selected
        area.setWidth(round(area.width() * index.data(Role.UserRole)))
        if area.width() > 0:
            painter.fillRect(area, option.palette.highlightedText() if chosen else option.palette.accent())


class _Model(QAbstractTableModel):
    typed = Signal(int, int, str)  # the row, the column and the text
    fields: Sequence[Field] = ()
    typeable = range(0)  # columns

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() or not self.fields else len(self.fields[0].column.values)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        field = self.fields[index.column()]
        if role == Role.DisplayRole:
            return "" if field.bars else field.shown(index.row())
        if role == Role.EditRole:
            return field.column.text(field.column.values[index.row()])
        if role == Role.UserRole:
            return max(0.0, float(field.column.values[index.row()]) / (field.largest or 1))
        if role == Role.TextAlignmentRole:
            return _alignment(field)
        if role == Role.ToolTipRole:
            exact = field.column.text(field.column.values[index.row()])
            return tooltip(exact) if exact else None
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        own = super().flags(index)
        return own | Qt.ItemFlag.ItemIsEditable if index.column() in self.typeable else own

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        self.typed.emit(index.row(), index.column(), str(value))
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == Role.DisplayRole else None
        field = self.fields[section]
        answers: dict[int, Callable[[], object]] = {
            Role.DisplayRole: lambda: field.column.name,
            Role.ToolTipRole: lambda: tooltip(f"{field.column.name}: {field.tip}" if field.tip else field.column.name),
            Role.TextAlignmentRole: lambda: _alignment(field),
        }
        return answers[role]() if role in answers else None


def _alignment(field: Field) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if field.column.kind == "number" else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


class Sheet(QTableView):
    copy_requested = Signal(Block)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        described(self, name, tip)
        self.message = ""
        self._model, self._bars = _Model(self), _Bars(self)
        self.setModel(self._model)
        self.typed = self._model.typed
        self.setItemDelegate(WholeNumbers(self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # A header that shares the selection visits every selected cell each time it is painted.
            header.setSelectionModel(QItemSelectionModel(self._model, self))
            header.setResizeContentsPrecision(20)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().hide()

    def block(self, columns: slice = slice(None), rows: range | None = None) -> Block:
        """Cells to copy, by default all. Whole columns come with their headings."""
        fields, every = (
            [field for field in self._model.fields[columns] if not field.bars],
            range(self._model.rowCount()),
        )
        digits = {
            field.column.name: field.digits or 3 for field in fields if field.digits or field.decimals is not None
        }
        digits |= {field.column.name: 6 for field in fields if field.shown_as and field.column.name not in digits}
        headed = rows is None or len(rows) == len(every) > 1
        return Block([field.column for field in fields], every if rows is None else rows, headed, digits)

    def show_fields(self, fields: Sequence[Field]) -> None:
        """While the shape stays the same, so do the selection and the scroll position."""
        model = self._model
        same_shape = bool(fields) and (len(fields), len(fields[0].column.values)) == (
            model.columnCount(),
            model.rowCount(),
        )
        if not same_shape:
            model.beginResetModel()
        model.fields, self.message = fields, ""
        if same_shape:
            self.horizontalHeader().viewport().update()  # headerDataChanged would measure every heading
        else:
            model.endResetModel()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        for column in range(min(len(fields) - self.horizontalHeader().stretchLastSection(), _FITTED_COLUMNS)):
            needed = max(self.sizeHintForColumn(column), self.horizontalHeader().sectionSizeHint(column)) + 10
            self.setColumnWidth(column, max(min(needed, _WIDEST), self.columnWidth(column) * same_shape))
        for column, field in enumerate(fields[:_FITTED_COLUMNS]):
            self.setItemDelegateForColumn(column, self._bars if field.bars else self.itemDelegate())
        self.viewport().update()

    def allow_typing(self, columns: range) -> None:
        """What is typed there is only reported, through `typed`. Enter moves down, as in a spreadsheet."""
        self._model.typeable = columns

    def closeEditor(self, editor: QWidget, hint: QStyledItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if hint == QStyledItemDelegate.EndEditHint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)

    def show_grid(self, grid: Grid) -> None:
        self.show_fields(grid.fields)

    def show_to_the_edge(self, grid: Grid) -> None:
        """A last column of words takes the width that is left."""
        self.horizontalHeader().setStretchLastSection(grid.fields[-1].column.kind == "category")
        self.show_grid(grid)

    def explain(self, reason: str) -> None:
        self.show_fields(())
        self.message = reason

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            event.matches(QKeySequence.StandardKey.Copy)
            and not (selection := self.selectionModel().selection()).isEmpty()
        ):
            block = selection.first()
            columns, rows = slice(block.left(), block.right() + 1), range(block.top(), block.bottom() + 1)
            self.copy_requested.emit(self.block(columns, rows))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.message:
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().color(QPalette.ColorRole.PlaceholderText))
                area = self.viewport().rect().adjusted(40, 0, -40, 0)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
