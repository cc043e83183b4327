"""A formula's tree as text that Curve or formula reads back."""

import re
from collections.abc import Sequence

from ...data.formulas.parser import BRACKETED
from ...data.formulas.syntax import Call, Input, Negation, Node, Number, Operation

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_POWER_TEXT = re.compile(r"\^(?:(\d+)(?![\d.e^])|\((-?\d+(?:/\d+)?)\))")
_RAISED = str.maketrans("0123456789-/", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁄")


def text_of(node: Node, names: Sequence[str], context: int = _SUM) -> str:
    """It is bracketed if it binds less tightly than its context."""
    match node:
        case Number(value):
            return _number(value)
        case Input(index):
            return names[index]
        case Call(function, argument):
            return f"{function}({text_of(argument, names)})"
        case Negation(operand):
            binding, text = _SUM, "-" + text_of(operand, names, _PRODUCT)
        case Operation(operator, left, right):
            binding = _BINDING[operator]
            sign = f" {operator} " if binding == _SUM else operator
            text = (
                text_of(left, names, _ATOM if operator == "^" else binding) + sign + text_of(right, names, binding + 1)
            )
    return f"({text})" if binding < context else text


def typeset(text: str) -> str:
    """As near to mathematics as a plain line comes. Unicode can raise a whole number or a fraction, but no decimal."""
    parts = re.split(f"({BRACKETED})", text)  # every second one is a user's name
    for at in range(0, len(parts), 2):
        raised = _POWER_TEXT.sub(lambda power: (power[1] or power[2]).translate(_RAISED), parts[at])
        parts[at] = re.sub(r"(?<!\de)-", "−", raised.replace("*", "·").replace("sqrt(", "√("))
    return "".join(parts)


def _number(value: float) -> str:
    if value == 0 or 1e-4 <= abs(value) < 1e6:
        return f"{value:.15g}"
    mantissa, exponent = f"{value:.14e}".split("e")
    return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"
