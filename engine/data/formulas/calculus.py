"""Derivatives of a formula's tree, and other ways to take one apart."""

import math
from collections.abc import Collection, Iterator, Mapping

from .syntax import Call, Input, Negation, Node, Number, Operation

ZERO, ONE, TWO = Number(0.0), Number(1.0), Number(2.0)


def walk(node: Node) -> Iterator[Node]:
    """The node and all that lies under it, from left to right."""
    yield node
    match node:
        case Negation(operand) | Call(_, operand):
            yield from walk(operand)
        case Operation(_, left, right):
            yield from walk(left)
            yield from walk(right)


def inputs_in(node: Node) -> set[int]:
    return {each.index for each in walk(node) if isinstance(each, Input)}


def summands(node: Node, sign: float = 1.0) -> Iterator[tuple[float, Node]]:
    """The terms of a sum, each with its sign."""
    match node:
        case Negation(operand):
            yield from summands(operand, -sign)
        case Operation("+" | "-" as operator, left, right):
            yield from summands(left, sign)
            yield from summands(right, sign if operator == "+" else -sign)
        case _:
            yield sign, node


def substituted(node: Node, values: Mapping[int, Node]) -> Node:
    """With these in place of some inputs. Terms that become zero drop out."""
    match node:
        case Input(index):
            return values.get(index, node)
        case Negation(operand):
            return negated(substituted(operand, values))
        case Call(function, argument):
            return Call(function, substituted(argument, values))
        case Operation(operator, left, right):
            return joined(substituted(left, values), operator, substituted(right, values))
    return node


def is_linear(node: Node, among: Collection[int]) -> bool:
    """Whether it is a sum of multiples of these inputs, taken together, and of terms without them."""

    def holds(part: Node) -> bool:
        return not inputs_in(part).isdisjoint(among)

    match node:
        case Number() | Input():
            return True
        case Negation(operand):
            return is_linear(operand, among)
        case Operation("+" | "-", left, right):
            return is_linear(left, among) and is_linear(right, among)
        case Operation("*" | "/", left, right) if not holds(right):
            return is_linear(left, among)
        case Operation("*", left, right) if not holds(left):
            return is_linear(right, among)
    return not holds(node)


def derivative(node: Node, index: int) -> Node:
    """With respect to one input. It reuses the node's own branches, so that they are evaluated once for both."""
    match node:
        case Number():
            return ZERO
        case Input(own):
            return ONE if own == index else ZERO
        case Negation(operand):
            return negated(derivative(operand, index))
        case Call(_, argument):
            return joined(_slope(node), "*", derivative(argument, index))
    left, right = node.left, node.right
    of_left, of_right = derivative(left, index), derivative(right, index)
    match node.operator:
        case "*":
            return joined(joined(of_left, "*", right), "+", joined(left, "*", of_right))
        case "/":
            return joined(joined(of_left, "-", joined(node, "*", of_right)), "/", right)
        case "^":
            if isinstance(right, Number):
                lower = joined(left, "^", Number(right.value - 1))
            else:
                lower = Operation("/", node, left)
            by_base = joined(lower, "*", joined(right, "*", of_left))
            return joined(by_base, "+", joined(node, "*", joined(Call("log", left), "*", of_right)))
    return joined(of_left, node.operator, of_right)


def _slope(call: Call) -> Node:
    """Of the function, at its argument."""
    at = call.argument
    return {
        "log": joined(ONE, "/", at),
        "ln": joined(ONE, "/", at),
        "log10": joined(Number(1 / math.log(10)), "/", at),
        "log2": joined(Number(1 / math.log(2)), "/", at),
        "exp": call,
        "sqrt": joined(Number(0.5), "/", call),
        "abs": joined(joined(TWO, "*", Call("step", at)), "-", ONE),
        "sin": Call("cos", at),
        "cos": Negation(Call("sin", at)),
        "tan": joined(ONE, "+", joined(call, "^", TWO)),
        "atan": joined(ONE, "/", joined(ONE, "+", joined(at, "^", TWO))),
        "tanh": joined(ONE, "-", joined(call, "^", TWO)),
        "step": ZERO,
    }[call.function]


def negated(node: Node) -> Node:
    if isinstance(node, Number):
        return Number(0.0 - node.value)
    return node.operand if isinstance(node, Negation) else Negation(node)


def joined(left: Node, operator: str, right: Node) -> Node:
    """An operation, unless a 0 or a 1 makes it idle."""
    if right == (ZERO if operator in "+-" else ONE):
        return left
    if left == ZERO and operator != "^":
        return {"+": right, "-": negated(right)}.get(operator, ZERO)
    if operator == "*" and (left == ONE or right == ZERO):
        return right
    return Operation(operator, left, right)
