"""A view whose body is a table. Copying, reading and saving run beside its own job."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QWidget

from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.io.export.clipboard import Block, copied

from ...state.document import Document
from ...widgets.controls import button
from ...widgets.messages import Floating, Message
from ...widgets.sheet import Sheet, put_on_clipboard
from ...widgets.task import Task
from ...widgets.theme import Appearance
from .view import View

T = TypeVar("T")
R = TypeVar("R")


class SheetView(View[T]):
    def __init__(self, document: Document, appearance: Appearance, body: QWidget, *sheets: Sheet) -> None:
        self.sheets = sheets
        super().__init__(document, body)
        self.status = Message(appearance, wide=True)  # why the last errand failed
        Floating(self, self.status)
        self.errand = Task("Working")
        self.copy_button = button("Copy", "Copy all of this, to paste in Word or Excel as a table.", self._copy)
        self.footer.addWidget(self.errand)
        self.footer.addWidget(self.copy_button)
        for sheet in sheets:
            sheet.copy_requested.connect(self._copy_cells)

    @property
    def busy(self) -> bool:
        return super().busy or self.errand.runner.busy

    def close(self) -> bool:
        self.errand.runner.close()
        return super().close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:  # rows and columns are measured when a result is presented
            QTimer.singleShot(0, self, self.refresh)

    def explain(self, reason: str) -> None:
        self.copy_button.setEnabled(False)
        for sheet in self.sheets:
            sheet.explain(reason)

    def run_errand(
        self,
        work: Callable[[Progress], R],
        on_result: Callable[[R], None],
        on_refusal: Callable[[InputError], None] | None = None,
    ) -> None:
        if self.errand.runner.busy:  # a newer job would cancel a save without a word
            self.report(InputError("Other work is still running. Wait for it or cancel it, then try again."))
            return
        self.status.clear()
        self.errand.start(lambda progress: [work(progress)], on_result, on_refusal or self.report)

    def report(self, problem: InputError) -> None:
        self.status.say(str(problem), {"Dismiss": self.status.clear})

    def _copy(self) -> None:
        self.run_errand(partial(copied, [sheet.block() for sheet in self.sheets]), put_on_clipboard)

    def _copy_cells(self, block: Block) -> None:
        self.run_errand(partial(copied, [block]), put_on_clipboard)
