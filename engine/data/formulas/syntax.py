"""The tree of a formula, and its value."""

from collections.abc import Callable, Mapping

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats

FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "log": np.log,
    "ln": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "atan": np.arctan,
    "tanh": np.tanh,
    "step": lambda value: np.heaviside(value, 1.0),
}
OPERATORS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}


class Number(Struct, frozen=True):
    value: float


class Input(Struct, frozen=True):
    index: int


class Negation(Struct, frozen=True):
    operand: "Node"


class Call(Struct, frozen=True):
    function: str
    argument: "Node"


class Operation(Struct, frozen=True):
    operator: str
    left: "Node"
    right: "Node"


Node = Number | Input | Negation | Call | Operation


class Formula(Struct, frozen=True):
    text: str
    tree: Node
    inputs: frozenset[int]

    def values(self, x: Floats) -> Floats:
        """(rows, inputs) -> (rows,), with NaN where the formula is undefined or infinite."""
        with np.errstate(all="ignore"):
            values = evaluate(self.tree, {index: x[:, index] for index in self.inputs})
        return np.where(np.isfinite(values), values, np.full(len(x), np.nan))


def evaluate(node: Node, inputs: Mapping[int, Floats]) -> Floats:
    match node:
        case Number(value):
            return np.array(value)
        case Input(index):
            return inputs[index]
        case Negation(operand):
            return -evaluate(operand, inputs)
        case Call(function, argument):
            return FUNCTIONS[function](evaluate(argument, inputs))
        case Operation(operator, left, right):
            return OPERATORS[operator](evaluate(left, inputs), evaluate(right, inputs))
