"""A family that is one module and one registry line reaches every part of Foldlab."""

import json
from pathlib import Path

import pytest

from engine.cli.commands import run_command
from engine.io.save.project_file import load_project
from engine.models import registry
from tests.engine import contract
from tests.engine.neighbours import Neighbours


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr(registry, "FAMILIES", [*registry.FAMILIES, Neighbours])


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
