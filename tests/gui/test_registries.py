"""A family, a loss or a section that is one module and one registry line reaches every part of Foldlab."""

import json
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pytest

from engine.cli.commands import run_command
from engine.io.save.project_file import load_project
from engine.models import registry
from engine.models.losses import registry as losses
from engine.models.losses.loss import Loss
from engine.sections import registry as sections
from engine.sections.parts import Grid, Words, numbers
from engine.sections.topic import Topic
from gui.plots.press import QtPress
from tests.engine import contract
from tests.engine.neighbours import Neighbours


class Expectile(Loss):
    tag, title, adjective, reweights = "expectile", "Upper expectile", "to the upper expectile", True
    method = "Rows above the curve count nine times as much."

    def working(self, sample, fitted):
        return sample.y, sample.weighed(np.where(sample.y > fitted, 0.9, 0.1))


class Extremes(Topic):
    key, name, question = "extremes", "Extremes", "How far does y go?"

    def parts(self, findings):
        yield Words("This is the highest y.")
        yield Grid("Highest", [numbers("Peak", [findings.analysis.model.sample.y.max()])])


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr(registry, "FAMILIES", [*registry.FAMILIES, Neighbours])
    monkeypatch.setattr(losses, "LOSSES", [*losses.LOSSES, Expectile()])
    sections.TOPICS.append(Extremes())
    yield
    sections.TOPICS.pop()


def test_it_is_in_the_window_with_its_own_setting(user):
    user.choose(user.bench.model.family, "Nearest neighbours")
    assert user.analysis.study.axis.ticks == ("8", "4", "2")
    field = user.bench.model.main.controls["fewest"]
    user.type(field, "5")
    assert user.analysis.study.axis.ticks == ("20", "10", "5") and user.sees("20 neighbours")


def test_it_is_on_the_command_line_and_in_a_saved_project(tmp_path, capsys):
    (tmp_path / "steps.csv").write_text("x,y\n" + "".join(f"{x},{x // 10}\n" for x in range(60)))
    flags = ["--x", "x", "--y", "y", "--family", "neighbours", "--fewest", "1", "--save", str(tmp_path / "p.foldlab")]
    assert run_command(["analyze", str(tmp_path / "steps.csv"), *flags, "--json"], Path()) == 0
    assert json.loads(capsys.readouterr().out)["candidates"][-1]["name"] == "1 neighbours"
    assert load_project(tmp_path / "p.foldlab")[0].recipe.family == Neighbours(1)


def test_it_keeps_the_contract(tmp_path):
    projects = contract.projects_of("neighbours")
    assert len(projects) == len(contract.SITUATIONS)
    for project in projects:
        contract.check_held_out_y_moves_no_prediction(project)
        contract.check_weights_count_and_their_unit_does_not(project)
    contract.check_it_survives_a_file(projects[-1], tmp_path)
    contract.check_the_script_reproduces_the_predictions(projects[-1], tmp_path)


def test_a_loss_and_a_section_are_in_the_window(user):
    user.click(user.bench.model.more)
    user.choose(user.bench.model.options.form.controls["loss"], "Upper expectile")
    model = user.analysis.model
    assert np.mean(model.sample.y > model.fit.predict(model.sample.x)) < 0.25
    view = user.go("explain").open_view("extremes")
    user.wait()
    assert (
        user.sees("This is the highest y.")
        and view.sheets[0].model().index(0, 0).data() == f"{model.sample.y.max():.1f}"
    )


def test_all_three_are_in_the_text_the_json_and_every_report(tmp_path, capsys, monkeypatch):
    typeset, pages = QtPress.pdf, []
    monkeypatch.setattr(QtPress, "pdf", lambda press, html: typeset(press, pages.append(html) or html))
    (tmp_path / "steps.csv").write_text("x,y\n" + "".join(f"{x},{x // 10 + x % 3}\n" for x in range(30)))

    def run(*flags):
        model = ["--x", "x", "--y", "y", "--family", "neighbours", "--loss", "expectile", "--folds", "2"]
        assert run_command(["analyze", str(tmp_path / "steps.csv"), *model, *flags], Path(), QtPress) == 0
        return capsys.readouterr().out

    said = [run("--report", str(tmp_path / f"r.{suffix}")) for suffix in ("pdf", "html", "docx", "xlsx")][:1]
    said += [*pages, run("--json"), (tmp_path / "r.html").read_text(encoding="utf-8")]
    said.append(docx.Document(tmp_path / "r.docx").element.xml)
    said.append(str([list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx")]))
    assert len(said) == 6
    for text in said:
        assert all(words in text for words in (" neighbours", Expectile.method, "This is the highest y.", "Peak"))
