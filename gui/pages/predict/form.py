"""Type a value for each input, and see the prediction with its interval."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from engine.base.arrays import Floats
from engine.base.problems import InputError

from ...state.document import Document
from ...state.runner import Runner
from ...widgets.controls import Text, button, described
from ...widgets.layouts import column
from .answer import Answer, Predictor
from .fields import InputField

MOST_FIELDS = 8
_PAUSE_MS = 250


class PredictForm(QWidget):
    """It works only while visible. The owner must call `close`."""

    table_requested = Signal()

    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self.runner = Runner(self)
        self.fields: list[InputField] = []
        self._predictor = Predictor()
        self._typed: dict[str, str] = {}
        self._typed_for = document.project.source.identity
        self._asked: Hashable = None
        self._answer: Answer | None = None
        self._asked_inputs: tuple[str, ...] = ()
        self._probe: Floats | None = None
        self._wants_focus = False
        # The mark redraws the plot, and may move its axes, so it waits for a pause in typing.
        self._typing = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._typing.timeout.connect(self._mark)
        self.search = QLineEdit(placeholderText="Find an input", clearButtonEnabled=True)
        described(self.search, "Find an input", "Type part of an input's name to bring up its field.")
        self.search.hide()
        self._field_layout = QVBoxLayout(holder := QWidget())
        self._field_layout.setContentsMargins(0, 0, 0, 0)
        self._field_layout.setSpacing(4)
        self.unlisted = Text(muted=True)
        self.headline, self.interval, self.warning = Text(bold=True), Text(), Text()
        described(self.headline, "Prediction", "The shown model's best guess for these inputs.")
        described(self.interval, "Prediction interval", "If the model is right, 95% of such new cases fall in here.")
        self.table_button = button(
            "Predict a table…", "Choose a file, and get a prediction for each of its rows.", self.table_requested.emit
        )
        results = self.headline, self.interval, self.warning
        column(self.search, holder, self.unlisted, *results, self.table_button, holder=self)
        self.search.textChanged.connect(self._show_fields)
        document.paced.connect(self._refresh)

    @property
    def busy(self) -> bool:
        return self.runner.busy or self._typing.isActive()

    def focus_first_field(self) -> None:
        """Now or, if the fields are still being worked out, when they arrive."""
        self._wants_focus = self.runner.busy or self._asked is None
        if not self._wants_focus:
            self._focus()

    def close(self) -> bool:
        self._typing.stop()
        self.runner.close()
        return super().close()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._wants_focus = False
            self._withdraw("")

    def _refresh(self) -> None:
        document = self.document
        if self._typed_for != document.project.source.identity and document.project.truth is None:
            self._typed, self._typed_for = {}, document.project.source.identity
            self.search.clear()
        if not self.isVisible():
            return
        analysis = document.analysis
        if analysis is None or document.problem:
            self._withdraw("There is no fitted model to predict with." if document.problem else "")
            return
        subject = analysis.study, analysis.complexity, analysis.refitted, tuple(self._typed.items())
        if subject != self._asked:
            if self._asked_inputs != analysis.project.inputs:
                self._withdraw("")
            self._asked, self._asked_inputs = subject, analysis.project.inputs
            self.runner.submit(partial(self._predictor.answer, analysis, dict(self._typed)), self._show, self._refused)

    def _edited(self, name: str, text: str) -> None:
        self._typed[name] = text
        self._typing.start()
        self._refresh()

    def _withdraw(self, reason: str) -> None:
        self.runner.cancel()
        self._typing.stop()
        self._asked = None
        self._show_result(Answer((), {}, warning=reason))
        if self.document.analysis is None:
            self._answer = None
            self._show_fields()

    def _refused(self, problem: InputError) -> None:
        self._withdraw(str(problem))

    def _show(self, answer: Answer) -> None:
        self._answer = answer
        self._show_fields()
        self._show_result(answer)
        if self._wants_focus:
            self._wants_focus = False
            self._focus()

    def _focus(self) -> None:
        controls = [control for field in self.fields for control in (field.line, field.choice) if control.isVisible()]
        first = controls[0] if controls else self.table_button
        first.setFocus(Qt.FocusReason.ShortcutFocusReason)
        if isinstance(first, QLineEdit):
            first.selectAll()

    def _show_result(self, answer: Answer) -> None:
        self.headline.say(answer.headline)
        self.interval.say(answer.interval)
        self.warning.say(answer.warning and f"⚠ {answer.warning}")
        self._probe = answer.values
        if not self._typing.isActive():
            self._mark()

    def _mark(self) -> None:
        self.document.set_probe(self._probe)

    def _show_fields(self) -> None:
        inputs, errors = (self._answer.inputs, self._answer.errors) if self._answer else ((), {})
        many = len(inputs) > MOST_FIELDS
        wanted = self.search.text().strip().casefold() * many
        matches = [item for item in inputs if wanted in item.column.name.casefold()]
        matches.sort(key=lambda item: item.column.name.casefold() != wanted)
        shown = matches[:MOST_FIELDS]
        while len(self.fields) < len(shown):
            before = self.fields[-1].choice if self.fields else self.search
            self.fields.append(field := InputField(self._edited))
            self._field_layout.addWidget(field)
            self.setTabOrder(before, field.line)
            self.setTabOrder(field.line, field.choice)
        for field, item in zip(self.fields, shown, strict=False):
            field.show_input(item, self._typed.get(item.column.name), errors.get(item.column.name, ""))
        for index, field in enumerate(self.fields):
            field.setVisible(index < len(shown))
        self.search.setVisible(many)
        edited = len(self._typed.keys() & {item.column.name for item in inputs})
        self.unlisted.say(
            f"{len(shown)} of {len(inputs):,} inputs shown. You set {edited}; the rest are typical." * many
        )
