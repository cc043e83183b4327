"""Everything about one step of the user's own lesson. A tab edits the step that it was shown, and passes it on."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QTabWidget, QWidget

from engine.base.problems import InputError
from engine.data.synthetic import Synthetic
from engine.teaching.lessons.controls import ACTIONS, CONTROLS
from engine.teaching.lessons.data import Data, Generated, Prices, Visits
from engine.teaching.lessons.experiments import MOST_ROWS, VIEWS, experiments_of
from engine.teaching.lessons.lesson import SHOWABLE, Ask, Line, Step
from engine.teaching.lessons.lesson_file import MAX_CONTROLS, MAX_LINES, MAX_OPTIONS, MAX_TEXT, MAX_TITLE, MAX_VIEWS
from engine.teaching.lessons.questions import SKETCHES

from ..widgets.controls import Choice, Number, checkbox, described, quietly
from ..widgets.formula_edit import FormulaEdit
from ..widgets.layouts import column, row
from ..widgets.theme import GAP, Appearance
from .step_words import CONTROL_TITLES, FACT_TITLES, SHOWN_TITLES, VIEW_TITLES

_KINDS = {
    None: "Not marked",
    "choice": "A choice",
    "number": "A number",
    "sketch": "A sketched curve",
    "challenge": "A challenge",
}
_ANSWERS = {
    "choice": ("1", "The number of the right option. It may depend on the sample: {{if cv_mse > 1}}1{{else}}2{{end}}."),
    "number": ("best", "A number, or the name of a live one such as best or cv_rmse."),
    "sketch": ("validation_error", f"The curve to sketch: {', '.join(SKETCHES)}."),
    "challenge": ("cv_rmse < 0.3", "A goal to reach with the step's controls, such as cv_rmse < 0.3."),
}
_DATA = {
    "own": "As it was captured",
    "sample": "A simulated sample",
    "prices": "A stock price",
    "visits": "Patients' visits",
}
_ROLES = {"target", "inputs", "along", "colour_by", "weights", "grouping", "fold_column", "group_column", "time_column"}
_WHY = " | "  # parts a derivation's formula from its reason


class Ticks(QListWidget):
    """A list of names to tick. They are reported in the order that they were ticked."""

    changed = Signal(tuple)

    def __init__(self, name: str, tip: str, titles: Mapping[str, str]) -> None:
        super().__init__()
        described(self, name, tip)
        self._names, self._ticked = list(titles), tuple[str, ...]()
        self.addItems(list(titles.values()))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemChanged.connect(self._toggled)

    def item_for(self, name: str) -> QListWidgetItem:
        return self.item(self._names.index(name))

    def show_ticks(self, ticked: Collection[str], allowed: Collection[str] | None = None) -> None:
        self._ticked, flags = tuple(ticked), Qt.ItemFlag
        with quietly(self):
            for name in self._names:
                possible = name in ticked or allowed is None or name in allowed
                self.item_for(name).setFlags(
                    flags.ItemIsUserCheckable | flags.ItemIsEnabled if possible else flags.NoItemFlags
                )
                self.item_for(name).setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)

    def _toggled(self, item: QListWidgetItem) -> None:
        name = self._names[self.row(item)]
        others = tuple(other for other in self._ticked if other != name)
        self.changed.emit((*others, name) if item.checkState() == Qt.CheckState.Checked else others)


class StepForm(QTabWidget):
    edited = Signal(object, str)  # the changed step, and the field: edits to one field are undone together

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._step: Step | None = None
        self._captured: Data | None = None
        self._appearance = appearance
        self.lines: dict[str, QLineEdit] = {}
        self.texts: dict[str, QPlainTextEdit] = {}
        for title, tab in (("Words", self._words), ("Views", self._views), ("Controls", self._controls)):
            self.addTab(tab(), title)
        self.addTab(self._marking(), "Answer")
        self.addTab(self._data(), "Data")

    @property
    def caption(self) -> QPlainTextEdit:
        return self.texts["caption"]

    def show_step(self, step: Step | None) -> None:
        self._step, self._captured = step, step.data if step else None
        self.setEnabled(step is not None)
        for name, line in self.lines.items():
            line.setText(self._text_of(name))
        for name, box in self.texts.items():
            with quietly(box):
                box.setPlainText(self._text_of(name))
        self._show_choices()

    def offer_facts(self, names: Collection[str]) -> None:
        """Those that have a value on this step."""
        usual = {name: title for name, title in FACT_TITLES.items() if name in names}
        self.facts.offer(
            {"": "Insert a number…", **usual, **{name: name for name in sorted(names) if name not in usual}}
        )
        self.facts.show_value("")

    def _words(self) -> QWidget:
        tip = "A number that is worked out as the step is shown, so it stays true after a new sample."
        self.facts = Choice("Insert a number", tip, self._insert)
        live = r"What the step says. {{cv_rmse}} stands for a live number, and \(x^2\) is set as a formula."
        lines = f"One line each, as formula{_WHY}reason. Lines align at &. Tick the Derivation view to show it."
        return _form(
            ("Title", self._line("title", "The heading of this step.", MAX_TITLE)),
            ("Caption", self._text("caption", live)),
            ("", self.facts),
            ("Question", self._line("question", "For the class. The Answer tab makes it a marked one.")),
            ("Formula", self._line("formula", r"Set beside the caption, from LaTeX: \frac{1}{n} \sum_i y_i^2.")),
            ("Derivation", self._text("derivation", lines)),
            ("Notes", self._text("notes", "For the speaker's own screen. They are saved in the file.")),
        )

    def _views(self) -> QWidget:
        self.views = Ticks(
            "Views", "With none, the words fill the screen.", {name: VIEW_TITLES[name] for name in VIEWS}
        )
        self.shown = Ticks(
            "Drawn", "What the fit and the errors show.", {name: SHOWN_TITLES[name] for name in SHOWABLE}
        )
        self.views.changed.connect(partial(self._set, "views"))
        self.shown.changed.connect(lambda names: self._set("show", frozenset(names)))
        return row(self.views, self.shown, margin=GAP)

    def _controls(self) -> QWidget:
        self.controls = Ticks("Controls", "What can be moved.", {n: CONTROL_TITLES[n] for n in (*ACTIONS, *CONTROLS)})
        tip = "These stay where an earlier step left them, so that the student's work carries on."
        self.keeps = Ticks("Carried over", tip, {name: f"Keep: {CONTROL_TITLES[name]}" for name in CONTROLS})
        plays: dict[str | None, str] = {None: "Nothing"}
        plays |= {name: CONTROL_TITLES[name] for name in CONTROLS}
        self.play = Choice(
            "Plays by itself", "This control runs when the step opens.", partial(self._set, "play"), plays
        )
        self.controls.changed.connect(partial(self._set, "controls"))
        self.keeps.changed.connect(partial(self._set, "keeps"))
        return column(row(self.controls, self.keeps), row("Plays by itself", self.play), margin=GAP)

    def _marking(self) -> QWidget:
        self.kind = Choice("Kind of answer", "The student commits to it, and is then told.", self._choose_kind, _KINDS)
        self.marks = Number("Marks", "What a right answer earns.", (0, 100), lambda count: self._ask(marks=int(count)))
        tip = "How far off an answer may be. The usual is 5% for a number, 15% for a sketch, and none otherwise."
        self.tolerance = Number("Tolerance", tip, (-1, 100), lambda n: self._ask(tolerance=None if n < 0 else n / 100))
        self.tolerance.setSuffix("%")
        self.tolerance.setSpecialValueText("usual")
        self.reveals = Ticks("Revealed", "Drawn only once the answer is in.", {n: SHOWN_TITLES[n] for n in SHOWABLE})
        self.reveals.changed.connect(self._reveal)
        return _form(
            ("Kind", self.kind),
            ("Options", self._text("options", f"One to a line, up to {MAX_OPTIONS}.")),
            ("Answer", self._line("answer", "The right answer.")),
            ("Why", self._text("why", "The feedback. It can quote live numbers, as a caption can.")),
            ("Marks", row(self.marks, "Tolerance", self.tolerance)),
            ("Then show", self.reveals),
        )

    def _data(self) -> QWidget:
        self.source = Choice("Data", "For a table of your own, use Replace with the window.", self._choose_data, _DATA)
        self.truth = FormulaEdit(
            "True curve", "A formula in x.", lambda text: self._sample(truth=text), self._appearance
        )
        self.numbers = {
            "rows": Number("Rows", "How many points.", (2, MOST_ROWS), lambda count: self._sample(rows=int(count))),
            "noise": Number("Noise", "The SD of y about the curve.", (0, 1e6), lambda sd: self._sample(noise=sd), 3),
        }
        self.even = checkbox("Evenly spaced x", "Each new sample then keeps its x.", lambda on: self._sample(even=on))
        return _form(
            ("Data", self.source),
            ("Truth", self.truth),
            *((n.title(), box) for n, box in self.numbers.items()),
            ("", self.even),
        )

    def _line(self, name: str, tip: str, most: int = MAX_TEXT) -> QLineEdit:
        self.lines[name] = line = described(QLineEdit(maxLength=most), name.capitalize(), tip)
        line.textEdited.connect(partial(self._typed, name))
        return line

    def _text(self, name: str, tip: str) -> QPlainTextEdit:
        self.texts[name] = box = described(QPlainTextEdit(tabChangesFocus=True), name.capitalize(), tip)
        box.setMinimumHeight(2 * self.fontMetrics().height())
        box.textChanged.connect(lambda: self._typed(name, box.toPlainText()))
        return box

    def _text_of(self, name: str) -> str:
        step = self._step
        if step and name == "derivation":
            return "\n".join(line.formula + (line.why and _WHY + line.why) for line in step.derivation)
        value = getattr(step, name, None) or getattr(step and step.ask, name, "")
        return value if isinstance(value, str) else "\n".join(value)

    def _typed(self, name: str, text: str) -> None:
        lines = [line for line in text.splitlines() if line.strip()]
        if name == "derivation":
            self._set(name, tuple(Line(*line.rsplit(_WHY, 1)) for line in lines))
        elif name in ("options", "answer", "why"):
            self._ask(**{name: tuple(lines) if name == "options" else text})
        else:
            self._set(name, text)

    def _set(self, name: str, value: Any, field: str = "", **others: Any) -> None:
        if self._step is not None:
            self._step = replace(self._step, **{name: value}, **others)
            self.edited.emit(self._step, field or name)
            self._show_choices()

    def _ask(self, **changes: Any) -> None:
        if self._step and self._step.ask:
            self._set("ask", replace(self._step.ask, **changes), next(iter(changes)))

    def _reveal(self, names: tuple[str, ...]) -> None:
        if self._step and self._step.ask:
            self._set("ask", replace(self._step.ask, reveals=names), "reveals", show=self._step.show - set(names))

    def _choose_kind(self, kind: Any) -> None:
        if self._step:
            before = self._step.ask or Ask("choice", "")
            self._set("ask", kind and replace(before, kind=kind, answer=_ANSWERS[kind][0]), "kind")
            self.lines["answer"].setText(self._text_of("answer"))

    def _choose_data(self, kind: str) -> None:
        made: dict[str, Data | None] = {"sample": Generated(Synthetic()), "prices": Prices(), "visits": Visits()}
        if self._step:
            settings = {name: value for name, value in self._step.settings.items() if name not in _ROLES}
            self._set("data", made.get(kind, self._captured), settings=settings | {"method": "kfold"})

    def _sample(self, even: bool | None = None, **changes: Any) -> None:
        if self._step and isinstance(data := self._step.data, Generated):
            source = replace(data.source, **changes)
            if len(source.truth) > MAX_TEXT:
                raise InputError(f"The formula is over {MAX_TEXT:,} characters long. Shorten it.")
            replace(source, rows=2).table()  # refuses a mistake
            self._set("data", Generated(source, data.even if even is None else even))

    def _insert(self, name: str) -> None:
        if name:
            self.caption.insertPlainText(f"{{{{{name}}}}}")
            self.facts.show_value("")
            self.caption.setFocus()

    def _show_choices(self) -> None:
        if (step := self._step) is None:
            return
        sharing = [view for view in VIEWS if len(experiments_of((*step.views, view))) < 2]
        self.views.show_ticks(step.views, sharing if len(step.views) < MAX_VIEWS else ())
        self.shown.show_ticks(step.show)
        for ticks, names in ((self.controls, step.controls), (self.keeps, step.keeps)):
            ticks.show_ticks(names, None if len(names) < MAX_CONTROLS else ())
        self.play.show_value(step.play)
        ask = step.ask
        self.kind.show_value(ask and ask.kind)
        for widget in (self.lines["answer"], self.texts["why"], self.marks, self.tolerance, self.reveals):
            widget.setEnabled(ask is not None)
        self.texts["options"].setEnabled(ask is not None and ask.kind == "choice")
        self.reveals.show_ticks(ask.reveals if ask else ())
        if ask:
            described(self.lines["answer"], "Answer", _ANSWERS[ask.kind][1])
            self.marks.show_value(ask.marks)
            self.tolerance.show_value(-1 if ask.tolerance is None else 100 * ask.tolerance)
        kinds: dict[type, str] = {Generated: "sample", Prices: "prices", Visits: "visits"}
        self.source.show_value(kinds.get(type(step.data), "own"))
        for part in (self.truth, *self.numbers.values(), self.even):
            part.setEnabled(isinstance(step.data, Generated))
        if isinstance(step.data, Generated):
            self.truth.show_value(step.data.source.truth)
            self.even.setChecked(step.data.even)
            for name, box in self.numbers.items():
                box.show_value(getattr(step.data.source, name))


def too_long(step: Step) -> list[str]:
    """What a file could not hold."""
    ask, texts = step.ask, {"caption": step.caption, "notes": step.notes, "feedback": step.ask.why if step.ask else ""}
    said = [f"The {name} is over {MAX_TEXT:,} characters" for name, text in texts.items() if len(text) > MAX_TEXT]
    said += [f"The derivation has over {MAX_LINES} lines"] * (len(step.derivation) > MAX_LINES)
    if ask and (len(ask.options) > MAX_OPTIONS or max(map(len, ask.options), default=0) > MAX_TITLE):
        said.append(f"There are over {MAX_OPTIONS} options, or one is over {MAX_TITLE} characters")
    return [f"{cause}, so it cannot be saved. Shorten it." for cause in said]


def _form(*lines: tuple[str, QWidget]) -> QWidget:
    layout = QFormLayout(holder := QWidget())
    for label, widget in lines:
        layout.addRow(label, widget)
    return holder
