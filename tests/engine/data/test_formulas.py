import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.base.problems import InputError
from engine.data.formulas.parser import FormulaError, parse_formulas
from engine.data.synthetic import Synthetic

NAMES, ROW = ["size", "living area", "cost ($)", "e"], np.array([[2.0, 3.0, 5.0, 7.0]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x, X, SIZE", [2, 2, 2]),
        ("-x^2; 2^-x; x^3^2; x**3", [-4, 0.25, 512, 8]),
        ("1 - x - 3, 12 / x / 3, 1 + 2 * x", [-4, 2, 5]),
        ("3x^2, 2(x + 1), 1e-1x", [12, 6, 0.2]),
        ("x² − √4 × x³ ÷ 8", [2]),
        ("living area * [cost ($)], e, pi", [15, 7, math.pi]),
        ("Log(x), log10(100), step(x - 2), step(-x), abs(-x),", [math.log(2), 2, 1, 0, 2]),
        ("4 * atan(x / 2)", [math.pi]),
        ("log(-x), 1 / (x - 2), x^9^9", [np.nan] * 3),
        ("step(log(-x)), 1 / (1 + exp(999x))", [np.nan, 0]),
    ],
)
def test_values(text, expected):
    assert [formula.values(ROW)[0] for formula in parse_formulas(text, NAMES)] == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("text", "marked", "cause"),
    [
        ("x, 9^9^9", "9^9^9", "too large"),
        ("x + log(0)", "log(0)", "undefined"),
        ("1e999", "1e999", "too large"),
        ("x + sise", "sise", "not an input"),
        ("sine(x)", "sine", "not a function"),
        ("sin x", "sin", "needs brackets"),
        ("2 * (x + 1", "(", "never closed"),
        ("x +", "", "stops early"),
        ("x x", "x", "does not belong"),
        ("x)", ")", "does not belong"),
        (" , ", " , ", "No formula"),
        ("__import__('os')", "__import__", "not a function"),
        ("x.real", ".real", "does not belong"),
        pytest.param("(" * 1500 + "x" + ")" * 1500, "(", "nested", id="deep brackets"),
        pytest.param("-" * 3000 + "x", "-", "nested", id="deep signs"),
        pytest.param("x^" * 1500 + "x", "x", "nested", id="deep powers"),
        pytest.param("x+" * 1500 + "x", "x", "too long", id="long sum"),
        pytest.param("x," * 41, "x," * 41, "at most 40", id="many"),
        pytest.param("x" * 5000, "x" * 5000, "Shorten", id="long text"),
    ],
)
def test_a_mistake_is_pointed_at(text, marked, cause):
    with pytest.raises(FormulaError, match=cause) as mistake:
        parse_formulas(text, NAMES)
    assert text[mistake.value.start : mistake.value.end] == marked


PIECES = [*"x()+-*/^,;.[]²√ 09eπ\n\0'", "**", "1e308", "sin(", "log(", "step", "living area", "[cost ($)]", "٣", "½"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=12))
def test_any_text_gives_values_or_a_marked_mistake(text):
    try:
        formulas = parse_formulas(text, NAMES)
    except FormulaError as mistake:
        assert 0 <= mistake.start <= mistake.end <= len(text)
    else:
        for formula in formulas:
            assert not np.isinf(formula.values(ROW)).any()
            assert parse_formulas(formula.text, NAMES) == (formula,)


def _combined(parts):
    operations = st.tuples(parts, st.sampled_from(["+", "-", "*"]), parts).map(" ".join)
    return operations | parts.map("({})".format) | parts.map("-{}".format) | parts.map("({})**2".format)


@settings(max_examples=100)
@given(st.recursive(st.sampled_from(["x", "3", "0.5"]), _combined, max_leaves=6))
def test_precedence_is_pythons(text):
    assert parse_formulas(text, NAMES)[0].values(ROW)[0] == pytest.approx(eval(text, {"x": 2.0}))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (Synthetic("log(x)"), "undefined or too large"),
        (Synthetic("0,5*x"), "is a list"),
        (Synthetic(rows=10**9), "rows"),
        (Synthetic(noise=np.nan), "noise"),
        (Synthetic(low=1), "range of x is empty"),
    ],
)
def test_a_sample_that_cannot_be_drawn_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        source.table()
