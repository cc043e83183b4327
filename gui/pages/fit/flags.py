"""Which columns would mislead as inputs, kept up to date for the input picker and the notes."""

from collections.abc import Hashable

from PySide6.QtCore import QObject, Signal

from engine.project.misleading import Flag, misleading_inputs

from ...state.document import Document
from ...state.runner import Runner


class InputFlags(QObject):
    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._runner = document, Runner(self)
        self.by_name: dict[str, Flag] = {}
        self._about: Hashable = None
        self._asked: Hashable = None
        document.paced.connect(self._refresh)

    def _refresh(self) -> None:
        document, project = self._document, self._document.project
        if (about := (project.source.identity, project.target)) != self._about:
            self._about, self._asked = about, None
            self._runner.cancel()
            self._found({})
        analysis = document.current
        if analysis and analysis.study is not self._asked and document.history.gesture is None:
            self._asked, sealed = analysis.study, analysis.study.split.sealed_rows
            self._runner.submit(lambda _: misleading_inputs(project, sealed), self._found, lambda _: self._found({}))

    def _found(self, flags: dict[str, Flag]) -> None:
        if flags != self.by_name:
            self.by_name = flags
            self.changed.emit()
