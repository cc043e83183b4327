"""Text such as `log(x), x^2` to formulas."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from ...base.problems import InputError
from ...base.settings import MAX_DEGREE
from .syntax import FUNCTIONS, Call, Formula, Input, Negation, Node, Number, Operation, evaluate

MAX_CHARACTERS = 4000
MAX_TOKENS = 120  # in one formula; this also bounds the depth of its tree
MAX_NESTING = 20

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
SPELLINGS = {"**": "^", "−": "-", "×": "*", "·": "*", "÷": "/", ";": ","}
_SUPERSCRIPTS = {"²": 2.0, "³": 3.0}
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
WORD_END = r"(?![^\W²³])"
WORD = r"[^\W\d²³][^\W²³]*"
BRACKETED = r"\[(?:[^\]]|\]\])*\]"
SYMBOL = r"\*\*|[-+*/^(),;−×·÷²³√]"


class FormulaError(InputError):
    """A mistake at characters `start` to `end` of the typed text."""

    def __init__(self, message: str, start: int, end: int) -> None:
        super().__init__(message, "model")
        self.start, self.end = start, end


class Token(Struct, frozen=True):
    kind: str
    text: str
    start: int
    end: int


def parse_formulas(text: str, names: Sequence[str]) -> tuple[Formula, ...]:
    """Parse a comma-separated list. `x` is the first input unless an input has that name."""
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(f"The formulas are over {MAX_CHARACTERS:,} characters long. Shorten them.", 0, len(text))
    parser = Parser(text, names, tokens_of(text, names))
    formulas = []
    while parser.next.kind != "end":
        if not parser.take(","):
            formulas.append(parser.formula())
    if not formulas:
        raise FormulaError("No formula is given. Type one, such as x^2.", 0, len(text))
    if len(formulas) > MAX_DEGREE:
        raise FormulaError(f"There are {len(formulas)} formulas. Keep at most {MAX_DEGREE}.", 0, len(text))
    return tuple(formulas)


def spelled(name: str) -> str:
    """A column's name as a formula spells it: an unusual one goes in square brackets."""
    return name if name.isidentifier() and name != "pi" else f"[{name.replace(']', ']]')}]"


def with_input_renamed(text: str, names: Sequence[str], old: str, new: str) -> str:
    """A list of formulas, even an unfinished one, after the input `old` has been renamed."""
    tokens = list(tokens_of(text, names))
    for token, following in reversed(list(pairwise(tokens))):
        name = token.text[1:-1].replace("]]", "]") if token.kind == "quoted" else token.text
        meant = name == old or (name not in (*names, *CONSTANTS) and name.casefold() == old.casefold())
        if meant and token.kind in ("word", "quoted") and following.text != "(":
            text = text[: token.start] + spelled(new) + text[token.end :]
    return text


def tokens_of(text: str, names: Sequence[str]) -> Iterator[Token]:
    # Names with spaces or dots, such as "living area", need no brackets. The longest is tried first.
    spaced = sorted((name for name in names if name in text and re.fullmatch(r"[^\W\d][\w .]*", name)), key=len)
    known = "".join(re.escape(name) + WORD_END + "|" for name in reversed(spaced))
    pattern = (
        rf"(?P<number>{NUMBER})|(?P<quoted>{BRACKETED})|(?P<word>{known}{WORD})|(?P<symbol>{SYMBOL})|(?P<stray>\S\w*)"
    )
    for found in re.finditer(pattern, text):
        yield Token(str(found.lastgroup), SPELLINGS.get(found[0], found[0]), *found.span())
    yield Token("end", "", len(text), len(text))


class Parser:
    """Recursive descent: sum, then product, then sign, then power, then atom."""

    most_tokens = MAX_TOKENS

    def __init__(self, text: str, names: Sequence[str], tokens: Iterable[Token]) -> None:
        self.text, self.names, self.tokens = text, list(names), list(tokens)
        self.position = self.first = self.depth = 0
        self.inputs: set[int] = set()

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self, *symbols: str) -> str | None:
        if self.next.kind != "symbol" or self.next.text not in symbols:
            return None
        return self.advance().text

    def advance(self) -> Token:
        if self.position - self.first >= self.most_tokens:
            raise self.mistake("This formula is too long. Split it into several.")
        self.position += 1
        return self.tokens[self.position - 1]

    def mistake(self, message: str, token: Token | None = None) -> FormulaError:
        token = token or self.next
        return FormulaError(message, token.start, token.end)

    def formula(self) -> Formula:
        self.first, self.inputs = self.position, set()
        tree = self.sum()
        if self.next.kind != "end" and self.next.text != ",":
            raise self.mistake(f"“{self.next.text}” does not belong here. Use + - * / ^, or a comma between formulas.")
        text = self.text[self.tokens[self.first].start : self.tokens[self.position - 1].end]
        self.first = self.position
        return Formula(text, tree, frozenset(self.inputs))

    def sum(self) -> Node:
        start, node = self.next, self.product()
        while operator := self.take("+", "-"):
            node = self.finite(Operation(operator, node, self.product()), start)
        return node

    def product(self) -> Node:
        start, node = self.next, self.signed()
        while True:
            after_number = self.tokens[self.position - 1].kind == "number"
            implied = after_number and (self.next.kind in ("word", "quoted") or self.next.text == "(")
            operator = "*" if implied else self.take("*", "/")
            if not operator:
                return node
            node = self.finite(Operation(operator, node, self.signed()), start)

    def signed(self) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.mistake(f"This formula is nested over {MAX_NESTING} deep. Simplify it.")
        start = self.next
        if sign := self.take("-", "+", "√"):
            node = self.signed()
            node = {"-": Negation(node), "+": node, "√": Call("sqrt", node)}[sign]
        else:
            node = self.atom()
            if superscript := self.take(*_SUPERSCRIPTS):
                node = Operation("^", node, Number(_SUPERSCRIPTS[superscript]))
            elif self.take("^"):
                node = Operation("^", node, self.signed())
        self.depth -= 1
        return self.finite(node, start)

    def atom(self) -> Node:
        token = self.next
        if token.kind == "end":
            raise self.mistake("The formula stops early. Finish it with a number or an input.")
        if self.take("("):
            return self.closed(token)
        self.advance()
        if token.kind == "number":
            return Number(float(token.text))
        if token.kind == "word" and self.take("("):
            if token.text.lower() not in FUNCTIONS:
                raise self.mistake(f"“{token.text}” is not a function. Use one of: {', '.join(FUNCTIONS)}.", token)
            return Call(token.text.lower(), self.closed(token))
        if token.kind in ("word", "quoted"):
            return self.named(token)
        raise self.mistake(f"“{token.text}” does not belong here. Put a number, an input or a function.", token)

    def closed(self, opening: Token) -> Node:
        node = self.sum()
        self.close(opening)
        return node

    def close(self, opening: Token) -> None:
        if not self.take(")"):
            if self.next.kind == "stray":
                raise self.mistake(f"“{self.next.text}” does not belong here. Remove it.")
            raise self.mistake("This bracket is never closed. Add “)”.", opening)

    def named(self, token: Token) -> Node:
        name = token.text[1:-1].replace("]]", "]") if token.kind == "quoted" else token.text
        matches = [index for index, other in enumerate(self.names) if other == name]
        if not matches and name in CONSTANTS:
            return Number(CONSTANTS[name])
        matches = matches or [index for index, other in enumerate(self.names) if other.casefold() == name.casefold()]
        if not matches and name in ("x", "X") and self.names:
            matches = [0]
        if len(matches) == 1:
            self.inputs.add(matches[0])
            return Input(matches[0])
        if name.lower() in FUNCTIONS:
            raise self.mistake(f"“{name}” needs brackets, as in {name}(x).", token)
        choices = ", ".join(self.names[:8])
        remedy = f"Add that column to the inputs, or use one of: {choices}. Put an unusual name in [brackets]."
        raise self.mistake(f"“{name}” is not an input. {remedy}", token)

    def finite(self, node: Node, start: Token) -> Node:
        """Refuse a constant, such as 9^9^9 or log(0), that is no usable number."""
        try:
            with np.errstate(all="ignore"):
                value = evaluate(node, {})
        except KeyError:  # it depends on an input, so the data decides
            return node
        if not np.isfinite(value):
            end = self.tokens[self.position - 1].end
            message = f"“{self.text[start.start : end]}” is too large or undefined. Use an ordinary number."
            raise FormulaError(message, start.start, end)
        return node
