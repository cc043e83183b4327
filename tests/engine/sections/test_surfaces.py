"""Every surface says the same, and each number stands under its own heading."""

import io
import json
import re
from itertools import product

import docx
import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.base.problems import InputError
from engine.cli.analyze_json import as_json
from engine.data.table import Table
from engine.io.export.report import Contents, report_of
from engine.io.render.document import Chapter, Document
from engine.io.render.html import as_html
from engine.io.render.text import as_text
from engine.io.render.word import as_word
from engine.io.render.workbook import as_workbook
from engine.models.losses import irls
from engine.models.registry import families
from engine.project import columns, edits
from engine.project.project import new_project
from engine.sections.findings import Findings
from engine.sections.parts import Grid, Section, Words, numbers
from engine.sections.registry import TOPICS
from tests.engine import contract
from tests.engine.projects import curve, mixed

HEADINGS = ("Estimate", "SE", "95% from", "95% to", "p-value")


def only(*keys):
    return Contents("", frozenset(topic.key for topic in TOPICS) - set(keys))


def in_text(report):
    header, *lines = as_text(report.chapters[0].sections).split("\n\n")[0].splitlines()[2:]
    ends = {name: header.index(name) + len(name) for name in HEADINGS if name in header}
    return {
        name: [re.split(r"\s\s+", f"  {line.ljust(end)[:end]}")[-1] for line in lines] for name, end in ends.items()
    }


def in_html(report):
    rows = re.findall(r"<tr.*?</tr>", as_html(report).split("</table>")[0])
    return by_heading([re.findall(r"<t[hd](?: [^>]*)?>(.*?)</t[hd]>", row.replace("&lt;", "<")) for row in rows])


def in_word(report):
    return by_heading(
        [[cell.text for cell in row.cells] for row in docx.Document(io.BytesIO(as_word(report))).tables[0].rows]
    )


def in_workbook(report):
    rows = list(openpyxl.load_workbook(io.BytesIO(as_workbook(report))).active.iter_rows(min_row=3, values_only=True))
    return by_heading(rows[: next(at for at, row in enumerate(rows) if not any(row))])


def by_heading(rows):
    return {name: cells for name, *cells in zip(*rows, strict=True) if name in HEADINGS}


def number(cell):
    if not isinstance(cell, str):
        return np.nan if cell is None else cell
    return np.nan if cell in ("", "–") else 0.0 if "<" in cell else float(cell.replace("−", "-").replace(",", ""))


def check(table, expected, exact):
    for name, wanted in zip(HEADINGS, expected, strict=True):
        found = [number(cell) for cell in table.get(name, [None] * len(wanted))]
        close = {"rtol": 1e-9} if exact else {"rtol": 0.05, "atol": 1e-4} if name == "p-value" else {"rtol": 5e-3}
        np.testing.assert_allclose(found, np.where(np.isfinite(wanted), wanted, np.nan), **close, err_msg=name)


def check_every_surface(analysis, expected, with_files=True):
    findings = Findings(analysis, ranks_inputs=False)
    report, printed = report_of([findings], None, only("terms")), json.loads(as_json(findings))
    for read in (in_text, in_html, in_word) if with_files else (in_text, in_html):
        check(read(report), expected, exact=False)
    check(next(iter(printed["sections"]["terms"]["tables"].values())), expected, exact=True)
    if with_files:
        check(in_workbook(report), expected, exact=True)
    return printed


def test_each_column_is_that_of_statsmodels_on_every_surface():
    analysis = analyse(replace(mixed(inputs=("a", "b", "c")), complexity=1))
    fit = sm.OLS(analysis.study.sample.y, sm.add_constant(analysis.study.sample.x)).fit()
    expected = [fit.params, fit.bse, *fit.conf_int().T, fit.pvalues]
    model = check_every_surface(analysis, expected)["model"]
    np.testing.assert_allclose(
        [model[key] for key in ("coefficients", "standard_errors", "low", "high", "p_values")], expected
    )


def with_options(family, options):
    project = contract.project_in("a series" if families()[family]().horizon else "one input", family)
    project = edits.with_model(
        project, loss="huber" if "loss" in options else "squared", scale="log" if "scale" in options else None
    )
    project = edits.with_groups(project, "kind") if "groups" in options else project
    project = project if project.recipe.family.horizon else edits.with_validation(project, method="holdout")
    return replace(project, weights="1 + c" if "weights" in options else "")


OPTIONS = ("weights", "loss", "groups", "scale")


@pytest.mark.parametrize(("family", "options"), [*product(families(), [*zip(OPTIONS), OPTIONS])], ids=str)
@pytest.mark.usefixtures("few_trees")
def test_a_family_takes_every_option_or_declares_why_not(family, options, monkeypatch):
    for limit in ("_MOST_ROUNDS", "_MOST_PENALISED_ROUNDS"):  # where reweighting stops changes nothing here
        monkeypatch.setattr(irls, limit, 1)
    project, refuses = with_options(family, options), families()[family].refuses
    if reasons := [refuses[option] for option in (*project.recipe.options, *options) if option in refuses]:
        with pytest.raises(InputError, match="|".join(map(re.escape, reasons))):
            analyse(project)
        return
    analysis = analyse(replace(project, complexity=2))
    recipe, rows = analysis.project.recipe, analysis.model.terms
    assert {*recipe.options, *(["weights"] if analysis.model.sample.weights is not None else [])} - {"robust"} == set(
        options
    )
    if rows:
        expected = np.transpose([(row.value, row.standard_error, row.low, row.high, row.p_value) for row in rows])
        check_every_surface(analysis, expected, with_files=options == OPTIONS)
    for model in analysis.model.levels.values() or [analysis.model]:
        assert contract.check_its_equation(model) or not rows


def test_word_keeps_powers_raised_and_users_text_as_text():
    project = columns.with_name(replace(curve(), complexity=3), "x", "<i>&x\x01")
    report = report_of([Findings(analyse(project))], None, replace(only("model"), title="A <b>title</b>"))
    paragraphs = docx.Document(io.BytesIO(as_word(report))).paragraphs
    assert [each.text for each in paragraphs if each.style.name in ("Title", "Heading 1")] == [
        "A <b>title</b>",
        "The model",
    ]
    equation = next(each for each in paragraphs if each.text.startswith("y") and "=" in each.text)
    assert [run.text for run in equation.runs if run.font.superscript] == ["2", "3"] and "<i>&x" in equation.text


def test_a_workbook_has_a_sheet_for_each_section_and_no_formula():
    analyses = [analyse(columns.with_name(replace(curve(), complexity=at), "x", "=1+1")) for at in (1, 2)]
    book = openpyxl.load_workbook(
        io.BytesIO(as_workbook(report_of([*map(Findings, analyses)], None, only("terms", "data"))))
    )
    assert book.sheetnames == ["1 The coefficients", "1 The data", "2 The coefficients", "2 The data"]
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert "=1+1" in [cell.value for cell in cells] and {cell.data_type for cell in cells} == {"s", "n"}


def test_a_workbook_shows_a_page_s_digits_and_wraps_its_sentences():
    values = [804.9365119696, -4.30133715e-5, 52091.37]
    grid = Grid("Values", [numbers("Value", values[:2], digits=3), numbers("Large", values[1:], digits=5)])
    section = Section("values", "Values", [Words("A long sentence. " * 30), grid])
    sheet = openpyxl.load_workbook(io.BytesIO(as_workbook(Document("Title", "", [Chapter("", [section])])))).active
    cells = sheet["A6"], sheet["A7"], sheet["B7"]
    assert [cell.value for cell in cells] == values
    assert [cell.number_format for cell in cells] == ["0", "0.00E+00", "#,##0"]
    assert sheet["A3"].alignment.wrap_text and sheet.row_dimensions[3].height >= 75


def test_a_measured_line_s_report_has_its_bars_unit_and_true_median():
    x = np.arange(1.0, 9)
    table = Table.of_numbers({"I": x, "V (mV)": x / 2 + 0.03 * (-1) ** x, "dV": np.full(8, 0.05)})
    project = replace(new_project(table, "line", "V (mV)", ("I",)), goal="estimate", y_error="dV")
    sections = {own.key: own for own in report_of([Findings(analyse(project))], None).chapters[0].sections}
    assert sections["answer"].parts[1].text.endswith(" mV.")
    assert sections["answer"].parts[-1].caption.endswith("The bars are ± dV.")
    assert sections["data"].parts[1].shown()[2][3] == "4.5"
