import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtGui import QGuiApplication
from scipy.optimize import curve_fit

from engine.io.examples import list_examples
from engine.project import edits
from resources import EXAMPLES
from tests.engine.projects import mixed
from tests.gui.user import example

KIND = "Curve or formula"


def cells(sheet):
    model = sheet.model()
    rows = [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]
    return {row[0]: row[1:] for row in rows}


@pytest.fixture
def chemist(launch):
    return launch(next(each for each in list_examples(EXAMPLES) if each.key == "dose-response").worked())


def test_a_shape_is_picked_from_pictures_and_its_parameters_are_read(launch):
    user = launch(replace(edits.with_validation(example("dose-response"), test_fraction=0), auto_family=False))
    model = user.bench.model
    places = [model.scale.mapTo(user.window, model.scale.pos())]
    user.choose(model.family, KIND)
    shapes = model.family_controls["curve"]
    assert [name for name, tile in shapes.tiles.items() if tile.is_best] == ["dose-response"]
    assert shapes.tiles["logarithmic"].score == "does not suit"
    assert "above" in shapes.tiles["logarithmic"].toolTip()
    assert user.shows("Dose-response curve") and shapes.button.panel.isVisible()
    user.click(shapes.tiles["dose-response"])
    assert not shapes.button.panel.isVisible() and user.bench.parameters.isVisible()
    assert places == [model.scale.mapTo(user.window, model.scale.pos())]
    low, high = map(float, cells(user.bench.parameters.table)["IC50"][2:4])
    rows = user.analysis.study.sample
    (_, _, ec50, _), spread = curve_fit(
        lambda x, b, t, e, h: b + (t - b) / (1 + (x / e) ** h), rows.x[:, 0], rows.y, [9, 99, 2, 1]
    )
    assert (low, high) == pytest.approx(
        ec50 * np.exp(np.array([-2.037, 2.037]) * spread[2, 2] ** 0.5 / ec50), abs=0.006
    )
    user.choose(model.family, "Polynomial")
    assert model.slider.isVisible() and not shapes.isVisible()


def test_the_log_axis_shows_the_zero_dose(chemist):
    plot, doses = chemist.bench.fit_plot, chemist.document.project.table.column("dose").values
    assert doses[0] == 0 and plot.logs[0] and not plot.note
    zero, next_dose = chemist.point(0), chemist.point(4)
    assert 0 < zero.x() < next_dose.x() and plot.viewport().rect().contains(zero)
    chemist.click(plot.viewport(), zero)
    assert doses[chemist.document.selection].tolist() == [0]


def test_a_parameter_is_fixed_and_a_mistake_changes_nothing(chemist):
    box = chemist.bench.model.constraints.controls["constraints"]
    chemist.type(box.line, "top=100")
    assert cells(chemist.bench.parameters.table)["top"] == ["100", "–", "–", "–", "fixed; the upper plateau"]
    chemist.type(box.line, "tip=90")
    assert chemist.sees("names no parameter") and chemist.analysis.model.parameters == 3


def test_a_formula_is_typed_and_copied(chemist):
    shapes = chemist.bench.model.family_controls["curve"]
    chemist.click(shapes.button)
    chemist.type(shapes.formula.line, "c + a/(1 + dose/k")
    assert chemist.sees("never closed") and shapes.button.panel.isVisible()
    chemist.type(shapes.formula.line, "c + a/(1 + dose/k)")
    assert not shapes.button.panel.isVisible()
    assert list(cells(chemist.bench.parameters.table)) == ["c", "a", "k"]
    chemist.pick(chemist.bench.result.copy_button.menu(), "Excel")
    assert "/(1+A2/" in QGuiApplication.clipboard().text()
    view = chemist.go("explain").open_view("terms")
    chemist.wait()
    assert list(cells(view.sheets[0])) == ["c", "a", "k"]


def test_an_undetermined_curve_is_said_in_words_and_is_no_answer(chemist):
    shapes = chemist.bench.model.family_controls["curve"]
    chemist.click(shapes.button)
    chemist.type(shapes.formula.line, "a*b*x")
    assert chemist.sees("cannot determine “a” and “b”")
    assert chemist.document.current is None and not chemist.bench.parameters.isEnabled()


def test_it_is_offered_only_where_it_applies(launch):
    user = launch(mixed(inputs=("kind",)))
    model = user.bench.model
    assert model.family.findText(KIND) < 0
    user.document.edit(edits.with_inputs(user.document.project, ["a", "b"]), "inputs")
    user.wait()
    user.choose(model.family, KIND)
    assert not any(tile.isEnabled() for tile in model.family_controls["curve"].tiles.values())
    assert list(cells(user.bench.parameters.table)) == ["b0", "b1", "b2"]
