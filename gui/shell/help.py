"""The guide and About, both offline."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMainWindow, QMenu, QTextBrowser, QWidget

from engine import __version__
from resources import EXAMPLES, FOLDER

from ..widgets.layouts import column


def show_help(window: QMainWindow) -> None:
    guide = (FOLDER / "guide.md").read_text(encoding="utf-8")
    rows = [f"| {keys} | {text} |" for keys, text in dict(shortcuts(window.menuBar().actions())).items()]
    _show(window, "Foldlab guide", "\n".join([guide, "## Shortcuts", "", "| Keys | Command |", "|---|---|", *rows]))


def show_about(window: QMainWindow) -> None:
    about = (
        f"# Foldlab {__version__}\n\nFits regression models, and shows by cross-validation how complex a "
        "model the data can support. It never uses the network.\n\nFree software under the MIT licence, built on "
        "Qt for Python (LGPL), pyqtgraph, NumPy, SciPy, Polars, python-calamine and charset-normalizer.\n\n"
    )
    credits = (EXAMPLES / "CREDITS.md").read_text(encoding="utf-8")
    _show(window, "About Foldlab", about + credits.replace("# ", "## "))


def shortcuts(actions: list[QAction]) -> Iterator[tuple[str, str]]:
    """Read from the menus, so that the list cannot go out of date."""
    for entry in actions:
        if menu := QMenu.menuInAction(entry):
            yield from shortcuts(menu.actions())
        elif not entry.shortcut().isEmpty():
            text = entry.text().replace("&", "").rstrip("…")
            name = text.split()[0] if text.startswith(("Undo", "Redo")) else text
            yield f"`{entry.shortcut().toString(QKeySequence.SequenceFormat.NativeText)}`", name


def _show(window: QWidget, title: str, markdown: str) -> None:
    if open_already := window.findChild(QDialog, title):
        open_already.raise_()
        return
    dialog = QDialog(window)
    dialog.setObjectName(title)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page = QTextBrowser(openLinks=False)
    page.setAccessibleName(title)
    page.document().setDocumentMargin(16)
    page.setMarkdown(markdown)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    column(page, buttons, holder=dialog, margin=8)
    dialog.resize(720, min(640, window.height()))
    dialog.show()
