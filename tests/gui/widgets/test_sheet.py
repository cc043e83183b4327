import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication, QTextDocument, QTextTable
from PySide6.QtWidgets import QStyleOptionViewItem

from engine.data.table import Column, text_column
from engine.io.export.clipboard import copied
from engine.sections.parts import Field
from gui.widgets.sheet import Sheet, put_on_clipboard


@pytest.fixture
def sheet(qtbot):
    sheet = Sheet("Prices", "")
    qtbot.addWidget(sheet)
    names = Field(text_column("<i>name", ["<b>R&D</b>", "=1+1"]))
    sheet.show_fields([names, Field(Column("price", "number", np.array([143000.4, -1 / 3])), digits=3)])
    sheet.resize(300, 200)
    sheet.show()
    return sheet


def painted(sheet):
    index, option = sheet.model().index(0, 1), QStyleOptionViewItem()
    sheet.initViewItemOption(option)
    option.rect = sheet.visualRect(index)
    cell = sheet.itemDelegate().fitted(option, index)
    assert sheet.viewport().rect().contains(cell.rect)
    return cell.text


def test_a_number_is_shown_whole_or_not_at_all(sheet):
    sheet.setColumnWidth(1, 150)
    for room, text in ((150, "143,000"), (140, "143,000"), (48, "###"), (10, "")):
        sheet.setColumnWidth(0, sheet.viewport().width() - room)
        assert painted(sheet) == text
    sheet.setColumnWidth(0, 50)
    sheet.setColumnWidth(1, 40)
    assert painted(sheet) == "###"


def test_a_copy_pastes_into_a_document_as_a_table_and_into_a_spreadsheet_with_every_digit(sheet):
    put_on_clipboard(copied([sheet.block()]))
    content, document = QGuiApplication.clipboard().mimeData(), QTextDocument()
    document.setHtml(content.html())
    (table,) = [frame for frame in document.rootFrame().childFrames() if isinstance(frame, QTextTable)]
    cells = [table.cellAt(row, at).firstCursorPosition().block().text() for row in range(3) for at in range(2)]
    assert cells == ["<i>name", "price", "<b>R&D</b>", "143000", "'=1+1", "-0.333"]
    assert f'x:num="{-1 / 3}"' in content.html()
    assert content.text() == f"<i>name\tprice\n<b>R&D</b>\t143000.4\n'=1+1\t{-1 / 3}\n"
