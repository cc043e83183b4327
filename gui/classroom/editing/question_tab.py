"""A step's question, and how it is marked."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from engine.teaching.lessons.authoring import new_id
from engine.teaching.lessons.beats import showing, staged
from engine.teaching.lessons.lesson import Ask, Step
from engine.teaching.lessons.lesson_file import MAX_OPTIONS
from engine.teaching.lessons.sketches import SKETCHES

from ...widgets.controls import Choice, Number, checkbox
from ...widgets.layouts import row
from .step_words import SHOWN_TITLES, parts_of
from .tab import Tab, Ticks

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


class QuestionTab(Tab):
    def __init__(self) -> None:
        super().__init__()
        self.kind = Choice("Kind of answer", "How the student answers.", self._choose_kind, _KINDS)
        tip = "What a right answer earns. Practice earns nothing, is checked at once, and can be tried again."
        self.marks = Number("Marks", tip, (0, 100), lambda count: self._ask(marks=int(count)))
        self.marks.setSpecialValueText("practice")
        tip = "How far off an answer may be. The usual is 5% for a number, 10% for a sketch, and none otherwise."
        self.tolerance = Number("Tolerance", tip, (-1, 100), lambda n: self._ask(tolerance=None if n < 0 else n / 100))
        self.tolerance.setSuffix("%")
        self.tolerance.setSpecialValueText("usual")
        tip = "Untick it if another question on the worksheet gives this one away."
        self.on_paper = checkbox("On the worksheet", tip, lambda on: self._ask(on_paper=on))
        self.reveals = Ticks("Revealed", "Drawn only with the answer.", SHOWN_TITLES, self._reveal)
        self.lay_out(
            ("Question", self.line("question", "It is put at the last beat.")),
            ("Kind", row(self.kind, self.on_paper)),
            (
                "Options",
                self.text("options", f"One to a line, up to {MAX_OPTIONS}. A number's are for a show of hands."),
            ),
            ("Answer", self.line("answer", "The right answer.")),
            ("Why", self.text("why", "The feedback. It can quote live numbers, as a sentence can.")),
            ("Hint", self.line("hint", "Said after a wrong try.")),
            ("Marks", row(self.marks, "Tolerance", self.tolerance)),
            ("Then show", self.reveals),
        )

    def show_step(self, step: Step, with_texts: bool) -> None:
        super().show_step(step, with_texts)
        ask = step.ask
        self.kind.show_value(ask and ask.kind)
        own = self.lines["answer"], self.lines["hint"], self.texts["why"], self.marks, self.tolerance, self.on_paper
        for widget in (*own, self.reveals):
            widget.setEnabled(ask is not None)
        self.texts["options"].setEnabled(ask is not None and ask.kind in ("choice", "number"))
        self.reveals.show_ticks(ask.reveals if ask else (), parts_of(step.views))
        if ask:
            self.lines["answer"].setToolTip(_ANSWERS[ask.kind][1])
            self.marks.show_value(ask.marks)
            self.tolerance.show_value(-1 if ask.tolerance is None else 100 * ask.tolerance)
            self.on_paper.setChecked(ask.on_paper)

    def text_of(self, name: str) -> str:
        value = self.step.question if name == "question" else getattr(self.step.ask, name, "")
        return value if isinstance(value, str) else "\n".join(value)

    def typed(self, name: str, text: str) -> None:
        if name == "question":
            self.change(name, question=text)
        else:
            self._ask(**{name: tuple(filter(str.strip, text.splitlines())) if name == "options" else text})

    def keep(self, moved: Mapping[str, float | None]) -> None:
        """Where the controls go for the answer."""
        self._ask(at=dict(moved))

    def _ask(self, **changes: Any) -> None:
        if self.step.ask:
            self.change(next(iter(changes)), ask=replace(self.step.ask, **changes))

    def _reveal(self, names: tuple[str, ...]) -> None:
        """What is to be revealed cannot be on show before."""
        if ask := self.step.ask:
            step = showing(self.step, (), tuple(staged(self.step).drawn.intersection(names)))
            beats = tuple(replace(beat, show=tuple(n for n in beat.show if n not in names)) for beat in step.beats)
            self.edited.emit(replace(step, beats=beats, ask=replace(ask, reveals=names)), "reveals")

    def _choose_kind(self, kind: Any) -> None:
        """An answer of another kind is no answer to this one, so the question gets a new id."""
        before = self.step.ask or Ask("choice", "")
        if not (self.step.ask and kind == before.kind):
            self.change("kind", ask=kind and replace(before, kind=kind, answer=_ANSWERS[kind][0], id=new_id()))
            self.show_step(self.step, True)
