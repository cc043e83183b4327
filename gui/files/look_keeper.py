"""Keeps the document's looks and the ledger in step, off the GUI thread."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.analysis.seal.looks import Looks
from engine.base.problems import InputError
from engine.io.save.ledger import Ledger
from engine.project.project import Project

from ..state.document import Document
from ..state.runner import Runner
from .saving import Saver


class LookKeeper(QObject):
    refused = Signal(str)

    def __init__(self, document: Document, saver: Saver, path: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._saver, self._ledger = document, saver, Ledger(path)
        self._asked: tuple[str, str, Looks] | None = None
        self._unfinished: list[tuple[Project, Looks]] = []
        self._warned = False
        self.runner = Runner(self)
        document.paced.connect(self._keep)
        saver.changed.connect(self._keep)

    def close(self) -> None:
        self.runner.close()
        for project, looks in self._unfinished:
            with suppress(InputError):
                self._ledger.merged(project, looks)

    def _keep(self) -> None:
        """Examples and simulated samples are for practice, so every class can start on them afresh."""
        document, project = self._document, self._document.project
        asked = project.source.identity, project.target, document.looks
        settled = document.history.gesture is None and (document.current or document.problem)
        if settled and asked != self._asked and not (project.source.synthetic or self._saver.on_example):
            self._asked = asked
            self._unfinished.append((project, document.looks))
            if len(self._unfinished) == 1:
                self._start()

    def _start(self) -> None:
        work = partial(self._ledger.merged, *self._unfinished[0])
        self.runner.submit(lambda _: work(), self._merged, self._failed)

    def _merged(self, known: Looks) -> None:
        del self._unfinished[0]
        if self._unfinished:
            self._start()
        if self._document.looks | known != self._document.looks:
            self._saver.recalled(known)
            self._document.add_looks(known)

    def _failed(self, problem: InputError) -> None:
        self._merged(Looks())
        if not self._warned:
            self._warned = True
            self.refused.emit(str(problem))
