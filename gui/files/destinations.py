"""Asking where an export should go. Every export asks here, so that one guard covers them all."""

import os
import re
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog

from engine.base.problems import InputError
from engine.io.save.atomic import check_not_source

from ..state.document import Document

_KINDS = {
    ".html": "Web page",
    ".docx": "Word document",
    ".xlsx": "Excel workbook",
    ".csv": "CSV table",
    ".py": "Python script",
    ".png": "PNG image",
    ".svg": "SVG drawing",
    ".pdf": "PDF",
}


class Destinations:
    """Starts in the folder of the last export, or else beside a table that was opened."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._folder: Path | None = None

    def ask(self, source_name: str, what: str, suffix: str) -> Path | None:
        """None if the user cancels. Raises InputError for a file that must not be replaced."""
        sources = self._document.originals
        stem = re.sub(r"\.\w{1,7}$", "", source_name)[:60]
        name = re.sub(r"\W+", "-", f"{stem} {what}").strip("-") + suffix
        beside = (source.parent for source in sorted(sources, key=lambda source: source.name != source_name))
        start = (self._folder or next(beside, Path.home())) / name
        kind = f"{_KINDS[suffix]} (*{suffix})"
        chosen, _ = QFileDialog.getSaveFileName(QApplication.activeWindow(), "Export", str(start), kind)
        if not chosen:
            return None
        path = Path(chosen if chosen.lower().endswith(suffix) else chosen + suffix)
        check_not_source(path, sources)
        if path != Path(chosen) and os.path.lexists(path):  # the dialog asked about another name
            raise InputError(f"“{path.name}” already exists. Choose it by that name to replace it, or another name.")
        self._folder = path.parent
        return path
