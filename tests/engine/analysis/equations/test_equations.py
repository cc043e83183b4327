"""Each style is read back from its text, as the program that it is meant for would read it."""

import html
import re
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.equations.equation import equation_of
from engine.analysis.equations.styles import notes_for, render
from engine.base.problems import InputError
from engine.base.regional import Marks
from engine.data.formulas.parser import parse_formulas
from engine.data.table import Column, Table
from engine.validation.settings import Validation
from tests.engine.analysis.equations import spreadsheet
from tests.engine.io.export.cases import MODELS, mixed_table, project_of

ALL_ROWS = Validation(folds=2, test_fraction=0)


def model_of(x, y, degree):
    table = Table.of_numbers({"x": x, "y": y})
    return analyse(project_of("x", complexity=degree, table=table, validation=ALL_ROWS)).model


def arguments(equation, x):
    variables = [(equation.variables[index], x[:, index]) for index in equation.inputs]
    return [[v.levels[int(code)] for code in values] if v.levels else values for v, values in variables]


def python_function(equation):
    scope = {}
    exec(render(equation, "python"), scope)
    return scope["predict"]


def by_python(equation, x):
    return python_function(equation)(*arguments(equation, x))


def by_excel(equation, x):
    columns = {}
    for letter, index, values in zip("ABCDEF", equation.inputs, arguments(equation, x), strict=False):
        assert f"“{equation.variables[index].name}” in {letter}2" in " ".join(notes_for(equation, "excel"))
        columns[f"{letter}2"] = values + spreadsheet.EPOCH_SERIAL if index in equation.dates else values
    formula = render(equation, "excel")
    return [spreadsheet.evaluate(formula, {cell: v[row] for cell, v in columns.items()}) for row in range(len(x))]


def by_eye(equation, x, style):
    """As a reader would type it into a calculator. Each name becomes v0, v1 and so on."""
    text = render(equation, style)
    if style == "html":
        text = re.sub("[\u2060\u200b]|</?span>|</?sub>", "", text).replace("\u00a0", " ").replace("<br>", "\n")
        text = html.unescape(text.replace("×10<sup>", "*10^(").replace("<sup>", "^(").replace("</sup>", ")"))
        text = text.translate(str.maketrans({"−": "-", "·": "*", "π": "pi"}))
    elif style == "latex":
        text = re.sub(r"\\(begin|end)\{aligned\}|&|\\quad|\\\\|\n|\\operatorname", "", text).replace("{-}", "-")
        text = re.sub(r"\\text\{([^}]*)\}", r"\1", text).replace("where ", "\nwhere ").replace("{step}", "step")
        text = re.sub(r"_\{(\d+)\}", r"\1", text).replace(r"\lvert ", "abs(").replace(r" \rvert", ")")
        text = re.sub(r"\\cdot|\\times", "*", text).translate(str.maketrans("{}", "()", "\\"))
    scope = {"max": np.maximum, "pi": np.pi, "step": lambda v: v >= 0, "ln": np.log}
    scope |= {name: getattr(np, name) for name in ("sin", "cos", "log", "log2", "sqrt")}
    right, *definitions = re.split(r"\nwhere |, (?=\S+ = |[^,()]+ is in )", text.partition(" = ")[2])

    def value(expression):
        for index, variable in enumerate(equation.variables):
            name = rf"\[?\b{variable.name}\b\]?"
            for code, level in enumerate(variable.levels):
                expression = re.sub(rf'\({name} = "?{level}"?\)', f"(v{index} == {code})", expression)
            expression, scope[f"v{index}"] = re.sub(name, f"v{index}", expression), x[:, index]
        return eval(expression.replace("^", "**"), scope)

    for alias, _, expression in (definition.partition(" = ") for definition in definitions):
        if expression:
            scope[alias.strip()] = value(expression)
    return value(right)


def with_plain_levels(project):
    kind = replace(project.table.column("kind"), levels=("a", "b", "c"))
    return replace(project, table=project.table.with_column(kind))


@pytest.mark.parametrize("form", ["auto", "plain", "centred"])
@pytest.mark.parametrize("case", MODELS)
def test_code_reproduces_the_fit(case, form):
    model = analyse(MODELS[case]).model
    equation, x, fitted = equation_of(model, form), model.prepared.x, model.fit.predict(model.sample.x)
    assert equation.reproduces
    for read in (by_python, by_excel):
        np.testing.assert_allclose(read(equation, x), fitted, rtol=0, atol=2e-4 * np.ptp(model.sample.y))


@pytest.mark.parametrize("style", ["text", "html", "latex"])
@pytest.mark.parametrize("case", [case for case in MODELS if case != "awkward"])
def test_what_is_read_reproduces_the_fit(case, style):
    model = analyse(with_plain_levels(MODELS[case])).model
    read, fitted = by_eye(equation_of(model, refine=False), model.prepared.x, style), model.fit.predict(model.sample.x)
    np.testing.assert_allclose(read, fitted, rtol=0, atol=2e-4 * np.ptp(model.sample.y))


@pytest.mark.parametrize("form", ["auto", "plain", "centred"])
def test_five_years_give_40_8_in_the_sixth(form):
    equation = equation_of(model_of(np.arange(2019, 2024), [10, 12, 15, 21, 30], 2), form)
    x = np.array([[2024.0]])
    assert by_python(equation, x) == pytest.approx([40.8], abs=1e-6)
    assert by_excel(equation, x) == pytest.approx([40.8], abs=1e-6)
    for style in ("text", "html", "latex"):
        assert by_eye(equation, x, style) == pytest.approx([40.8], abs=0.005)
    assert equation.form == ("plain" if form == "plain" else "centred")


@given(
    st.sampled_from([0, 1, -40, 2000, 1.7e9]),
    st.sampled_from([0.1, 1, 50, 1e6]),
    st.sampled_from([1e-12, 1, 1e9]),
    st.integers(1, 12),
    st.sampled_from(["auto", "plain", "centred"]),
)
def test_any_offset_and_units_hold_between_and_just_past_the_rows(offset, span, size, degree, form):
    random = np.random.default_rng(degree)
    unit = random.random(300)
    model = model_of(offset + span * unit, size * (np.sin(5 * unit) + random.normal(0, 0.1, 300)), degree)
    equation, x = equation_of(model, form), offset + span * np.linspace(-0.02, 1.02, 17)[:, None]
    for read in (by_python(equation, x), by_excel(equation, x), by_eye(equation, x, "text")):
        np.testing.assert_allclose(read, model.fit.predict(x), rtol=0, atol=1e-3 * size)


def test_plain_powers_that_cannot_work_give_way_and_say_why():
    equation = equation_of(analyse(MODELS["unix time"]).model, "plain")
    assert equation.form == "centred"
    for style in ("text", "excel"):
        assert "plain powers cannot reproduce the fit" in notes_for(equation, style)[0]
    assert "plain powers cannot reproduce the fit" in render(equation, "python")


def test_an_equation_that_no_form_can_hold_says_so():
    x = np.random.default_rng(0).lognormal(0, 1, 200)
    equation = equation_of(model_of(x, np.cos(40 * x), 40))
    assert not equation.reproduces
    assert "does not reproduce the fit" in equation.notes[0]


def test_an_exact_fit_is_written_as_it_would_be_by_hand():
    x = np.arange(8.0)
    assert render(equation_of(model_of(x, 3 - 0.5 * x**2, 3)), "text") == "y = 3 - 0.5*x^2"
    assert render(equation_of(model_of(x, 0 * x, 1)), "excel") == "=0"


def test_text_can_be_typed_back_in_as_a_feature():
    table = Table.of_numbers({"a]b c": np.arange(8.0), "y": np.arange(8.0) ** 2 - 1})
    equation = equation_of(analyse(project_of("a]b c", complexity=2, table=table, validation=ALL_ROWS)).model)
    (formula,) = parse_formulas(render(equation, "text").removeprefix("y = "), ["a]b c"])
    assert formula.values(np.array([[10.0]])) == pytest.approx([99])


def test_python_takes_dates_in_any_unit():
    model = analyse(MODELS["timestamps"]).model
    predict, expected = python_function(equation_of(model)), model.fit.predict(np.array([[20000 + 1 / 48]]))[0]
    for when in ("2024-10-04 00:30", datetime(2024, 10, 4, 0, 30), np.datetime64("2024-10-04T00:30", "ns")):
        assert predict(when) == pytest.approx(expected, abs=1e-5)


NAMES = st.sampled_from(["np", "days", "u", "u1", "class", "float", "2", "x y", "x_y", "ﬁ", "fi", "a\nb", "#", "\\"])


@given(st.lists(NAMES | st.text(min_size=1), min_size=4, max_size=4, unique=True), st.text(min_size=1, max_size=300))
def test_any_name_or_level_stays_text_in_code(names, level):
    level = level.replace("\0", "0")  # numpy's strings drop it
    table = mixed_table()
    columns = [
        replace(table.column(old), name=new) for old, new in zip(("year", "day", "size", "y"), names, strict=True)
    ]
    columns[2] = replace(columns[2], levels=(level + "s", level))
    model = analyse(project_of(*names[:3], complexity=1, table=Table(tuple(columns)), target=names[3])).model
    equation, x = equation_of(model, "centred"), model.sample.x[:6]
    for read in (by_python, by_excel):
        np.testing.assert_allclose(read(equation, x), model.fit.predict(x), atol=1e-4)


def test_awkward_names_stay_text_on_a_page():
    equation = equation_of(analyse(MODELS["awkward"]).model)
    markup, latex = render(equation, "html"), render(equation, "latex")
    assert set(re.findall(r"</?(\w*)", markup)) <= {"span", "sup", "sub", "br"}
    shown = html.unescape(re.sub("<[^>]*>|[\u2060\u200b]", "", markup))
    assert all(name in shown for name in ("p<0.05", "<b>x</b>", "R&D", "=1+1", 'a"b'))
    assert all(name in latex for name in (r"p\textless{}0.05", r"R\&D", r"a\texttt{\char34}b"))


def test_a_formula_too_long_for_excel_is_refused_while_python_still_works():
    random = np.random.default_rng(0)
    table = Table((*(Column(f"c{i}", "number", random.random(20)) for i in range(1500)), mixed_table(20).column("y")))
    project = project_of(*list(table.by_name)[:-1], complexity=12, table=table, family="ridge", ridge_degree=2)
    model = analyse(project).model
    equation = equation_of(model)
    with pytest.raises(InputError, match="Excel takes 8,192"):
        render(equation, "excel")
    np.testing.assert_allclose(by_python(equation, model.sample.x), model.fit.predict(model.sample.x), atol=1e-6)
    assert "2,960 more terms" in render(equation, "html").replace("\u00a0", " ")


def test_decimal_commas_leave_a_level_as_it_is():
    assert Marks(",", ";").formula('=1.5*IF(EXACT(A2,"a,b.c"),1,0)') == '=1,5*IF(EXACT(A2;"a,b.c");1;0)'
