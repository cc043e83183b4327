from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis import search as searching
from engine.analysis.analyst import analyse
from engine.analysis.inference.prediction import predict
from engine.analysis.seal.looks import Looks
from engine.analysis.search import has_lapsed, search, search_key
from engine.io.save.project_file import project_bytes, project_from_bytes
from engine.models.recipe import Recipe
from engine.project import edits
from engine.project.sealed import sealed_rows_of
from engine.sections.answer import verdict_of
from engine.sections.interval_words import interval_basis
from engine.sections.notes.input_offers import unsearched_offer
from engine.sections.search_words import board_sentences, closeness_sentence
from engine.validation.evaluate import evaluate
from engine.validation.search import contest
from engine.validation.search.family import Search
from engine.validation.search.stacking import shares_for
from tests.engine.io.export.test_script import check
from tests.engine.projects import curve, mixed, project_of, untouched, values, with_values


def board_of(project):
    *_, board = search(project)
    return board


def bent(rows=60, test_fraction=0):
    random = np.random.default_rng(1)
    a, b, idle = random.uniform(-2, 2, (3, rows))
    y = np.sin(2 * a) + a * b + random.normal(0, 0.1, rows)
    return edits.with_validation(project_of(a=a, b=b, idle=idle, y=y, test_fraction=test_fraction), folds=3)


def test_it_fills_in_and_finds_what_a_line_misses():
    boards = list(search(bent(150)))
    board = boards[-1]
    assert [len(each.entries) for each in boards[:3]] == [1, 2, 3] and not boards[2].complete
    errors = {entry.name: entry.cv_mse for entry in board.entries}
    assert list(errors.values()) == sorted(errors.values())
    assert board.readable_winner.name == "Additive model" and board.nested_mse < errors["Straight line"] / 10


def test_every_entry_opens_with_the_error_that_was_listed():
    project = edits.with_validation(mixed(), folds=3)
    board = board_of(project)
    for at, entry in enumerate(board.entries):
        analysis = analyse(edits.with_entry(replace(project, board=board), entry))
        assert analysis.model.cv_mse == pytest.approx(entry.cv_mse, rel=1e-9) and analysis.entry == at


@pytest.mark.parametrize("project", [bent(), edits.with_validation(curve(30), folds=3)], ids=["additive", "rivals"])
def test_the_nested_error_is_that_of_the_plain_loop_over_the_search(project):
    study, board = analyse(project).study, board_of(project)
    whole_search = Recipe(Search(Recipe(fill_gaps=project.fills_gaps), project.validation.seed))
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
    assert "The search used 50 random rows of the 60" in next(search(bent())).left_out[0]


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


def tangled(rows=200):
    """Three inputs act together, which no sum of curves and pairs can follow."""
    random = np.random.default_rng(2)
    a, b, c = random.uniform(-1, 1, (3, rows))
    y = 3 * a * b * c + a + random.normal(0, 0.1, rows)
    return edits.with_validation(project_of(a=a, b=b, c=c, y=y, test_fraction=0.1), folds=3)


@cache
def searched_tangle():
    return edits.with_board(tangled(), board_of(tangled()))


def test_the_answer_names_both_winners_and_what_readability_costs():
    project = searched_tangle()
    board = project.board
    assert board.winner.recipe.family.is_slow and not board.readable_winner.recipe.family.is_slow
    assert board.cost_of_readability > 1
    for entry in (board.winner, board.readable_winner):
        analysis = analyse(edits.with_entry(project, entry))
        verdict = verdict_of(analysis)
        assert analysis.model.cv_mse == pytest.approx(entry.cv_mse, rel=1e-9)
        assert f"off by {board.nested_mse_of(entry) ** 0.5:.2g}" in verdict.headline
        assert f"“{board.winner.name}”" in verdict.text and f"“{board.readable_winner.name}”" in verdict.text
        assert f"readability costs {board.cost_of_readability:.0%} more error" in verdict.text


def test_a_search_stopped_before_the_blend_does_not_call_the_kernels_lead_luck():
    board = next(board for board in search(tangled()) if board.entries[0].name.startswith("Kernel"))
    project = edits.with_board(tangled(), board)
    said = " ".join(board_sentences(project, board))
    assert board.chosen and "had not yet been weighed" in said and "safer choice" not in said
    assert "tried so far" in verdict_of(analyse(project)).text


def test_a_readable_model_listed_above_the_best_readable_one_is_accounted_for():
    project, said = searched_tangle(), "above the best readable one"
    board = project.board
    first = next(at for at, entry in enumerate(board.entries) if not entry.recipe.family.is_slow)
    assert said not in " ".join(board_sentences(project, replace(board, readable=first)))
    assert said in " ".join(board_sentences(project, replace(board, readable=first + 1)))


def test_trees_for_a_chance_promise_no_interval_and_no_gain_where_they_lose():
    x, luck = np.random.default_rng(3).uniform(size=(2, 150))
    project = edits.with_validation(untouched(x=x, y=(luck < x).astype(float)), folds=3)
    board = next(board for board in search(project) if board.complete)
    trees = analyse(edits.with_entry(project, next(each for each in board.entries if each.name == "Boosted trees")))
    assert np.isnan(predict(trees.model, x[:1, None]).low[0]) and "95%" not in interval_basis(trees.model)
    assert "gains nothing" in verdict_of(trees).text


def test_only_a_model_that_hugs_its_rows_is_said_to():
    project = searched_tangle()
    trees = next(entry for entry in project.board.entries if entry.name == "Boosted trees")
    assert "scatter far more" in closeness_sentence(analyse(edits.with_entry(project, trees)))
    assert not closeness_sentence(analyse(edits.with_entry(project, project.board.readable_winner)))


def test_the_most_accurate_model_is_saved_and_exported(tmp_path):
    reopened, _ = project_from_bytes(project_bytes(searched_tangle(), Looks()))
    assert analyse(reopened).board == searched_tangle().board and analyse(reopened).is_search_winner
    check(reopened, tmp_path)


@pytest.mark.parametrize("seed", range(2))
def test_no_blend_enters_where_a_line_is_the_truth(seed):
    a, b, noise = np.random.default_rng(seed).normal(size=(3, 150))
    project = edits.with_validation(project_of(a=a, b=b, y=a - 2 * b + noise), folds=3)
    board = next(board for board in search(project) if board.complete)
    names = [entry.name for entry in board.entries]
    assert board.chosen == board.readable and "Kernel model" in names and "Blend" not in names


def test_shares_follow_the_evidence_only_as_far_as_the_rows_allow():
    residuals = np.random.default_rng(0).normal(size=(3, 20_000)) * [[1], [2], [2]]
    assert shares_for(residuals, np.ones(20_000))[0] in (65, 70)  # in proportion to 1 / variance
    assert 35 < shares_for(residuals[:, :6], np.ones(6))[0] < 60
    assert shares_for(residuals * [[1], [1e4], [1e4]], np.ones(20_000)) == [100, 0, 0]


@pytest.mark.parametrize("seed", range(6))
def test_on_few_rows_the_simple_model_wins(seed):
    a, b, c, noise = np.random.default_rng(seed).normal(size=(4, 27))
    project = project_of(a=a, b=b, c=c, y=np.exp(0.5 * a + 0.3 * b + 0.1 * noise))
    board = next(board for board in search(project) if board.complete)
    assert "straight line" in board.winner.name.lower()
    assert board.chosen == 0 or not board.entries[0].name.startswith("Straight line")


def test_the_winners_intervals_allow_for_its_having_been_chosen():
    project = edits.with_validation(replace(mixed(18, seed=1), intervals="auto"), folds=6)
    board = board_of(project)
    chosen = analyse(edits.with_board(project, board)).model
    by_hand = analyse(edits.with_entry(project, board.winner)).model
    assert board.winner.optimism == pytest.approx((board.nested_mse / board.winner.cv_mse) ** 0.5)
    widths = [predict(model, model.sample.x).margin for model in (chosen, by_hand)]
    assert board.winner.optimism > 1.01
    np.testing.assert_allclose(widths[0] / widths[1], min(board.winner.optimism, 1.5))


@pytest.mark.parametrize("large_work", [contest._LARGE_WORK, 0])
def test_ridge_and_the_lasso_get_the_scale_that_suits_them(large_work, monkeypatch):
    monkeypatch.setattr(contest, "_LARGE_WORK", large_work)
    x = np.random.default_rng(0).normal(size=(13, 60))
    y = np.exp(0.25 * x[1:].sum(axis=0) + 0.02 * x[0])
    project = edits.with_validation(project_of(y=y, **{f"c{at}": each for at, each in enumerate(x[1:])}), folds=3)
    names = [entry.name for entry in next(board for board in search(project) if board.complete).entries]
    for kind in ("Ridge", "Lasso"):
        assert next(name for name in names if name.split(",")[0] == kind) == f"{kind}, log y"


def test_adding_2000_to_an_input_changes_no_prediction():
    project = edits.with_validation(mixed(60), folds=3)
    found = []
    for own in (project, with_values(project, "a", slice(None), values(project, "a") + 2000)):
        model = analyse(edits.with_board(own, board_of(own))).model
        found.append(predict(model, model.sample.x))
    np.testing.assert_allclose([found[0].values, found[0].high], [found[1].values, found[1].high], atol=1e-6)


def test_a_robust_search_is_not_led_by_outliers():
    random = np.random.default_rng(0)
    a, b = random.uniform(-2, 2, (2, 50))
    y = a + b + random.normal(0, 0.1, 50) + 40 * (np.arange(50) % 10 == 0)
    project = edits.with_validation(edits.with_model(project_of(a=a, b=b, y=y), loss="huber"), folds=3)
    board = board_of(project)
    analysis = analyse(edits.with_board(project, board))
    assert {entry.recipe.loss for entry in board.entries} == {"huber"} and not board.finds_nothing
    assert analysis.model.fit.predict(np.array([[1.0, 1.0]])) == pytest.approx(2, abs=0.15)
    assert "off by 0." in verdict_of(analysis).headline
    assert has_lapsed(board, edits.with_model(analysis.project, loss="squared"))


def test_a_search_by_group_fits_each_group():
    random = np.random.default_rng(0)
    x, kind = random.uniform(-1, 1, 60), np.resize(["up", "down"], 60)
    project = project_of(x=x, kind=kind, y=np.where(kind == "up", 2, -2) * x + random.normal(0, 0.1, 60))
    project = edits.with_validation(edits.with_groups(project, "kind"), folds=3)
    board = next(board for board in search(project) if board.complete)
    analysis = analyse(edits.with_board(project, board))
    assert analysis.is_search_winner and analysis.project.group == "kind" and board.winner.cv_mse < 0.02
    assert len(analysis.model.levels) == 2


def test_a_scale_that_the_user_fixed_is_kept_and_one_that_the_search_chose_is_not():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 30))
    project = edits.with_validation(project_of(a=a, b=b, y=np.exp(a + b + 0.1 * noise)), folds=3)
    fixed = board_of(edits.with_model(project, scale="sqrt"))
    assert {entry.recipe.scale for entry in fixed.entries} == {"sqrt"}
    free = edits.with_board(project, board_of(project))
    assert free.recipe.scale == "log" and board_of(free) == free.board and not has_lapsed(free.board, free)


def test_weights_that_follow_y_keep_the_board():
    a, b, noise = np.random.default_rng(0).uniform(1, 3, (3, 30))
    project = edits.with_validation(replace(project_of(a=a, b=b, y=a * b * noise**0.2), weights="1/y^2"), folds=3)
    analysis = analyse(edits.with_board(project, board_of(project)))
    assert analysis.is_search_winner and "nested relative" in verdict_of(analysis).term


def test_a_first_input_named_x_is_no_choice_either_and_one_left_out_is_offered():
    x, z, noise = np.random.default_rng(0).normal(size=(3, 40))
    opened = edits.opened_table(project_of(y=x + z + noise, x=x, z=z, fold=np.arange(40) % 5).table, "table")
    assert edits.for_search(opened).inputs == ("x", "z")
    chosen = edits.with_inputs(opened, ["z"])
    (note,) = unsearched_offer(analyse(edits.with_board(chosen, board_of(chosen))))
    assert note.sentence == "The search was not given “x”." and note.remedy.inputs == ("z", "x")
