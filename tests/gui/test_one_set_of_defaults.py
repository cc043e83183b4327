"""The window, the command and the library give one answer for one file."""

import json
from pathlib import Path

import pytest

from engine.cli.commands import run_command
from engine.cli.library import analyze
from engine.io.examples import list_examples
from engine.project import edits
from engine.sections.answer import verdict_of
from resources import EXAMPLES


def options_for(example, project):
    """Only what the example itself chooses."""
    options = {"curve": example.curve, "family": example.family, "by": example.by, "weights": example.weights}
    options |= {"max_degree": example.model.get("max_complexity"), "forecast": project.recipe.family.horizon}
    options |= {"effect": project.effect, "yes": example.yes}
    return {name: value for name, value in options.items() if value} | {"goal": project.goal}


def check(user, capsys, path, options):
    project, shown = user.document.project, user.analysis
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    command = ["analyze", str(path), "--y", project.target, "--x", *project.ungrouped_inputs, *flags, "--json"]
    assert run_command(command, Path()) == 0
    printed, returned = (
        json.loads(capsys.readouterr().out),
        analyze(path, project.target, project.ungrouped_inputs, **options),
    )
    assert user.sees(verdict_of(shown).headline)
    assert verdict_of(shown).text == printed["verdict"] == returned.verdict
    assert shown.complexity == printed["model"]["complexity"] == returned.model.complexity
    assert shown.study.split.test_rows.tolist() == printed["rows"]["test_rows"] == returned.rows.test_rows
    error, at = shown.study.evaluation.cv_loss[shown.complexity], shown.complexity
    assert [printed["candidates"][at]["cv_loss"], returned.candidates[at].cv_loss] == pytest.approx([error, error])


@pytest.mark.parametrize("example", list_examples(EXAMPLES), ids=lambda example: example.key)
def test_on_every_example_as_it_is_set_up_and_as_a_plain_file(launch, capsys, example):
    user = launch(example.worked())
    check(user, capsys, example.path, options_for(example, user.document.project))
    if example.yes:  # y has three classes, so the file alone asks which is meant
        return
    user.open(example.path)
    user.document.edit(edits.with_inputs(edits.with_target(user.document.project, example.y), [example.x]), "roles")
    user.wait()
    check(user, capsys, example.path, {})
