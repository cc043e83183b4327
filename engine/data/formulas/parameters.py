"""A formula such as `a*exp(-k*x)`, in which each name that is not an input is a parameter."""

import re
from collections.abc import Sequence

from msgspec import Struct

from .parser import BRACKETED, CONSTANTS, MAX_CHARACTERS, FormulaError, Parser, Token, tokens_of
from .syntax import FUNCTIONS, Call, Input, Negation, Node, Number, Operation

MAX_PARAMETERS = 40
_DEEPEST = 100  # of the tree, whose derivatives are deeper still and are walked by recursion


class Parametric(Struct, frozen=True):
    """In the tree, parameter j is input number `inputs + j`."""

    tree: Node
    inputs: int
    parameters: tuple[str, ...]  # as they first appear
    starts: tuple[float, ...] = ()  # where they were typed as numbers


def parse_parametric(text: str, names: Sequence[str]) -> Parametric:
    """It may begin with `y =`."""
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(f"The formula is over {MAX_CHARACTERS:,} characters long. Shorten it.", 0, len(text))
    text = re.sub(rf"^\s*(?:{BRACKETED}|[\w .]+)\s*=", lambda left: " " * len(left[0]), text)
    parser = _Parser(text, names)
    if parser.next.kind == "end":
        raise FormulaError("No formula is given. Type one, such as a*exp(-k*x).", 0, len(text))
    tree = parser.sum()
    if parser.next.kind != "end":
        raise parser.mistake(f"“{parser.next.text}” does not belong here. Join the parts with + - * / or ^.")
    if _depth(tree) > _DEEPEST:
        raise FormulaError(f"The formula chains over {_DEEPEST} operations. Simplify it.", 0, len(text))
    return Parametric(tree, len(names), tuple(parser.parameters))


def _depth(node: Node) -> int:
    match node:
        case Negation(operand) | Call(_, operand):
            return 1 + _depth(operand)
        case Operation(_, left, right):
            return 1 + max(_depth(left), _depth(right))
    return 0


def with_numbers_freed(formula: Parametric) -> Parametric:
    """For a formula with no parameter, such as one that was found: its constants become c1, c2, ...

    Ones, whole numbers that are added, and powers that are whole or fractions are its form, and stay. If no other
    number is left, it gains a factor.
    """
    starts: list[float] = []

    def parameter(value: float) -> Node:
        starts.append(value)
        return Input(formula.inputs + len(starts) - 1)

    def freed(node: Node, joint: str = "") -> Node:
        match node:
            case Number(value) if value not in (1, *CONSTANTS.values()) and (value % 1 or joint not in ("+", "-", "^")):
                return parameter(value)
            case Operation("/", Number(), Number()) if joint == "^":
                return node
            case Negation(operand):
                return Negation(freed(operand, joint))
            case Call(function, argument):
                return Call(function, freed(argument))
            case Operation(operator, left, right):
                return Operation(operator, freed(left, operator), freed(right, operator))
        return node

    tree = freed(formula.tree)
    if not starts:
        tree = Operation("*", parameter(1.0), tree)
    return Parametric(tree, formula.inputs, tuple(f"c{at}" for at in range(1, len(starts) + 1)), tuple(starts))


class _Parser(Parser):
    most_tokens = 700

    def __init__(self, text: str, names: Sequence[str]) -> None:
        super().__init__(text, names, tokens_of(text, names))
        self.parameters: list[str] = []
        self._spelled = {token.text for token in self.tokens}

    def named(self, token: Token) -> Node:
        if token.kind == "quoted" or not self._is_parameter(token.text):
            return super().named(token)
        if token.text not in self.parameters:
            if len(self.parameters) == MAX_PARAMETERS:
                raise self.mistake(f"The formula has over {MAX_PARAMETERS} parameters. Simplify it.", token)
            self.parameters.append(token.text)
        return Input(len(self.names) + self.parameters.index(token.text))

    def _is_parameter(self, name: str) -> bool:
        if name in (*self.names, "x") or name.lower() in FUNCTIONS:
            return False
        if name in CONSTANTS:  # people letter their parameters a, b, c, d, e
            return name == "e" and self.next.text != "^"
        alike = [own for own in (*self.names, "x") if own.casefold() == name.casefold()]
        return not alike or not self._spelled.isdisjoint(alike)  # beside the input T itself, t is something else
