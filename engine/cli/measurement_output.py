"""Groups, unusual rows, replicates and x from y, as `foldlab analyze` prints them."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import asdict

from ..analysis.checks.influence import most_influential
from ..analysis.checks.replicates import replicates_of
from ..analysis.inference.model import FittedModel
from ..analysis.measure.inverse import solution_rows
from .outcome import Outcome

Rows = list[list[str]]


def measurement_keys(outcome: Outcome, model_json: Callable[[FittedModel], dict[str, Any]]) -> dict[str, Any]:
    groups, replicates = outcome.groups, replicates_of(outcome.analysis)
    return {
        "influence": [asdict(each) for each in most_influential(outcome.analysis)],
        "by": groups
        and {
            "forms": {name: asdict(form) for name, form in groups.forms.items()},
            "levels": {level: model_json(model) for level, model in groups.levels.items()},
            "verdict": " ".join(groups.sentences),
        },
        "lack_of_fit": replicates and {"values": len(replicates.counts), "p_value": replicates.lack_of_fit},
        "solutions": [asdict(each) for each in outcome.solutions],
    }


def measurement_sections(outcome: Outcome, aligned: Callable[[Rows], str]) -> list[str]:
    sections = []
    if groups := outcome.groups:
        sections += [aligned([[*row, ""] for row in rows]) for rows in (groups.form_rows, groups.level_rows)]
        sections.append(" ".join(groups.sentences))
    if (replicates := replicates_of(outcome.analysis)) and replicates.lack_of_fit >= 0:
        sections.append(replicates.sentence)
    return sections + [aligned(solution_rows(outcome.analysis, outcome.solutions))] * bool(outcome.solutions)
