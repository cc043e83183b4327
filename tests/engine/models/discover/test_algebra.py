"""Whatever respells a formula must keep its values."""

from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest

from engine.models.discover.expressions import BRACKET, Factor, Term, applied, count_fitted, outline, sites_in
from engine.models.discover.normal_form import normalised
from engine.models.discover.origins import from_zero
from engine.models.discover.parameters import Parametrised
from engine.models.discover.readable import readable
from engine.models.discover.rewrites import cleared, completed_squares, factored, logarithms_split, multiplied_out
from engine.models.discover.text import text_of
from engine.models.discover.trees import size_of, tree_of, values_of
from tests.engine.models.discover.tables import values

X = np.random.default_rng(0).uniform(0.5, 2, (20, 2))
NAMES = ["u", "v"]
U, V = Factor(0), Factor(1)


def random_sum(random, depth=2):
    def pick(*options):
        return options[random.integers(len(options))]

    def factor():
        power = pick(1, 1, 1, -1, 2, Fraction(1, 2), 0.7)
        if depth and random.random() < 0.4:
            return applied(pick(BRACKET, BRACKET, "exp", "log", "sin", "cos"), random_sum(random, depth - 1), power)
        return Factor(pick(0, 1), power)

    def term():
        return Term(
            pick(1, -1, random.uniform(-1, 2), random.uniform(0, 2)), tuple(factor() for _ in range(pick(0, 1, 2)))
        )

    return tuple(term() for _ in range(pick(1, 2, 3)))


def defined_formulas(count):
    random, found = np.random.default_rng(1), []
    while len(found) < count:
        formula = random_sum(random)
        with suppress(ArithmeticError, ValueError):
            if (np.abs(values_of(formula, X)) < 1e4).all() and normalised(formula):
                found.append(formula)
    return found


@pytest.fixture(autouse=True)
def silenced():
    with np.errstate(all="ignore"):
        yield


def assert_same(found, formula):
    np.testing.assert_allclose(found, values_of(formula, X), rtol=1e-6, atol=1e-7, err_msg=outline(formula))


def test_every_spelling_keeps_the_values():
    for formula in map(normalised, defined_formulas(120)):
        for site in sites_in(formula):
            for rewrite in (cleared, completed_squares, factored, logarithms_split, multiplied_out):
                for other in rewrite(site):
                    assert_same(values_of(other, X), formula)
        tidy = readable(formula, X)
        assert_same(values(text_of(tree_of(tidy), NAMES), NAMES, X), formula)
        assert sum(count_fitted(tidy)) <= sum(count_fitted(formula))


def test_the_normal_form_and_the_curve_keep_the_values():
    for formula in defined_formulas(200):
        normal = normalised(formula)
        if np.isfinite(own := values_of(normal, X)).all():  # √(u²) becomes u, which a negative bracket does not survive
            assert_same(np.abs(own), (Term(1, (applied("abs", formula),)),))
        curve = Parametrised(formula, 2)
        if curve.slots:
            assert_same(curve.form.value(X, curve.parameters) + np.zeros(len(X)), formula)
            assert_same(values_of(curve.at(curve.parameters), X), formula)


def test_counting_from_zero_again_keeps_the_values():
    origins = np.array([1990.0, 0])
    for formula in (*defined_formulas(60), (Term(1, (applied(BRACKET, (Term(4.5), Term(-1, (U,))), 2),)),)):
        assert_same(values_of(from_zero(formula, origins), X + origins), formula)


def test_two_spellings_of_one_model_have_one_outline():
    one = (Term(2.0, (V, applied(BRACKET, (Term(4.0, (U,)), Term(3.0)), -1))),)
    other = (Term(5.0, (applied(BRACKET, (Term(1), Term(0.1, (U,))), -1), V, U, Factor(0, -1))),)
    assert outline(normalised(one)) == outline(normalised(other))
    assert count_fitted(normalised(one)) == (2, 0)


@pytest.mark.parametrize(
    ("formula", "text", "size"),
    [
        ((Term(8.0, (applied(BRACKET, (Term(1), Term(0.5, (Factor(0, -1),))), -1),)),), "8*u/(u + 0.5)", 7),
        (
            (Term(-3.0, (applied(BRACKET, (Term(1), Term(-1, (applied("exp", (Term(1, (U,)),)),))), -1),)),),
            "3/(exp(u) - 1)",
            6,
        ),
        (
            (Term(1, (applied(BRACKET, (Term(1.5), Term(-2.0, (U,)), Term(1, (Factor(0, 2),))), -1),)),),
            "1/((u - 1)^2 + 0.5)",
            9,
        ),
        ((Term(2.0, (Factor(0, Fraction(-3, 2)),)),), "2/u^(3/2)", 5),
    ],
)
def test_it_is_written_as_a_person_would(formula, text, size):
    tree = tree_of(readable(normalised(formula), X))
    assert (text_of(tree, NAMES), size_of(tree)) == (text, size)
