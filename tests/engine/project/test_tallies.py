import numpy as np
import pandas as pd
import pytest

from engine.analysis.analyst import analyse
from engine.analysis.seal.looks import Looks
from engine.cli.library import analyze
from engine.io.read.later_files import arrival_of
from engine.io.read.reading import read_text
from engine.io.save.project_file import load_project, save_project
from engine.project.edits import opened_table
from engine.project.tallies import tally_of
from engine.sections.notes.tally_offer import tally_offer

CELLS = pd.DataFrame(
    {
        "ward": list("aaaabbbbcccc"),
        "drug": ["old", "old", "new", "new"] * 3,
        "cured": ["no", "yes"] * 6,
        "Freq": [60, 20, 30, 25, 15, 70, 0, 40, 35, 30, 20, 45],
    }
)


def opened(frame):
    return opened_table(read_text(frame.to_csv(index=False)).table, "cells")


def test_frequencies_as_weights_give_what_the_cases_give_and_may_be_zero():
    cases = CELLS.loc[CELLS.index.repeat(CELLS.Freq)].drop(columns="Freq")
    short = analyze(CELLS, "cured", ["drug", "ward"], effect="drug", weights="Freq")
    assert short.verdict == analyze(cases, "cured", ["drug", "ward"], effect="drug").verdict
    assert "From all 390 rows" in short.verdict


def test_a_table_of_frequencies_is_offered_as_cases_and_stays_so(tmp_path):
    (note,) = tally_offer(analyse(opened(CELLS)))
    assert (note.remedy.target, note.remedy.inputs, note.remedy.table.row_count) == ("cured", ("ward", "drug"), 390)
    save_project(tmp_path / "p.foldlab", note.remedy, Looks())
    saved = load_project(tmp_path / "p.foldlab")[0]
    later = arrival_of(saved, read_text(CELLS.assign(Freq=2).to_csv(index=False)), "later")
    assert len(later.matched[0].values) == 24


@pytest.mark.parametrize(
    "frame", [pd.concat([CELLS, CELLS]), CELLS.assign(Freq=CELLS.Freq + 0.5), CELLS.assign(age=np.arange(12) ** 2)]
)
def test_other_tables_are_not_taken_for_frequencies(frame):
    assert tally_of(opened(frame)) is None


def test_the_name_of_the_weights_says_whether_they_count_cases():
    ages = CELLS.assign(age=np.arange(12) ** 2 + 0.5)
    assert analyze(ages, "cured", "age", effect="age", weights="Freq").rows.used == 390
    surveyed = CELLS.assign(Freq=CELLS.Freq + 1).rename(columns={"Freq": "survey_weight"})
    assert analyze(surveyed, "cured", "drug", effect="drug", weights="survey_weight").rows.used == 12
