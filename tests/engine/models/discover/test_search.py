import re
from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace

from engine.data.sample import Sample
from engine.models.discover import search
from engine.models.discover.expressions import functions_of
from engine.models.discover.findings import Discovery
from engine.models.discover.trees import values_of
from tests.engine.models.discover.tables import EVERY_FUNCTION, answer, findings_of, table, values, written


def lettered(text):
    """With c for each number that is not a whole power or a 1."""
    return re.sub(r"(?<![\^(/\d])(?!1\b(?!\.))\d[\d.]*(e-?\d+)?|\d+\.\d+(e-?\d+)?", "c", text)


@pytest.mark.parametrize(
    ("law", "ranges", "expected"),
    [
        ("6.28*sqrt(L/g)", {"L": (0.1, 3), "g": (1, 25), "idle": (-1, 1)}, "c*sqrt(L/g)"),
        ("31*x/(x + 2.5)", {"x": (0.2, 20)}, "c*x/(x + c)"),
        ("40*exp(-(x - 520)^2/450)", {"x": (480, 560)}, "c*exp(-c*(x - c)^2)"),
        ("2.5*V^g", {"V": (1, 10), "g": (1.1, 1.7)}, "c*V^g"),
        ("A*sin(5.3*t)", {"A": (1, 5), "t": (0, 6)}, "A*sin(c*t)"),
        ("3*q*(a - b)", {"q": (1, 5), "a": (1, 5), "b": (1, 5)}, "c*q*(a - b)"),
    ],
)
def test_a_law_is_found_and_written_as_it_is_known(law, ranges, expected):
    sample = table(law, **ranges)
    found = answer(sample)
    assert lettered(found) == expected
    beyond = sample.x * 1.02
    truth = values(law, list(ranges), beyond)
    np.testing.assert_allclose(values(found, list(ranges), beyond), truth, atol=0.02 * np.abs(truth).max())


def test_rounding_in_precise_rows_does_not_spoil_a_simple_power():
    distance = np.array([0.387, 0.723, 1, 1.524, 5.203, 9.537, 19.19, 30.07])
    days = np.array([87.97, 224.7, 365.3, 687, 4333, 10759, 30687, 60190])
    assert re.fullmatch(r"365(\.\d+)?\*x\^\(3/2\)", answer(Sample.of_pairs(distance, days)))


def test_exact_rows_give_every_digit():
    assert answer(table("8.314462*T/V", noise=0, T=(250, 500), V=(5, 50))) == "8.314462*T/V"


@pytest.mark.parametrize("relative", [False, True])
def test_it_tells_how_the_noise_grows(relative):
    findings = findings_of(table("3*x^2", noise=0.03, relative=relative, x=(1, 30)))
    assert findings.front[findings.chosen].noise == ("relative" if relative else "even")


@pytest.mark.parametrize("seed", range(6))
def test_noise_gives_its_mean_and_no_law(seed):
    random = np.random.default_rng(seed)
    sample = table("a + b", rows=40, seed=seed, a=(1, 9), b=(-3, 3))
    y = random.normal(size=40) + 5 * (seed % 2)
    findings = findings_of(replace(sample, y=y))
    assert not findings.has_law
    assert findings.front[0].formula[0].coefficient == pytest.approx(y.mean(), abs=0.02)
    assert findings.steps < 60


def test_one_stray_row_is_no_law():
    x = np.linspace(1, 10, 30)
    y = 5 + np.random.default_rng(0).normal(size=30)
    y[-1] = 60
    assert not findings_of(Sample.of_pairs(x, y)).has_law


def test_a_slipped_decimal_point_is_named_and_bends_nothing():
    sample = table("31*x/(x + 2.5)", rows=40, x=(0.2, 20))
    findings = findings_of(replace(sample, y=sample.y * np.where(np.arange(40) == 7, 10, 1)))
    assert findings.strays == (7,)
    np.testing.assert_allclose(values_of(findings.front[findings.chosen].formula, sample.x), sample.y, atol=0.3)
    assert findings_of(sample).strays == ()


def test_years_are_counted_from_their_start():
    years = np.arange(1990.0, 2025)
    y = 3 * np.exp(0.4 * (years - 1990)) * np.random.default_rng(0).normal(1, 0.03, len(years))
    assert re.fullmatch(r"[23][.\d]*\*exp\(0\.[34]\d*\*\(x - 1990\)\)", answer(Sample.of_pairs(years, y)))


def test_rows_with_little_weight_do_not_bend_the_formula():
    sample = table("2*x^2", x=(1, 10))
    is_poor = sample.x[:, 0] > 8
    spoiled = replace(sample, y=np.where(is_poor, 20, sample.y))
    assert lettered(answer(replace(spoiled, weights=np.where(is_poor, 1e-6, 1.0)))) == "c*x^2"
    assert lettered(answer(spoiled, effort=0.1)) != "c*x^2"


def test_only_the_allowed_functions_appear():
    findings = findings_of(table("5*exp(-x)", x=(0, 4)), functions={"log"}, effort=0.1)
    assert set().union(*(functions_of(found.formula) for found in findings.front)) <= {"log"}


def test_the_front_grows_in_size_and_starts_at_a_constant():
    findings = findings_of(table("31*x/(x + 2.5)", x=(0.2, 20)))
    sizes = [found.size for found in findings.front]
    assert sizes[0] == 1
    assert sizes == sorted(set(sizes))
    assert findings.front[findings.chosen].size == 7


def test_a_stopped_search_keeps_its_best_and_repeats():
    sample = table("31*x/(x + 2.5)", x=(0.2, 20))
    watched, unwatched = Discovery(sample, EVERY_FUNCTION), Discovery(sample, EVERY_FUNCTION)
    seen = [watched.findings() for _ in islice(watched.steps(), 12)]
    list(islice(unwatched.steps(), 12))
    assert seen[-1].has_law
    assert seen[-1] == unwatched.findings()


def test_many_rows_are_sampled_and_the_winner_is_fitted_to_all():
    sample = table("3*x^2", rows=20_000, noise=0.2, x=(1, 10))
    findings = findings_of(sample)
    square = sample.x[:, 0] ** 2
    assert findings.front[findings.chosen].formula[0].coefficient == pytest.approx(
        square @ sample.y / (square @ square), abs=6e-4
    )


def test_a_narrow_range_leaves_rivals_that_part_beyond_it():
    sample = table("10*x^2", rows=15, noise=0.08, x=(4, 5))
    findings = findings_of(sample)
    assert findings.rivals
    for rival in findings.rivals:
        where = np.array([[rival.parting.inputs[0][1]]])
        assert not 4 <= where[0, 0] <= 5
        assert rival.parting.rival == pytest.approx(values_of(rival.found.formula, where)[0], rel=0.03)
        assert written(rival.found.formula, sample) != written(findings.front[findings.chosen].formula, sample)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1, 2], [3, 5]),
        ([1, 2, 3, 4, 5], [7, 7, 7, 7, 7]),
        ([2, 2, 2, 2], [1, 2, 3, 4]),
        ([0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 0, 1]),
        ([-1e40, 1e-40, 0, 5, 1e40], [1e45, -1e-45, 0, 2, 3]),
    ],
)
def test_degenerate_rows_still_get_an_answer(x, y):
    sample = Sample.of_pairs(np.array(x, float), np.array(y, float))
    findings = findings_of(sample)
    assert np.isfinite(values_of(findings.front[findings.chosen].formula, sample.x)).all()


def test_a_search_that_has_run_out_of_formulas_ends(monkeypatch):
    def take_no_turn(self, _):
        assert self.fits <= 4 * search.BUDGET
        return iter(())

    monkeypatch.setattr(search.Search, "_take_turn", take_no_turn)
    exhausted = search.Search(table("31*x/(x + 2.5)", x=(0.2, 20)), (), effort=4)
    with np.errstate(all="ignore"):
        list(exhausted.run())
    assert exhausted.share_done == 1
