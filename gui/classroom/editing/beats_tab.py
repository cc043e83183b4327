"""A step's beats: each one's sentence, and what it changes."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget

from engine.teaching.lessons.beats import showing, staged
from engine.teaching.lessons.lesson import Beat, Step
from engine.teaching.lessons.lesson_file import MAX_BEATS

from ...widgets.controls import Choice, button, checkbox, described, quietly
from ...widgets.layouts import row
from .step_words import FACT_TITLES, SHOWN_TITLES, parts_of
from .tab import Tab, Ticks

_CLAIMS = (
    "What the sentence rests on, such as cv_mse > train_mse; best = 3. A student's sample is drawn until it holds."
)
_LIVE = r"One sentence. {{cv_rmse}} is a live number, {{test:these words}} take a colour, and \(x^2\) is a formula."


class BeatsTab(Tab):
    """Beat 0 is the step's own caption and settings."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.beats = described(QListWidget(), "Beats", "Each press of Page Down plays one.")
        self.beats.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.beats.setMinimumHeight(4 * self.fontMetrics().height())
        self.beats.currentRowChanged.connect(self._chosen)
        tip = "Add a press after this one. Then move the preview's controls, and choose Keep as shown."
        self.add_button = button("Add a beat", tip, self._add)
        self.remove_button = button("Remove it", "Take this beat out.", self._remove)
        tip = "A number that is worked out as the step is shown, so it stays true after a new sample."
        self.facts = Choice("Insert a number", tip, self._insert)
        self.slide = checkbox("Has a slide", "Give it a page in the slides.", lambda on: self._change(slide=on))
        self.drawn = Ticks("Drawn", "What is on show from this beat on.", SHOWN_TITLES, self._draw)
        self.lay_out(
            ("Beats", self.beats),
            ("", row(self.add_button, self.remove_button, self.slide)),
            ("Sentence", self.text("caption", _LIVE)),
            ("", self.facts),
            ("Formula", self.line("formula", r"Set beside the sentence, from LaTeX: \frac{1}{n} \sum_i y_i^2.")),
            ("To try", self.line("invite", "Such as “Drag a point.” It is left out of slides.")),
            ("Claims", self.line("claims", _CLAIMS)),
            ("Drawn", self.drawn),
        )
        for own in (self.add_button, self.remove_button):
            own.setAutoDefault(False)

    @property
    def beat(self) -> int:
        return min(max(self.beats.currentRow(), 0), len(self.step.beats))

    def show_step(self, step: Step, with_texts: bool) -> None:
        sentences, at = [step.caption, *(beat.say for beat in step.beats)], self.beat
        with quietly(self.beats):
            self.beats.clear()
            self.beats.addItems(
                [f"{number}. {listed(text) or '(no new words)'}" for number, text in enumerate(sentences, 1)]
            )
            self.beats.setCurrentRow(min(at, len(step.beats)))
        super().show_step(step, with_texts)
        own = staged(step, self.beat)
        self.drawn.show_ticks(own.drawn, parts_of(step.views))
        self.slide.setChecked(own.slide)
        self.add_button.setEnabled(len(step.beats) < MAX_BEATS)
        self.remove_button.setEnabled(self.beat > 0)

    def text_of(self, name: str) -> str:
        value = getattr(self.step.beats[self.beat - 1], _in_beat(name)) if self.beat else getattr(self.step, name)
        return "; ".join(value) if name == "claims" else value or ""

    def typed(self, name: str, text: str) -> None:
        if name == "claims":
            self._change(claims=tuple(filter(None, map(str.strip, text.split(";")))))
        else:
            self._change(**{name: text or None if self.beat and name == "formula" else text})

    def keep(self, moved: Mapping[str, float | None]) -> None:
        """The controls that this beat moves."""
        self._change(set={**self.step.beats[self.beat - 1].set, **moved})

    def offer_facts(self, names: list[str]) -> None:
        """Those that have a value on this step."""
        usual = {name: title for name, title in FACT_TITLES.items() if name in names}
        self.facts.offer(
            {"": "Insert a number…", **usual, **{name: name for name in sorted(names) if name not in usual}}
        )
        self.facts.show_value("")

    def _change(self, **changes: Any) -> None:
        field, beats = f"{self.beat} {next(iter(changes))}", list(self.step.beats)
        if self.beat:
            beats[self.beat - 1] = replace(beats[self.beat - 1], **{_in_beat(name): v for name, v in changes.items()})
            changes = {"beats": tuple(beats)}
        self.change(field, **changes)

    def _draw(self, names: tuple[str, ...]) -> None:
        before = staged(self.step, max(self.beat - 1, 0))
        shown, hidden = tuple(sorted(set(names) - before.drawn)), tuple(sorted(before.drawn - set(names)))
        if self.beat:
            self._change(show=shown, hide=hidden)
        else:
            self.edited.emit(showing(self.step, shown, hidden), "drawn")

    def _add(self) -> None:
        beats, at = self.step.beats, self.beat
        self.change(f"beats {len(beats)}", beats=(*beats[:at], Beat(), *beats[at:]))
        self.beats.setCurrentRow(at + 1)
        self.texts["caption"].setFocus()

    def _remove(self) -> None:
        beats, at = self.step.beats, self.beat
        self.change(f"beats {len(beats)}", beats=beats[: at - 1] + beats[at:])
        self._chosen()

    def _chosen(self) -> None:
        self.show_step(self.step, True)
        self.chosen.emit()

    def _insert(self, name: str) -> None:
        if name:
            self.texts["caption"].insertPlainText("{{" + name + "}}")
            self.facts.show_value("")
            self.texts["caption"].setFocus()


def _in_beat(name: str) -> str:
    return "say" if name == "caption" else name


def listed(sentence: str) -> str:
    return " ".join(re.sub(r"\{\{\w+:([^{}]*)\}\}", r"\1", sentence[:200]).split())
