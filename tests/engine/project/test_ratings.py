"""A rating as y."""

import numpy as np
import pandas as pd
import pytest

from engine.analysis.analyst import analyse
from engine.analysis.seal.looks import Looks
from engine.data.level_order import rating_scores
from engine.io.read.frames import table_of_frame
from engine.io.save.project_file import project_bytes, project_from_bytes
from engine.project.edits import with_chosen_y
from engine.project.goals import with_question
from engine.project.outcome_choices import choices_for, with_reading
from engine.project.project import new_project
from engine.sections.notes.suggestions import suggestions_for

ANSWERS = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree", "Don't know"])
RANDOM = np.random.default_rng(0)
AGE = RANDOM.uniform(20, 70, 200)
CODES = np.where(np.arange(200) < 5, 5, np.clip(np.rint(AGE / 20 + RANDOM.normal(size=200)), 0, 4)).astype(int)
SURVEY = new_project(
    table_of_frame(pd.DataFrame({"age": AGE, "Fair? [pay]": ANSWERS[CODES], "id": AGE})), "t", "id", ("age",)
)


@pytest.mark.parametrize(
    ("levels", "scores"),
    [
        (["agree", "Strongly agree", "Neutral", "Strongly disagree"], [4, 5, 3, 1]),
        (["Disagree", "Agree", "agree", "Strongly agree", "Not sure"], [2, 3, 3, 4, None]),
        (["Often", "Never", "Sometimes"], [3, 1, 2]),
        (["Jan", "Feb", "Mar"], [None] * 3),
        (["low", "high"], [None] * 2),
        (["Agree", "Neutral", "Disagree", "Purple"], [None] * 4),
    ],
)
def test_only_a_known_scale_is_scored(levels, scores):
    assert list(map(rating_scores(levels).get, levels)) == scores


def test_a_rating_is_predicted_by_its_scores():
    project = project_from_bytes(project_bytes(with_chosen_y(SURVEY, "Fair? [pay]"), Looks()))[0]
    assert (project.target, project.inputs) == ("Fair? [pay] score", ("age",))
    assert "1 for “Strongly disagree”" in project.changes.records[-1]
    (slope,) = analyse(with_question(project, "effect")).effects
    assert slope.value == pytest.approx(np.polyfit(AGE[5:], CODES[5:], 1)[0])
    assert "count-offer" not in [note.kind for note in suggestions_for(analyse(project))]


def test_its_kind_goes_to_yes_or_no_and_back_with_one_column_of_scores():
    scored = with_chosen_y(SURVEY, "Fair? [pay]")
    assert choices_for(scored).readings == ["number", "yes-no"]
    split = with_reading(scored, "yes-no")
    assert (split.target, split.yes, split.inputs) == ("Fair? [pay]", "Strongly agree", ("age",))
    again = with_reading(split, "number")
    assert (again.target, again.inputs, len(again.table.computed)) == (scored.target, ("age",), 1)
