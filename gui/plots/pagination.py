"""Page breaks that Qt's typesetter does not make by itself."""

from PySide6.QtGui import QTextBlock, QTextBlockFormat, QTextCursor, QTextDocument

_SHORT_TABLE = 9  # rows, with its header
_PICTURE = "\ufffc"  # what stands for one in a block's text


def keep_together(document: QTextDocument) -> None:
    """A heading stays with the start of what follows, and a picture with its caption.

    A short table stays whole, and a longer one keeps its header with a row.
    """
    block = document.begin()
    while block.isValid():
        last, line = _end_of_run(block)
        if _page_of(document, block, 0) < _page_of(document, last, line):
            _break_before(block)
            # After a break before a table, Qt lays out only part of what follows, and never draws the rest.
            document.markContentsDirty(0, document.characterCount())
        table = QTextCursor(last).currentTable()
        block = (table.lastCursorPosition().block() if table else last).next()


def _end_of_run(block: QTextBlock) -> tuple[QTextBlock, int]:
    """The last block, and the line in it, that must be on this block's page."""
    while (block.blockFormat().headingLevel() or not block.text()) and block.next().isValid():
        if QTextCursor(block).currentTable():
            break
        block = block.next()
    if table := QTextCursor(block).currentTable():
        return table.cellAt(table.rows() - 1 if table.rows() <= _SHORT_TABLE else 1, 0).firstCursorPosition().block(), 0
    return block, -1 if _PICTURE in block.text() else 0


def _page_of(document: QTextDocument, block: QTextBlock, line: int) -> int:
    top, lines = document.documentLayout().blockBoundingRect(block).top(), block.layout()
    if count := lines.lineCount():
        top += lines.lineAt(line % count).rect().center().y()
    return int(top // document.pageSize().height())


def _break_before(block: QTextBlock) -> None:
    cursor, policy = QTextCursor(block), QTextBlockFormat.PageBreakFlag.PageBreak_AlwaysBefore
    if table := cursor.currentTable():
        whole = table.format()
        whole.setPageBreakPolicy(policy)
        table.setFormat(whole)
    else:
        own = block.blockFormat()
        own.setPageBreakPolicy(policy)
        cursor.setBlockFormat(own)
