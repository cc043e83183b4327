"""Captions are plain text, but for {{facts}}, {{if a < b}}…{{else}}…{{end}}, and \\(formulas\\).

What is not understood is shown as it was typed, and `problems` says why.
"""

import math
import operator
import re
from dataclasses import dataclass, field

from ...base.problems import InputError
from ...base.wording import rounded
from .experiments import experiments_of
from .facts import COMMON_FACTS, Facts, Moment, Value
from .lesson import Step
from .maths import Atom, Node, parse_maths

WAITING = "…"
_BRANCH = re.compile(r"\{\{(?:if ([\w.-]+) ([<=>]) ([\w.-]+)|else|end)\}\}")
_INSERT = re.compile(r"\\\((.{1,400}?)\\\)|\{\{([a-z_]+[%+$]?)\}\}")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_TESTS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}

Piece = str | Node  # a fact is an `Atom` of the kind "value"


def facts_for(step: Step) -> Facts:
    return {
        name: fact
        for facts in (COMMON_FACTS, *(e.facts for e in experiments_of(step.views)))
        for name, fact in facts.items()
    }


@dataclass
class Writer:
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

    def formula(self, source: str) -> Node:
        try:
            return parse_maths(source, self.fact)
        except InputError as error:
            self.problems.append(str(error))
            return Atom(source)

    def pieces(self, source: str) -> list[Piece]:
        text, pieces, start = self._chosen(source), list[Piece](), 0
        for match in _INSERT.finditer(text):
            pieces.append(text[start : match.start()])
            if match[1]:
                pieces.append(self.formula(match[1]))
            else:
                pieces.append(match[0] if (fact := self.fact(match[2])) is None else Atom(fact, "value"))
            start = match.end()
        return [*pieces, text[start:]]

    def plain(self, source: str) -> str:
        """For a title or a screen reader: formulas stay as they were typed."""

        def filled(match: re.Match[str]) -> str:
            return match[1] or (match[0] if (fact := self.fact(match[2])) is None else fact)

        return _INSERT.sub(filled, self._chosen(source))

    def _chosen(self, source: str) -> str:
        """The text with only the branches whose tests hold."""
        kept, open_tests, start = [], list[bool](), 0
        for match in _BRANCH.finditer(source):
            kept.append(source[start : match.start()] if all(open_tests) else "")
            start = match.end()
            if match[2]:
                sides = (float(s) if _NUMBER.fullmatch(s) else self.value(s) for s in (match[1], match[3]))
                left, right = (side if isinstance(side, int | float) else math.nan for side in sides)
                open_tests.append(_TESTS[match[2]](left, right))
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


def problems_in(step: Step) -> list[str]:
    """What would be shown as typed, in any branch."""
    writer = Writer(step)
    for source in (step.caption, step.question):
        writer.pieces(source)
        writer.pieces(_BRANCH.sub("", source))
    writer.formula(step.formula)
    return list(dict.fromkeys(writer.problems))
