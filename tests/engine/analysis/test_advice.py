import numpy as np
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.seal.assessment import assessed
from engine.project import edits
from tests.engine.projects import curve, mixed, project_of, values, with_new_level


def codes(analysis):
    return [notice.code for notice in analysis.notices]


def test_ordinary_data_gets_no_advice():
    assert codes(analyse(mixed())) == []


def test_a_date_input_is_offered_a_split_in_time_order():
    project = mixed(inputs=("a", "day"))
    (advice,) = analyse(project).study.advice
    assert (advice.notice.code, advice.validation.method, advice.validation.column) == ("shuffled-dates", "time", "day")
    assert not analyse(replace(project, validation=advice.validation)).study.advice


def test_duplicates_are_found_past_a_row_counter_and_the_remedy_stops_their_flattery():
    x, y = (np.tile(values(curve(15), name), 4) for name in ("x", "y"))
    project = project_of(("x",), row=np.arange(60), x=x, y=y)
    flattered = analyse(project).study
    (advice,) = flattered.advice
    assert "45 duplicate rows" in advice.notice.message
    honest = analyse(replace(project, validation=advice.validation)).study
    assert not honest.advice
    assert honest.sweep.cv_mse[10] > 3 * flattered.sweep.cv_mse[10]


def test_rows_that_differ_in_another_column_are_not_duplicates():
    random = np.random.default_rng(0)
    x, y = random.integers(0, 4, (2, 60))
    assert codes(analyse(project_of(("x",), x=x, y=y, other=random.random(60)))) == []


def test_a_level_that_one_fold_holds_alone_is_named():
    (notice,) = analyse(with_new_level(mixed(), 0, "kind", "rare")).notices
    assert notice.code == "unseen-category"
    assert "“rare”" in notice.message


def test_a_level_among_the_test_rows_is_named_only_once_they_are_revealed():
    project = mixed(test_fraction=0.2)
    sealed = analyse(with_new_level(project, analyse(project).study.split.test_rows[0], "kind", "rare"))
    assert (codes(sealed), codes(assessed(sealed))) == ([], ["unseen-category"])


def test_a_test_share_far_from_the_one_asked_for_is_named():
    project = mixed(60, test_fraction=0.1, inputs=("a",))
    (notice,) = analyse(edits.with_validation(project, method="group", group_column="kind")).notices
    assert "20 of 60 rows (33%), not 10%, because rows with the same “kind”" in notice.message
    assert codes(analyse(edits.with_validation(project, method="group", group_column="b"))) == []


def test_inputs_that_no_formula_names_are_named():
    project = edits.with_model(mixed(), family="features", features="log(a)")
    (notice,) = analyse(project).notices
    assert notice.message.startswith("No formula names “b” and “c”, so")
    assert codes(analyse(edits.with_model(project, features="log(a), b*c"))) == []


def test_unseen_levels_do_not_read_as_a_list_with_their_column():
    project = with_new_level(with_new_level(mixed(), 0, "kind", "rare"), 1, "kind", "odd")
    assert analyse(project).notices[0].message.startswith("Rows whose “kind” is “rare” or “odd” had")
