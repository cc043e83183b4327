from base64 import b64encode

import pytest
from PySide6.QtCore import QBuffer, QSizeF
from PySide6.QtGui import QImage, QTextDocument

from gui.plots.pagination import keep_together

PAGE = 400


def picture():
    image, buffer = QImage(4, 4, QImage.Format.Format_RGB32), QBuffer()
    image.fill(0)
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")
    return f'<img width=100 height=120 src="data:image/png;base64,{b64encode(buffer.data().data()).decode()}">'


def pages(html, mend):
    """Of the words "First" and "Last"."""
    document = QTextDocument()
    document.setHtml(html)
    document.setPageSize(QSizeF(300, PAGE))
    if mend:
        keep_together(document)
    found = []
    for word in ("First", "Last"):
        cursor = document.find(word)
        top = document.documentLayout().blockBoundingRect(cursor.block()).top()
        line = cursor.block().layout().lineForTextPosition(cursor.positionInBlock())
        found.append((top + line.rect().center().y()) // PAGE)
    return found


@pytest.mark.parametrize(
    "run",
    [
        "<h2>First</h2><p>Last</p>",
        "<h2>First</h2><h3>Under it</h3><ul><li>Last</li></ul>",
        "<h2>First</h2><table cellpadding=9><thead><tr><th>Name</th></tr></thead><tr><td>Last</td></tr></table>",
        "<table cellpadding=9><tr><th>First</th></tr><tr><td>Last</td></tr></table>",
        "<h2>First</h2><p>{picture}<br>Last</p>",
    ],
)
def test_no_page_ends_inside_a_run_and_none_ends_early(run):
    parted = 0
    for lines in range(8, 32):
        html = f"<p>{'<br>'.join(['words'] * lines)}</p>{run.format(picture=picture())}"
        first, last = pages(html, mend=False)
        parted += first != last
        assert pages(html, mend=True) == [last, last]
    assert parted


def test_nothing_is_lost_after_a_table_that_moves_to_the_next_page():
    table = f"<table cellpadding=9>{'<tr><td>cell</td></tr>' * 4}</table>"
    rest = f"<h2>Heading</h2><p>{'word ' * 60}</p>{table}" * 12
    for lines in range(8, 32):
        document = QTextDocument()
        document.setHtml(f"<p>{'<br>'.join(['words'] * lines)}</p>{table}{rest}")
        document.setPageSize(QSizeF(300, PAGE))
        keep_together(document)
        document.pageCount()
        blocks = map(document.findBlockByNumber, range(document.blockCount()))
        assert all(block.layout().lineCount() for block in blocks if block.text())
