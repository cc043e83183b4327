"""Everything about one step of the user's own lesson, in tabs."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QTabWidget

from engine.base.problems import InputError
from engine.data.synthetic import Synthetic
from engine.teaching.lessons.authoring import on_other_data
from engine.teaching.lessons.controls import ACTIONS, CONTROLS
from engine.teaching.lessons.data import Data, Generated, Prices, Visits
from engine.teaching.lessons.experiments import MOST_ROWS, VIEWS, experiments_of
from engine.teaching.lessons.lesson import Line, Step
from engine.teaching.lessons.lesson_file import MAX_CONTROLS, MAX_LINES, MAX_OPTIONS, MAX_TEXT, MAX_TITLE, MAX_VIEWS

from ...widgets.controls import Choice, Number, button, checkbox
from ...widgets.formula_edit import FormulaEdit
from ...widgets.theme import Appearance
from .beats_tab import BeatsTab
from .pictures import PICTURE_FILTER, picture_bytes
from .question_tab import QuestionTab
from .step_words import CONTROL_TITLES, VIEW_TITLES, controls_of
from .tab import Tab, Ticks

_DATA = {
    "own": "As it was captured",
    "sample": "A simulated sample",
    "prices": "A stock price",
    "visits": "Patients' visits",
}
_ROLES = {"target", "inputs", "along", "colour_by", "weights", "grouping", "fold_column", "group_column", "time_column"}
_WHY = " | "  # parts a derivation's formula from its reason


class StepTab(Tab):
    refused = Signal(InputError)

    def __init__(self) -> None:
        super().__init__()
        self.picture = button("Choose a picture…", "A PNG or JPEG. It is saved in the lesson.", self.choose_picture)
        self.picture.setAutoDefault(False)
        tip = "A student's copy leaves this step out, unless it has a marked question itself."
        self.spoiler = checkbox("It gives an answer away", tip, lambda on: self.change("spoiler", spoiler=on))
        self.lay_out(
            ("Title", self.line("title", "The heading of this step.", MAX_TITLE)),
            ("Picture", self.picture),
            ("Derivation", self.text("derivation", f"A line for each beat, as formula{_WHY}reason. They align at &.")),
            ("Notes", self.text("notes", "For the speaker's own screen. A student's copy leaves them out.")),
            ("", self.spoiler),
        )

    def show_step(self, step: Step, with_texts: bool) -> None:
        super().show_step(step, with_texts)
        self.spoiler.setChecked(step.spoiler)
        self.form.setRowVisible(self.picture, "picture" in step.views)
        self.form.setRowVisible(self.texts["derivation"], "derivation" in step.views or bool(step.derivation))

    def text_of(self, name: str) -> str:
        if name == "derivation":
            return "\n".join(line.formula + (line.why and _WHY + line.why) for line in self.step.derivation)
        return super().text_of(name)

    def typed(self, name: str, text: str) -> None:
        lines = tuple(Line(*line.rsplit(_WHY, 1)) for line in text.splitlines() if line.strip())
        self.change(name, **{name: lines if name == "derivation" else text})

    def choose_picture(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Choose a picture", "", PICTURE_FILTER)[0]:
            try:
                self.change(path, picture=picture_bytes(Path(path)))
            except InputError as error:
                self.refused.emit(error)


class DataTab(Tab):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._captured: Data | None = None
        self.source = Choice("Data", "For a table of your own, use Replace with the window.", self._choose, _DATA)
        self.truth = FormulaEdit("True curve", "A formula in x.", lambda text: self._sample(truth=text), appearance)
        self.numbers = {
            "rows": Number("Rows", "How many points.", (2, MOST_ROWS), lambda count: self._sample(rows=int(count))),
            "noise": Number("Noise", "The SD of y about the curve.", (0, 1e6), lambda sd: self._sample(noise=sd), 3),
        }
        self.even = checkbox("Evenly spaced x", "Each new sample then keeps its x.", lambda on: self._sample(even=on))
        numbers = ((name.title(), box) for name, box in self.numbers.items())
        self.lay_out(("Data", self.source), ("Truth", self.truth), *numbers, ("", self.even))

    def show_step(self, step: Step, with_texts: bool) -> None:
        super().show_step(step, with_texts)
        self._captured = step.data if with_texts else self._captured
        kinds: dict[type, str] = {Generated: "sample", Prices: "prices", Visits: "visits"}
        self.source.show_value(kinds.get(type(step.data), "own"))
        for part in (self.truth, *self.numbers.values(), self.even):
            part.setEnabled(isinstance(step.data, Generated))
        if isinstance(step.data, Generated):
            self.truth.show_value(step.data.source.truth)
            self.even.setChecked(step.data.even)
            for name, box in self.numbers.items():
                box.show_value(getattr(step.data.source, name))

    def _choose(self, kind: str) -> None:
        made: dict[str, Data | None] = {"sample": Generated(Synthetic()), "prices": Prices(), "visits": Visits()}
        settings = {name: value for name, value in self.step.settings.items() if name not in _ROLES}
        data = made.get(kind, self._captured)
        self.edited.emit(on_other_data(self.step, data=data, settings=settings | {"method": "kfold"}), "data")

    def _sample(self, even: bool | None = None, **changes: Any) -> None:
        if isinstance(data := self.step.data, Generated):
            source = replace(data.source, **changes)
            if len(source.truth) > MAX_TEXT:
                raise InputError(f"The formula is over {MAX_TEXT:,} characters long. Shorten it.")
            replace(source, rows=2).table()  # refuses a mistake
            zoom = self.step.zoom if source.truth == data.source.truth else None
            self.change("data", data=Generated(source, data.even if even is None else even), zoom=zoom)


class LayoutTab(Tab):
    """For what no template has."""

    def __init__(self) -> None:
        super().__init__()
        titles = {name: CONTROL_TITLES[name] for name in (*ACTIONS, *CONTROLS)}
        tip = "With none, the words fill the screen."
        self.views = Ticks("Views", tip, VIEW_TITLES, lambda names: self.change("views", views=names))
        self.controls = Ticks(
            "Controls", "What can be moved.", titles, lambda names: self.change("controls", controls=names)
        )
        tip = "These stay where an earlier step left them, so that the student's work carries on."
        self.keeps = Ticks("Carried over", tip, titles, lambda names: self.change("keeps", keeps=names))
        tip = "This control runs when the step opens."
        self.play = Choice("Plays by itself", tip, lambda name: self.change("play", play=name))
        self.lay_out(
            ("Views", self.views), ("Controls", self.controls), ("Carried over", self.keeps), ("Plays", self.play)
        )

    def show_step(self, step: Step, with_texts: bool) -> None:
        super().show_step(step, with_texts)
        self.views.show_ticks(step.views, [v for v in VIEWS if len(experiments_of((*step.views, v))) < 2], MAX_VIEWS)
        self.controls.show_ticks(step.controls, {*controls_of(step.views), *step.controls}, MAX_CONTROLS)
        dials = [name for name in CONTROLS if name in (*controls_of(step.views), *step.keeps, step.play)]
        self.keeps.show_ticks(step.keeps, dials, MAX_CONTROLS)
        self.play.offer({None: "Nothing", **{name: CONTROL_TITLES[name] for name in dials}})
        self.play.show_value(step.play)


class StepForm(QTabWidget):
    edited = Signal(object, str)

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.beats, self.question, self.about = BeatsTab(), QuestionTab(), StepTab()
        self.data, self.arranging = DataTab(appearance), LayoutTab()
        self._tabs: dict[str, Tab] = {
            "Beats": self.beats,
            "Question": self.question,
            "Title and notes": self.about,
            "Data": self.data,
            "Layout": self.arranging,
        }
        for title, tab in self._tabs.items():
            self.addTab(tab, title)
            tab.edited.connect(self._edited)

    @property
    def beat(self) -> int:
        """The one that is being worked on."""
        return self.question.step.last_beat if self.currentWidget() is self.question else self.beats.beat

    def show_step(self, step: Step | None) -> None:
        self.setEnabled(step is not None)
        for tab in self._tabs.values():
            tab.show_step(step or Step(""), True)

    def _edited(self, step: Step, field: str) -> None:
        for tab in self._tabs.values():
            tab.show_step(step, False)
        self.edited.emit(step, field)


def too_long(step: Step) -> list[str]:
    """What a file could not hold."""
    ask, said = step.ask, []
    texts = [("sentence", step.caption), *(("sentence", beat.say) for beat in step.beats), ("note", step.notes)]
    for name, text in (*texts, ("feedback", ask.why if ask else "")):
        if len(text) > MAX_TEXT:
            said.append(f"A {name} is over {MAX_TEXT:,} characters")
    if len(step.derivation) > MAX_LINES:
        said.append(f"The derivation has over {MAX_LINES} lines")
    if ask and (len(ask.options) > MAX_OPTIONS or max(map(len, ask.options), default=0) > MAX_TITLE):
        said.append(f"There are over {MAX_OPTIONS} options, or one is over {MAX_TITLE} characters")
    return [f"{cause}, so it cannot be saved. Shorten it." for cause in said]
