import numpy as np
import pytest
from msgspec.structs import replace

from engine import analyze
from engine.analysis.analyst import analyse
from engine.analysis.seal.assessment import assessed
from engine.analysis.seal.looks import Deal, Looks
from engine.base.problems import InputError
from engine.io.read.frames import table_of_frame
from engine.io.save.project_file import load_project, save_project
from engine.project import columns, edits
from engine.project.arrivals import Arrival, with_appended, with_replaced
from engine.project.project import new_project
from engine.project.reference import with_reference


def frame(seed=0, rows=120):
    random = np.random.default_rng(seed)
    dose, x = random.integers(3, size=rows), random.normal(size=rows)
    names = np.array(["low", "medium", "high"])[dose].tolist()
    return {"dose": names, "x": x, "site": random.integers(12, size=rows), "y": dose + x + random.normal(size=rows)}


@pytest.fixture
def project():
    return new_project(table_of_frame(frame()), "doses", "y", ("x", "dose"))


def cells(column):
    return list(map(column.text, column.values))


def test_the_other_levels_keep_their_own_order_and_every_cell_its_text(project):
    dose = with_reference(with_reference(project, "dose", "HIGH"), "dose", "medium").table.column("dose")
    assert dose.levels == ("medium", "low", "high")
    assert cells(dose) == cells(project.table.column("dose"))


def test_the_flag_sets_what_an_effect_is_against():
    rising, falling = (
        analyze(frame(), "y", ["dose", "x"], effect="dose", reference={"dose": level}) for level in ("low", "High")
    )
    assert rising.model.coefficients[0] != pytest.approx(falling.model.coefficients[0])
    assert rising.model.sse == pytest.approx(falling.model.sse)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("dose=none", "Its levels are “low”, “medium” and “high”"),
        ("dose", "gives no value"),
        ("x=1", "too many to be levels"),
        ("dosage=low", "Did you mean “dose”"),
    ],
)
def test_a_mistake_is_named(text, said):
    with pytest.raises(InputError, match=said):
        analyze(frame(), "y", ["dose", "x"], reference=text)


def test_a_group_column_keeps_its_folds_and_test_rows_and_no_look_is_added(project):
    project = edits.with_validation(replace(project, complexity=1), method="group", group_column="site")
    before = assessed(analyse(project))
    after = assessed(analyse(with_reference(with_reference(project, "site", "7.0"), "dose", "high")))
    assert after.project.table.column("site").levels[:2] == ("7", "0")
    assert np.array_equal(before.study.split.sealed_rows, after.study.split.sealed_rows)
    assert np.array_equal(before.study.split.folds.labels, after.study.split.folds.labels)
    looks = Looks().after_scoring(before)
    assert looks.after_dealing(Deal.of(before), Deal.of(after)).after_scoring(after) == looks


def test_the_choice_outlasts_new_rows_a_new_formula_and_saving(project, tmp_path):
    project = columns.with_computed(project, "big", 'if(x > 0, "yes", "no")')
    assert project.table.column("big").levels == ("no", "yes")
    project = with_reference(with_reference(project, "big", "yes"), "dose", "high")
    arrival = Arrival("more", table_of_frame(frame(1)).columns)
    save_project(tmp_path / "kept.foldlab", project, Looks())
    for later in (
        with_replaced(project, arrival)[0],
        with_appended(project, arrival)[0],
        edits.with_cells(project, 0, {"x": 5.0}),
        columns.with_computed(project, "big", 'if(x > 1, "yes", "no")'),
        with_replaced(load_project(tmp_path / "kept.foldlab")[0], arrival)[0],
    ):
        assert later.table.column("dose").levels == ("high", "low", "medium")
        assert later.table.column("big").levels == ("yes", "no")
