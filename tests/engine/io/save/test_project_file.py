import json
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import fields, replace

from engine.analysis.analyst import analyse
from engine.analysis.seal.assessment import assessed
from engine.analysis.seal.looks import Looks
from engine.base.problems import InputError
from engine.base.settings import MAX_SEED, declared
from engine.cli.commands import run_command
from engine.data.row_set import RowSet
from engine.data.synthetic import Synthetic
from engine.data.table import Column, Table
from engine.io.save.project_file import load_project, project_bytes, project_from_bytes
from engine.models.recipe import Recipe
from engine.models.registry import FAMILIES
from engine.project.project import Pin, Project, blank_project, new_project, synthetic_project
from engine.validation.settings import Method, Validation
from tests.engine.io.export.cases import MODELS
from tests.engine.io.save.kept import assert_same, entries_of, worked_project
from tests.engine.projects import recipe

VERSION_1 = Path(__file__).with_name("version-1.foldlab")  # kept for good: never write it again
DEGREES, COUNTS = st.integers(0, 40), st.none() | st.integers(0, 99)
NUMBERS = st.floats(allow_infinity=False, allow_nan=False)


def any_value(setting):
    """In range or not, since unfinished work can be saved."""
    kinds = {int: DEGREES, float: NUMBERS, bool: st.booleans(), str: st.text()}
    values = st.sampled_from(list(setting.choices)) if setting.choices else kinds[setting.kind]
    return st.none() | values if setting.optional else values


def any_settings(owner, **others):
    return st.builds(owner, **{name: any_value(setting) for name, setting in declared(owner).items()}, **others)


ANY_RECIPE = any_settings(Recipe, family=st.one_of(*map(any_settings, FAMILIES)))


@st.composite
def projects(draw):
    rows, columns = draw(st.integers(0, 6)), []
    names = draw(st.lists(st.text(), min_size=1, max_size=4, unique=True))
    for name in names:
        kind = draw(st.sampled_from(["number", "date", "category"]))
        levels = tuple(draw(st.lists(st.text(), min_size=1, max_size=3))) if kind == "category" else ()
        cells = st.integers(0, len(levels) - 1) if levels else NUMBERS if kind == "number" else st.floats(-1e6, 1e6)
        values = draw(st.lists(cells | st.just(np.nan), min_size=rows, max_size=rows))
        columns.append(Column(name, kind, np.array(values, float), levels))
    name, share = st.sampled_from(names), st.floats(0, 1)
    marked = st.frozensets(st.integers(0, rows - 1)) if rows else st.just(frozenset())
    method, roles = st.sampled_from(get_args(Method)), [st.none() | name] * 3
    return replace(
        new_project(Table(tuple(columns)), draw(st.text()), draw(name), tuple(draw(st.lists(name, unique=True)))),
        dealt_rows=draw(st.integers(0, rows)),
        excluded=RowSet(draw(marked)),
        deleted=RowSet(draw(marked)),
        recipe=draw(ANY_RECIPE),
        validation=draw(
            st.builds(Validation, method, COUNTS, st.none() | share, share, st.integers(0, MAX_SEED), *roles)
        ),
        pins=tuple(draw(st.lists(st.builds(Pin, st.tuples(name), ANY_RECIPE, DEGREES), max_size=2))),
        complexity=draw(COUNTS),
        along=draw(st.none() | name),
    )


@given(projects(), st.sets(st.text(), max_size=3), st.booleans())
def test_any_project_comes_back_the_same(project, fingerprints, redealt):
    looks = (Looks().after_redealing(project) if redealt else Looks()).after(project, fingerprints)
    raw = project_bytes(project, looks)
    loaded, loaded_looks = project_from_bytes(raw)
    assert_same(loaded, project)
    assert loaded_looks == looks
    assert project_bytes(loaded, loaded_looks) == raw


def test_every_setting_has_a_place_in_the_file():
    manifest = json.loads(entries_of(project_bytes(synthetic_project(Synthetic()), Looks()))["project.json"])
    places = {
        Project: [*manifest, "excluded", "deleted", "decided"],  # the last is worked out again
        Synthetic: manifest["source"]["synthetic"],
    }
    for settings, saved in places.items():
        assert {field.name for field in fields(settings)} <= set(saved)
    assert set(manifest["recipe"]) == {field.name for field in fields(Recipe)}
    assert set(manifest["validation"]) == set(declared(Validation))


@pytest.mark.parametrize(
    "project", [*MODELS.values(), worked_project(), synthetic_project(Synthetic())], ids=[*MODELS, "edits", "simulated"]
)
def test_reopening_gives_identical_numbers(project):
    before, after = assessed(analyse(project)), analyse(project_from_bytes(project_bytes(project, Looks()))[0])
    np.testing.assert_array_equal(after.study.sweep.cv_mse, before.study.sweep.cv_mse)
    assert (after.fingerprint, assessed(after).assessment.mse) == (before.fingerprint, before.assessment.mse)


def test_an_empty_canvas_and_a_column_of_many_levels_come_back():
    many = Column("id", "category", np.arange(30_000.0), tuple(f"row {row}" for row in range(30_000)))
    for project in (blank_project(), new_project(Table((many, replace(many, name="y"))), "ids", "y", ("id",))):
        assert_same(project_from_bytes(project_bytes(project, Looks()))[0], project)


def test_numpy_numbers_are_saved_as_plain_ones():
    assert (
        project_from_bytes(project_bytes(replace(blank_project(), complexity=np.int64(3)), Looks()))[0].complexity == 3
    )


def test_looks_at_other_data_are_not_saved():
    project = worked_project()
    looks = Looks().after(project, ["a"]).after(blank_project(), ["b"])
    assert project_from_bytes(project_bytes(project, looks))[1] == Looks().after(project, ["a"])


def test_what_could_not_be_read_back_is_not_saved():
    with pytest.raises(InputError, match=r"cannot be saved: “recipe\.keep_top”"):
        project_bytes(replace(blank_project(), recipe=recipe(keep_top=10**12)), Looks())


def test_version_1_still_opens_to_its_numbers():
    project, looks = load_project(VERSION_1)
    analysis = assessed(analyse(project))
    assert (project.excluded, project.deleted, project.dealt_rows, project.table.row_count) == ({1, 2}, {2, 3}, 60, 61)
    assert project.table.column("kind").levels == ("NA", 'say "b", then', "é\\c")
    assert (project.rule, project.metric, project.along, analysis.complexity) == ("one-se", "mse", "kind", 3)
    assert analysis.study.split.test_rows.tolist() == [4, 6, 12, 23, 35, 47]
    assert analysis.study.sweep.cv_mse == pytest.approx(
        [20.87590023, 19.31571816, 11.65642885, 11.23197526, 7.956159366, 8.03608352], rel=1e-8
    )
    assert [pin.cv_mse for pin in analysis.pins] == pytest.approx([9.365977012, 9.021286705], rel=1e-8)
    assert analysis.assessment.mse == pytest.approx(6.6008423, rel=1e-8)
    # Looking at the same model again, in any later version, is not a new look.
    assert len(looks.at(project)) == len(looks.after_scoring(analysis).at(project)) == 2


@pytest.fixture
def foldlab(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("x,y\n" + "".join(f"{x},{x * x + x % 3}\n" for x in range(40)))

    def run(line):
        status = run_command(["analyze", *line.split()], tmp_path)
        output = capsys.readouterr()
        return output.err if status else json.loads(output.out) if "--json" in line else output.out

    return run


def test_the_command_line_saves_reopens_and_counts_looks(foldlab):
    first = foldlab("t.csv --x x --y y --degree 2 --assess --save p.foldlab --json")
    Path("t.csv").unlink()
    assert first["test_looks"] == 1
    assert foldlab("p.foldlab --assess --json") == first
    assert foldlab("p.foldlab --degree 3 --assess --save p.foldlab --json")["test_looks"] == 2
    sealed = foldlab("p.foldlab --seed 5 --json")
    assert (sealed["test"], sealed["test_looks"], sealed["warnings"][-1]["code"]) == (None, 2, "test-reused")


def test_the_command_line_never_saves_over_the_table(foldlab):
    before = Path("t.csv").read_text()
    Path("link.foldlab").hardlink_to("t.csv")
    assert "must end in .foldlab" in foldlab("t.csv --x x --y y --save t.csv")
    assert "never changed" in foldlab("t.csv --x x --y y --save link.foldlab")
    assert Path("t.csv").read_text() == before


def test_the_readable_summary_has_the_equation(foldlab):
    assert "\ny = 0.83232 + 0.019994*x + 0.99952*x^2\n" in foldlab("t.csv --x x --y y --degree 2 --test-fraction 0")
