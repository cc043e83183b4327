import numpy as np
import pytest

from engine import InputError, analyze
from engine.analysis.analyst import analyse
from engine.analysis.equations.equation import equation_of
from engine.analysis.equations.styles import render
from engine.data.formulas.syntax import evaluate
from engine.models.curves.shapes import SHAPES
from engine.project.shape_trials import with_curve
from tests.engine.models.curves.fitted import fitted, noisy, values_of
from tests.engine.projects import project_of

X = np.linspace(0.1, 10, 80)
DOSES = np.repeat(10 ** np.arange(0, 4.1, 0.5), 2)
FALLING = 100 / (1 + DOSES / 96) + np.random.default_rng(0).normal(0, 3, 18)


def example(name, x):
    shape = SHAPES[name]
    return evaluate(shape.parsed.tree, dict(enumerate([x, *(shape.example[own] for own in shape.parsed.parameters)])))


@pytest.mark.parametrize("name", [name for name in SHAPES if name != "peaks"])
def test_each_shape_recovers_its_own_example(name):
    assert values_of(fitted(name, noisy(X, example(name, X), 0.003))) == pytest.approx(SHAPES[name].example, rel=0.03)


def test_an_oral_doses_derived_values_are_those_of_its_curve():
    derived = analyze(
        {"x": X, "y": noisy(X, example("oral-dose", X), 1e-5).y}, "y", "x", curve="oral-dose"
    ).model.derived
    curve = example("oral-dose", times := np.linspace(0, 100, 100_001))
    expected = {"auc": np.trapezoid(curve, times), "t_max": times[curve.argmax()], "c_max": curve.max()}
    assert {name: derived[name].value for name in expected} == pytest.approx(expected, rel=1e-3)


def test_the_five_parameter_ec50_is_halfway():
    fit = fitted("5PL", noisy(X, example("five-parameter-logistic", X), 0.05))
    found = values_of(fit)
    assert fit.predict(np.array([[found["ec50"]]]))[0] == pytest.approx((found["top"] + found["bottom"]) / 2)


def test_doses_and_their_logarithms_give_one_ec50_and_one_interval():
    plain = analyze({"x": DOSES, "y": FALLING}, "y", "x", curve="dose-response").model.parameters["ec50"]
    logged = analyze({"x": np.log10(DOSES), "y": FALLING}, "y", "x", curve="log-dose-response").model.derived["ec50"]
    assert (plain.low, plain.value, plain.high) == pytest.approx((logged.low, logged.value, logged.high), rel=1e-5)


@pytest.mark.parametrize(("name", "shift"), [("log dose", 0), ("logM", 0), ("x", -9)])
def test_logarithms_are_not_taken_for_doses(name, shift):
    with pytest.raises(InputError, match="Choose the shape log-dose-response"):
        analyze({name: np.log10(DOSES) + shift, "y": FALLING}, "y", name, curve="dose-response")


def test_the_hill_slope_has_one_sign_in_the_table_and_the_equation():
    model = analyse(with_curve(project_of(x=np.append(0, DOSES), y=np.append(0, 100 - FALLING)), "dose-response")).model
    hill, equation = {row.name: row.value for row in model.terms}["hill"], equation_of(model)
    assert hill < 0 and f"{hill:.6f}"[:4] in render(equation, "text").split("^")[1]
    scope = {}
    exec(render(equation, "python"), scope)
    assert scope["predict"](0.0) == pytest.approx(model.fit.predict(np.zeros((1, 1)))[0], abs=1e-3)


def test_an_equation_says_that_log_is_natural():
    model = analyse(with_curve(project_of(x=X, y=noisy(X, np.log(X), 0.1).y), "a + b*log(x)")).model
    assert "log is the natural logarithm." in equation_of(model).notes
