"""Every choice can be made before the first row is typed."""

from contextlib import suppress
from functools import partial

import pytest

from engine.analysis.analyst import analyse
from engine.base.problems import InputError
from engine.models.registry import families
from engine.project.classics import CLASSICS
from engine.project.edits import for_search, with_family
from engine.project.goals import QUESTIONS, with_question
from engine.project.project import blank_project
from engine.project.sheet import typed_project

EDITS = {
    "search": for_search,
    **{f"to {question}": partial(with_question, question=question) for question in QUESTIONS},
    **{name: partial(with_family, name=name) for name in families()},
    **{name: set_up for name, (_, set_up) in CLASSICS.items()},
}


@pytest.mark.parametrize("empty", [typed_project, blank_project])
@pytest.mark.parametrize("edit", EDITS)
def test_an_empty_table_is_refused_in_words(empty, edit):
    project = empty()
    with suppress(InputError):
        project = EDITS[edit](project)
    with pytest.raises(InputError):
        analyse(project)
