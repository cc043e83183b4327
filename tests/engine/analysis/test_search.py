import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis import search as searching
from engine.analysis.analyst import analyse
from engine.analysis.seal.looks import Looks
from engine.analysis.search import search, search_key
from engine.io.save.project_file import project_bytes, project_from_bytes
from engine.models.recipe import Recipe
from engine.project import edits
from engine.project.sealed import sealed_rows_of
from engine.sections.answer import verdict_of
from engine.validation.evaluate import evaluate
from engine.validation.search import contest
from engine.validation.search.family import Search
from tests.engine.io.export.test_script import check
from tests.engine.projects import curve, mixed, project_of, values, with_values


def board_of(project):
    *_, board = search(project)
    return board


def bent(rows=150, test_fraction=0):
    random = np.random.default_rng(1)
    a, b, idle = random.uniform(-2, 2, (3, rows))
    y = np.sin(2 * a) + a * b + random.normal(0, 0.1, rows)
    return edits.with_validation(project_of(a=a, b=b, idle=idle, y=y, test_fraction=test_fraction), folds=3)


def test_it_fills_in_and_finds_what_a_line_misses():
    boards = list(search(bent()))
    board = boards[-1]
    assert [len(each.entries) for each in boards[:3]] == [1, 2, 3] and not boards[2].complete
    errors = {entry.name: entry.cv_mse for entry in board.entries}
    assert list(errors.values()) == sorted(errors.values())
    assert board.winner.name == "Additive model" and board.nested_mse < errors["Straight line"] / 10


def test_every_entry_opens_with_the_error_that_was_listed():
    project = edits.with_validation(mixed(), folds=3)
    board = board_of(project)
    for at, entry in enumerate(board.entries):
        analysis = analyse(edits.with_entry(replace(project, board=board), entry))
        assert analysis.model.cv_mse == pytest.approx(entry.cv_mse, rel=1e-9) and analysis.entry == at


@pytest.mark.parametrize("project", [bent(), edits.with_validation(curve(30), folds=3)], ids=["additive", "rivals"])
def test_the_nested_error_is_that_of_the_plain_loop_over_the_search(project):
    study, board = analyse(project).study, board_of(project)
    whole_search = Recipe(Search(project.recipe.fill_gaps, project.validation.seed))
    plain = evaluate(whole_search, study.sample, study.split.folds).sweep
    assert (board.nested_mse, board.nested_se) == pytest.approx((plain.cv_mse[0], plain.cv_se[0]), rel=1e-9)


def test_weights_decide_the_fits_the_errors_and_the_choice():
    # The rows that count lie on a line. Those that hardly count are many, and follow a wave.
    random = np.random.default_rng(0)
    x, counts = random.uniform(-2, 2, 120), np.arange(120) % 4 == 0
    y = np.where(counts, x, 6 * np.sin(3 * x)) + random.normal(0, 0.1, 120)
    project = edits.with_validation(project_of(("x",), x=x, w=np.where(counts, 1, 1e-6), y=y), folds=3)
    plain, weighted = board_of(project), board_of(replace(project, weights="w"))
    assert weighted.entries[weighted.simplest].name == "Straight line" != plain.entries[plain.simplest].name
    assert weighted.winner.cv_mse < 0.02 and weighted.nested_mse < 0.03 and plain.nested_mse > 1


@pytest.mark.parametrize(("back", "scale"), [(np.exp, "log"), (np.square, "sqrt"), (np.positive, None)])
def test_a_large_table_finds_the_scale_on_which_its_inputs_add_up(back, scale, monkeypatch):
    monkeypatch.setattr(contest, "_LARGE_WORK", 0)
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, (12, 600))
    y = back(x.sum(axis=0) - 2.5 + random.normal(0, 0.02, 600))
    project = edits.with_validation(project_of(y=y, **{f"c{at}": each for at, each in enumerate(x)}), folds=3)
    board = next(board for board in search(project) if board.complete)
    assert [entry.recipe.scale for entry in board.entries if entry.name.startswith("Additive")] == [scale]


def test_the_simplest_good_entry_is_marked():
    x = np.linspace(-1, 1, 200)
    project = project_of(x=x, y=3 * x - 1 + np.random.default_rng(0).normal(0, 0.1, 200))
    board = next(board for board in search(project) if board.complete)
    assert board.entries[board.simplest].name == "Straight line"


@pytest.mark.parametrize("seed", range(4))
def test_on_noise_it_says_that_nothing_predicts_y(seed):
    columns = dict(zip("abcdefy", np.random.default_rng(seed).normal(size=(7, 60)), strict=True))
    project = edits.with_validation(project_of(**columns), folds=5)
    analysis = analyse(edits.with_board(project, board_of(project)))
    assert verdict_of(analysis).headline.startswith("Nothing here predicts")
    assert "no-better-than-mean" in [notice.code for notice in analysis.notices]


def test_the_same_seed_gives_the_same_board_whatever_the_test_rows_hold():
    project = bent(80, test_fraction=0.2)
    changed = project
    for name in ("a", "y"):
        changed = with_values(changed, name, sealed_rows_of(project), 1e6)
    assert board_of(changed) == board_of(project) != board_of(edits.reshuffled(project))


@pytest.mark.parametrize(
    "split", [{"method": "time", "time_column": "day"}, {"method": "group", "group_column": "site"}]
)
def test_time_order_and_groups_hold_in_its_own_folds(split):
    sample = analyse(edits.with_validation(mixed(), folds=3, **split)).study.sample
    folds = Search()._inner_folds(sample)
    for fold in range(folds.count):
        fitting, held = folds.fitting(fold), folds.held_out(fold)
        if split["method"] == "time":
            assert sample.times[fitting].max() < sample.times[held].min()
        else:
            assert not set(sample.groups[fitting]) & set(sample.groups[held])


def test_it_copes_with_fifteen_rows():
    board = board_of(edits.with_validation(curve(15), folds=5))
    assert board.winner.cv_mse < board.mean_mse and np.isfinite(board.nested_mse)


def test_it_copes_with_more_columns_than_rows():
    x = np.random.default_rng(0).normal(size=(60, 40))
    project = project_of(y=5 * x[7] + 0.1 * x[8], **{f"c{at}": each for at, each in enumerate(x)})
    board = board_of(edits.with_validation(project, folds=3))
    assert board.nested_mse < board.mean_mse / 4


def test_it_copes_with_a_thousand_levels():
    random = np.random.default_rng(0)
    level, x = random.integers(0, 1000, 2500), random.normal(size=2500)
    y = x + random.normal(size=1000)[level] + random.normal(0, 0.1, 2500)
    project = edits.with_validation(project_of(level=level.astype(str), x=x, y=y), folds=3)
    board = next(board for board in search(project) if len(board.entries) > 1)
    assert board.winner.cv_mse < 0.6  # without the levels it could not be under 1


def test_it_says_when_it_used_only_some_rows(monkeypatch):
    monkeypatch.setattr(searching, "_FEWEST_ROWS", 10)
    monkeypatch.setattr(searching, "_MOST_ROWS", 50)
    assert "The search used 50 random rows of the 150" in next(search(bent())).left_out[0]


def test_a_board_survives_a_file_and_lapses_with_its_rows():
    project = bent(60)
    project = edits.with_board(project, board_of(project))
    reopened, _ = project_from_bytes(project_bytes(project, Looks()))
    assert analyse(reopened).board == project.board and analyse(reopened).is_search_winner
    assert analyse(with_values(project, "y", 0, values(project, "y")[0] + 1)).board is None
    assert search_key(project) == search_key(edits.with_family(project, "ridge"))


def test_the_winners_script_reproduces_it(tmp_path):
    project = bent(80, test_fraction=0.1)
    check(edits.with_board(project, board_of(project)), tmp_path)


def test_it_takes_every_honest_column_unless_an_input_was_chosen():
    random = np.random.default_rng(0)
    a, b, y = random.normal(size=(3, 40))
    opened = edits.opened_table(project_of(id=np.arange(40), a=a, b=b, copy=2 * y, y=y).table, "table")
    assert edits.for_search(opened).inputs == ("a", "b")
    assert edits.for_search(edits.with_inputs(opened, ["b"])).inputs == ("b",)


def test_with_one_input_it_ranks_the_shapes():
    x = np.repeat([0, 0.1, 0.3, 1, 3, 10, 30, 100], 4)
    y = 10 + 90 / (1 + (x / 2.5) ** 1.4) + np.random.default_rng(0).normal(0, 2, len(x))
    board = board_of(edits.with_validation(project_of(x=x, y=y), folds=4))
    names = [entry.name for entry in board.entries]
    assert "Dose-response" in names[:2] and "Logarithmic" not in names and "Straight line" in names
