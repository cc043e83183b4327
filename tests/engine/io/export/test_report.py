import re
from html.parser import HTMLParser

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analysis import Request
from engine.analysis.analyst import Analyst, analyse
from engine.analysis.seal.assessment import assessed
from engine.base.problems import Notice
from engine.data.row_set import RowSet
from engine.data.synthetic import Synthetic
from engine.io.export.report import findings_of, write_report
from engine.project import columns, edits
from engine.project.project import Pin, synthetic_project
from engine.sections.answer import verdict_of
from engine.validation.settings import Validation
from tests.engine.io.export.cases import AWKWARD, MODELS, project_of
from tests.engine.projects import curve, recipe

STRUCTURE = {"html", "head", "meta", "title", "style", "body", "h1", "h2", "p", "ul", "li", "table", "tr", "th", "td"}
CONTENT = {"span", "sup", "sub", "br", "details", "summary", "pre", "thead", "img"}


class Report(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)


class Press:
    def figure(self, *_):
        return b"png"

    effect = drawing = figure


@pytest.fixture
def report(tmp_path):
    def made(analysis, looks=0):
        write_report(tmp_path / "report.html", [findings_of(analysis, looks)], Press())
        return Report(tmp_path / "report.html")

    return made


@pytest.mark.parametrize("case", MODELS)
def test_every_family_has_its_verdict_and_test_error(case, report):
    analysis = assessed(analyse(MODELS[case]))
    page = report(analysis, 1)
    assert verdict_of(analysis).headline in page.texts
    shown = float(re.search(r"test RMSE ([\d.,]+), SE", page.text)[1].replace(",", ""))
    assert shown == pytest.approx(np.sqrt(analysis.assessment.mse), rel=1e-3)
    assert not re.search(r"\b(nan|inf|None)\b", page.text)


def test_the_coefficients_as_printed_reproduce_the_fit(report):
    analysis = analyse(project_of("year", complexity=3))
    texts, x = report(analysis).texts, analysis.study.sample.x
    start = texts.index("Intercept")
    printed = [
        float(texts[texts.index(term, start) + 1].translate({0x2212: "-", 0x2C: None}))
        for term in ("year^3", "year^2", "year", "Intercept")
    ]
    np.testing.assert_allclose(np.polyval(printed, x[:, 0]), analysis.model.fit.predict(x), atol=1e-3)
    assert "plain powers cannot reproduce the fit" in report(analyse(MODELS["unix time"])).text


def test_it_tells_of_the_split_the_warnings_and_the_looks(report):
    project = replace(
        edits.with_validation(project_of("day"), method="kfold"), excluded=RowSet({0}), pins=(Pin(("x",), recipe(), 1),)
    )
    project = replace(project, source=replace(project.source, notices=(Notice("ambiguous-date", "Day came first."),)))
    text = report(analyse(project), looks=3).text
    for expected in ("1 excluded by you", "3 shuffled folds", "Day came first.", "“day” is a date", "Degree 1 in x"):
        assert expected in text
    for expected in ("Sealed.", "Looks at test rows of this data: 3.", "3 models have been scored"):
        assert expected in text


def test_it_says_when_there_is_no_clean_test(report):
    project = synthetic_project(Synthetic())
    peeking = Analyst().analyse(Request(project, peek=analyse(project).study.fingerprint(0)))
    assert "no longer give a clean estimate" in report(peeking, 11).text
    assert "No test rows were set" in report(analyse(replace(project, validation=Validation(test_fraction=0)))).text


def test_users_text_stays_text_and_nothing_is_fetched(report):
    project = MODELS["awkward"]
    project = replace(project, source=replace(project.source, notices=(Notice("unreadable-cells", "<i>cell</i>"),)))
    page = report(analyse(project))
    assert page.tags <= STRUCTURE | CONTENT
    assert {*AWKWARD, "<i>cell</i>"} <= set(page.texts)
    assert project.source.name in page.text
    assert {value for name, value in page.attributes if name in ("src", "href")} == {"data:image/png;base64,cG5n"}


def test_a_pin_that_validates_better_is_not_passed_over(tmp_path):
    pinned = edits.with_pin(curve(), 3)
    for top, said in ((1, True), (3, False)):
        write_report(
            tmp_path / "report.html", [findings_of(analyse(edits.with_model(pinned, max_complexity=top)), 0)], Press()
        )
        text = (tmp_path / "report.html").read_text(encoding="utf-8")
        assert ("A pinned model validates better: Degree 3 in x." in text) == said


def test_every_change_to_the_data_is_disclosed_and_no_sealed_value(report):
    project = curve(60, test_fraction=0.2)
    split = analyse(project).study.split
    first, second, sealed = *split.training_rows[:2].tolist(), int(split.test_rows[0])
    project = edits.with_excluded(columns.with_filter(project, "x > -0.9"), [first], reason="The probe fell off")
    project = edits.with_cells(edits.with_cells(project, second, {"y": 0.125}), sealed, {"y": 0.37125})
    text = report(analyse(columns.with_unit(columns.with_name(project, "y", "height"), "height", "cm"))).text
    for expected in (
        f"Excluded row {first + 1}: The probe fell off.",
        "Kept only the rows where x > -0.9",
        f"“height” in row {second + 1} from",
        f"in row {sealed + 1}, a sealed test row",
        "height (cm)",
    ):
        assert expected in text
    assert "to 0.125" in text and "0.37125" not in text


def test_years_have_no_comma(report):
    assert not re.search(r"\b[12],\d{3}\b", " ".join(report(analyse(project_of("year", complexity=0))).texts))
