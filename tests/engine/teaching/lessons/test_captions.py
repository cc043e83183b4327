import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.base.problems import InputError
from engine.cli.commands import run_command
from engine.teaching.lessons.captions import Quoted, Writer, problems_in
from engine.teaching.lessons.catalogue import find_lesson
from engine.teaching.lessons.maths import as_text, spoken
from resources import LESSONS
from tests.engine.teaching.lessons.stage import lesson, moment_of


@pytest.fixture(scope="module")
def writer():
    step = lesson("overfitting").steps[0]
    return Writer(step, moment_of(step))


def test_the_command_lists_eighteen_names_that_start_lessons(capsys):
    assert run_command(["lessons"], LESSONS) == 0
    names = capsys.readouterr().out.split()
    assert len(set(names)) == 18
    assert [find_lesson(name, LESSONS) for name in names] == [find_lesson(str(n), LESSONS) for n in range(1, 19)]
    with pytest.raises(InputError, match=r"no lesson named “overfit”.*overfitting"):
        find_lesson("overfit", LESSONS)


def test_facts_and_branches_are_filled_in(writer):
    assert writer.plain("{{rows}} rows, {{model}}, {{noise%}}, {{noise+}}") == "8 rows, degree 1, 35%, +35.0%"
    assert writer.plain("{{if degree = 1}}a{{if rows < 8}}b{{else}}c{{end}}{{else}}d{{end}}.") == "ac."
    assert writer.plain("{{if test_mse > 0}}seen{{else}}sealed: {{test_mse}}{{end}}") == "sealed: –"
    assert writer.plain("{{rows$}}{{test_verdict}}") == "$8"
    assert writer.pieces("{{test:new}}{{pink:old}}") == ["", Quoted("new", "test"), "{{pink:old}}"]
    assert Writer(writer.step).plain("{{rows}}") == "…"


@pytest.mark.parametrize("text", ["<b>p<0.05</b> &amp;", "$5 to $10", "{rows} {{0}} {{a.__class__}}", r"C:\new (x)"])
def test_ordinary_text_stays_as_typed(writer, text):
    assert writer.pieces(text) == [text]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("{{rowz}}", "no fact called “rowz”"),
        ("{{if rows < 0}}never {{rowz}}{{end}}", "no fact called “rowz”"),
        ("{{if rows < 0}}unclosed", "not closed"),
        ("{{else}}", "has no {{if}}"),
        (r"\(\frac{1}\)", "lacks a part"),
        (r"\(\newcommand{\a}{\a\a}\)", "Write it out in full"),
        (r"\(\input{secret}\)", r"“\input” is not understood"),
    ],
)
def test_what_is_not_understood_is_explained(writer, text, problem):
    assert problem in " ".join(problems_in(replace(writer.step, caption=text)))


def test_a_column_name_is_never_read_as_markup():
    assert spoken(as_text(r"\frac{1}<i>&")) == "/frac(1)<i>&"


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (r"\hat{y}_i^2 \le \sigma", "y hat i squared is at most sigma"),
        (r"\frac{1}{n} \sum_{i=1}^{n} x", "1 over n, the sum from i equals 1 to n of x"),
        (r"X^\top X", "X transposed X"),
    ],
)
def test_a_screen_reader_gets_words(formula, words):
    assert spoken(formula) == words


_SOURCE = r"\frac \hat \sqrt \left \right ( ) [ { } ^ _ \\ \( \) x 1 \sum {{rows}} {{else}} {{end}} {{ \text{"


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*_SOURCE.split(), "{{if rows > 1}}", "{" * 500]) | st.text(max_size=2), max_size=12))
def test_any_text_gives_pieces_and_a_formula(writer, parts):
    text, fresh = "".join(parts), Writer(writer.step, writer.moment)
    assert isinstance(fresh.pieces(text)[-1], str)
    fresh.problems.clear()
    assert (fresh.formula(text) == text) == bool(fresh.problems)
