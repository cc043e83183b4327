"""A new sheet whose first column holds words."""

import numpy as np

from engine.io.typed_cells import with_typed
from engine.project.sheet import typed_project


def typed(headings, words):
    """Cell by cell, as at the keyboard."""
    project = typed_project()
    for column, heading in enumerate(headings):
        project = with_typed(project, np.arange(0), column, [[heading]])
    for row, word in enumerate(words):
        for column, text in enumerate([word, f"{row + 1}", f"{row**2}"]):
            project = with_typed(project, np.arange(row, project.table.row_count), column, [[text]])
    return project


def test_a_word_under_a_typed_heading_is_a_value():
    column = typed(["planet", "distance", "year"], ["Mercury", "Venus"]).table.columns[0]
    assert (column.name, column.levels) == ("planet", ("Mercury", "Venus"))


def test_words_that_name_each_row_are_not_x():
    project = typed(["planet", "distance", "year"], "abcdefg")
    assert (project.inputs, project.target) == (("distance",), "year")


def test_groups_stay_as_x():
    project = typed(["feed", "weight", "age"], "abcdabcd")
    assert (project.inputs, project.target) == (("feed",), "weight")
