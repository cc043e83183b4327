"""Evaluates a formula by Excel's rules: a sign binds tighter than ^, ^ groups from the left, and 15 digits are read."""

import math
import operator
import re
from datetime import date
from decimal import ROUND_DOWN, Context

_TOKEN = r'"(?:[^"]|"")*"|[A-Z][A-Z0-9]*\(|[A-Z]+2|[0-9.]+(?:E-?[0-9]+)?|>=|.'
_LEVELS = [
    {">=": operator.ge},
    {"&": operator.add},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": operator.truediv},
    {"^": math.pow},
]
EPOCH_SERIAL = 25569  # of 1970-01-01


def _limited(function):
    def wave(angle):
        assert abs(angle) < 2**27, "Excel gives #NUM!"
        return function(angle)

    return wave


_FUNCTIONS = {
    "DATE": lambda *parts: (date(*map(int, parts)) - date(1899, 12, 30)).days,
    "PI": lambda: math.pi,
    "MOD": operator.mod,
    "MAX": max,
    "IF": lambda test, yes, no: yes if test else no,
    "EXACT": operator.eq,
    "CHAR": lambda code: chr(int(code)),
    "LN": math.log,
    "LOG": math.log,
    "ABS": abs,
    **{name: getattr(math, name.lower()) for name in ("LOG10", "EXP", "SQRT", "TANH")},
    **{name: _limited(getattr(math, name.lower())) for name in ("SIN", "COS", "TAN")},
}


def evaluate(formula, cells):
    tokens = re.findall(_TOKEN, formula)[::-1]
    assert tokens.pop() == "="

    def binary(level=0):
        if level == len(_LEVELS):
            return atom()
        value = binary(level + 1)
        while tokens and tokens[-1] in _LEVELS[level]:
            value = _LEVELS[level][tokens.pop()](value, binary(level + 1))
        return value

    def atom():
        token = tokens.pop()
        if token == "-":
            return -atom()
        if token.startswith('"'):
            assert len(token) <= 257
            return token[1:-1].replace('""', '"')
        if token.endswith("("):
            arguments = [] if tokens[-1] == ")" else [binary()]
            while (mark := tokens.pop()) == ",":
                arguments.append(binary())
            assert mark == ")"
            return _FUNCTIONS[token[:-1]](*arguments) if token != "(" else arguments[0]
        return cells[token] if token[0].isalpha() else float(Context(15, ROUND_DOWN).create_decimal(token))

    value = binary()
    assert not tokens
    return value
