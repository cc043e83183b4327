"""Captions are plain text, but for {{facts}}, {{if a < b}}…{{else}}…{{end}}, {{role:words}} and \\(formulas\\).

What is not understood is shown as it was typed, and `problems` says why.
"""

import math
import operator
import re

from msgspec import Struct, field

from ...base.problems import InputError
from ...base.wording import rounded
from .experiments import experiments_of
from .facts import COMMON_FACTS, Facts, Moment, Value
from .lesson import Step
from .maths import as_text, mathml_of, spoken

WAITING = "…"
_BRANCH = re.compile(r"\{\{(?:if ([\w.-]+) ([<=>]) ([\w.-]+)|else|end)\}\}")
_FACT = re.compile(r"\{\{([a-z_]+[%+$]?)\}\}")
COLOURS = ("training", "validation", "test", "truth", "model", "muted", "pin0", "pin1", "pin2", "pin3")
_COLOURED = r"\{\{(" + "|".join(COLOURS) + r"):([^{}]+)\}\}"
_INSERT = re.compile(rf"\\\((.{{1,400}}?)\\\)|{_FACT.pattern}|{_COLOURED}")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_TESTS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


class Quoted(Struct, frozen=True):
    """A fact's value, or words in the colour of what they name."""

    text: str
    role: str = ""


class Maths(Struct, frozen=True):
    latex: str


Piece = str | Quoted | Maths


def facts_for(step: Step) -> Facts:
    return {
        name: fact
        for facts in (COMMON_FACTS, *(e.facts for e in experiments_of(step.views)))
        for name, fact in facts.items()
    }


class Writer(Struct, dict=True):
    """Fills in a step's words. Until there is a `moment`, every fact is waiting."""

    step: Step
    moment: Moment | None = None
    problems: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._facts = facts_for(self.step)

    def value(self, name: str) -> Value | None:
        if name not in self._facts:
            self.problems.append(f"There is no fact called “{name}”. Choose one from Insert a number.")
            return None
        return self._facts[name](self.moment) if self.moment else WAITING

    def fact(self, name: str) -> str | None:
        """A name may end in % for a percentage, + for a signed percentage, or $ for dollars."""
        value = self.value(name.rstrip("%+$"))
        if value is None or isinstance(value, str):
            return value
        if name[-1] in "%+" and math.isfinite(value):
            return format(value, "+z,.1%" if name[-1] == "+" else "z,.0%").replace("-", "−")
        # Three digits are what can be read at a distance, also in a price.
        text = f"{value:,}" if isinstance(value, int) else rounded(float(f"{value:.3g}"))
        return f"${text}".replace("$−", "−$") if name[-1] == "$" else text

    def has(self, name: str) -> bool:
        """Whether the fact has a value now, and would not be shown as a dash."""
        value = self.value(name)
        return value is not None and (isinstance(value, str) or math.isfinite(value))

    def number(self, text: str) -> float:
        """Written out, or a fact's name. NaN if it is neither."""
        if _NUMBER.fullmatch(text):
            return float(text) if "." in text else int(text)
        return value if isinstance(value := self.value(text), int | float) else math.nan

    def formula(self, source: str) -> Maths | str:
        """With its facts filled in, which stay text. One with a mistake is given back as it was typed."""

        def filled(match: re.Match[str]) -> str:
            known = match[1].rstrip("%+$") in self._facts  # LaTeX itself may double its braces
            return as_text(self.fact(match[1]) or "") if known else match[0]

        try:
            mathml_of(latex := _FACT.sub(filled, source))
        except InputError as error:
            self.problems.append(str(error))
            return source
        return Maths(latex)

    def pieces(self, source: str) -> list[Piece]:
        text, pieces, start = self._chosen(source), list[Piece](), 0
        for match in _INSERT.finditer(text):
            pieces.append(text[start : match.start()])
            if match[1]:
                pieces.append(self.formula(match[1]))
            elif match[3]:
                pieces.append(Quoted(match[4], match[3]))
            else:
                pieces.append(match[0] if (fact := self.fact(match[2])) is None else Quoted(fact))
            start = match.end()
        return [*pieces, text[start:]]

    def plain(self, source: str) -> str:
        """For a screen reader, with formulas in words."""
        return "".join(map(words_of, self.pieces(source)))

    def filled(self, source: str) -> str:
        """A caption that says the same at any later moment."""
        return "".join(map(_source_of, self.pieces(source)))

    def _chosen(self, source: str) -> str:
        """The text with only the branches whose tests hold."""
        kept, open_tests, start = [], list[bool](), 0
        for match in _BRANCH.finditer(source):
            kept.append(source[start : match.start()] if all(open_tests) else "")
            start = match.end()
            if match[2]:
                open_tests.append(_TESTS[match[2]](self.number(match[1]), self.number(match[3])))
            elif not open_tests:
                self.problems.append(f"{match[0]} has no {{{{if}}}} before it. Add one, or remove it.")
                kept.append(match[0])
            elif match[0] == "{{else}}":
                open_tests[-1] = not open_tests[-1]
            else:
                open_tests.pop()
        if open_tests:
            self.problems.append("An {{if}} is not closed. Add {{end}} after it.")
            return source
        return "".join(kept) + source[start:]


def words_of(piece: Piece) -> str:
    return piece if isinstance(piece, str) else piece.text if isinstance(piece, Quoted) else spoken(piece.latex)


def _source_of(piece: Piece) -> str:
    if isinstance(piece, Maths):
        return rf"\({piece.latex}\)"
    if isinstance(piece, Quoted) and re.fullmatch("[^{}]+", piece.text):
        return "{{" + f"{piece.role or 'model'}:{piece.text}" + "}}"
    return words_of(piece)


def problems_in(step: Step, moment: Moment | None = None, asked: bool = True) -> list[str]:
    """What would be shown as typed, in any branch. Given a moment, also what is shown as a dash."""
    writer, ask = Writer(step), step.ask
    texts = [step.caption, step.invite]
    if asked:
        texts += [step.question, step.notes, *(line.why for line in step.derivation)]
        texts += [ask.why, ask.hint, *ask.options] if ask else []
    formulas = [step.formula, *(line.formula.replace("&", "") for line in step.derivation)]
    for source in texts:
        writer.pieces(source)
        writer.pieces(_BRANCH.sub("", source))
    for source in filter(None, formulas):
        writer.formula(source)
    if moment:
        now = Writer(step, moment)
        names = (name.rstrip("%+$") for source in texts + formulas for name in _FACT.findall(now._chosen(source)))
        lacking = (name for name in names if name in now._facts and not now.has(name))
        writer.problems += [f"This step has no value for “{name}”, so it shows a dash. Remove it." for name in lacking]
    return list(dict.fromkeys(writer.problems))
