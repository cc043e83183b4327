"""Warnings as a few short notes. Like ones merge, each keeps its full text, and some carry their remedy."""

from collections.abc import Iterable, Mapping

import numpy as np
from msgspec.structs import replace

from ...analysis.analysis import Analysis
from ...base.problems import Notice
from ...base.wording import capitalised, counted, listed, opening_sentence, quoted
from ...project.edits import with_excluded, with_inputs, with_model
from ...project.misleading import Flag
from ...project.project import Project
from .decisions import decisions_on
from .note import Note

# What was tidied so that the model could be fitted. These ask nothing of the user, so they share one note.
_TIDIED = {
    "unseen-category": "categories too rare to validate count as average",
    "collinear-columns": "terms that add nothing are left out",
    "constant-column": "terms that add nothing are left out",
}
# For kinds whose own first sentence is long, or does not say what is at stake.
_SHORT = {
    "shuffled-dates": "Shuffled dates flatter a forecast. Time order gives its honest error.",
    "duplicate-rows": "Duplicate rows flatter complex models. Kept together, they cannot.",
}


def notes_on(analysis: Analysis, flags: Mapping[str, Flag], others: Iterable[Notice] = ()) -> list[Note]:
    """`flags` are the columns that would mislead, and `others` are warnings from outside the analysis."""
    project, kinds = analysis.asked, dict[str, list[str]]()
    notices = dict.fromkeys([*others, *analysis.notices])
    for notice in notices:
        kinds.setdefault("tidied" if notice.code in _TIDIED else notice.code, []).append(notice.message)
    tidied = dict.fromkeys(_TIDIED[notice.code] for notice in notices if notice.code in _TIDIED)
    short = _SHORT | {"tidied": capitalised(", and ".join(tidied) + ".")}
    notes = {kind: Note(kind, short.get(kind) or _opening(said), tuple(said)) for kind, said in kinds.items()}
    for advice in analysis.study.advice:
        remedy = replace(project, validation=advice.validation)
        notes[advice.notice.code] = replace(notes[advice.notice.code], action=advice.action, remedy=remedy)
    if "filled-gaps" in notes:
        notes["filled-gaps"] = replace(
            notes["filled-gaps"], action="Drop those rows", remedy=with_model(project, fill_gaps=False)
        )
    if "closing-zeros" in notes:
        notes["closing-zeros"] = replace(
            notes["closing-zeros"], action="Leave them out", remedy=_without_closing_zeros(project)
        )
    warnings = sorted(notes.values(), key=lambda note: note.remedy is None)
    return [*_misleading(project, flags), *decisions_on(analysis), *warnings]


def _without_closing_zeros(project: Project) -> Project:
    times, y = (project.table.column(name).values for name in (project.inputs[0], project.target))
    rows = np.flatnonzero((y == 0) & (times > np.nanmax(times[y > 0])))
    return with_excluded(project, rows.tolist(), reason="not yet known")


def _opening(messages: list[str]) -> str:
    more = f" ({counted(len(messages) - 1, 'more note')} like this.)" * (len(messages) > 1)
    return opening_sentence(messages[0]) + more


def _misleading(project: Project, flags: Mapping[str, Flag]) -> list[Note]:
    flagged = [name for name in project.inputs if name in flags]
    if not flagged:
        return []
    named = listed([f"{quoted(name)} ({flags[name].label})" for name in flagged], 2)
    note = Note("misleading-inputs", f"{named} may flatter the fit.", tuple(flags[name].message for name in flagged))
    if kept := [name for name in project.inputs if name not in flags]:
        action = "Leave it out" if len(flagged) == 1 else "Leave them out"
        note = replace(note, action=action, remedy=with_inputs(project, kept))
    return [note]
