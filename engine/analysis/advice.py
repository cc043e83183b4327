"""Signs that the chosen split would flatter the model, or that a setting does not do what it seems to."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from ..base.problems import Notice
from ..base.progress import pulse
from ..base.settings import changed
from ..base.wording import counted, listed
from ..data.sample import Sample
from ..models.recipe import Recipe
from ..project.duplicates import duplicate_count
from ..project.project import Project
from ..project.split import share_for_testing
from ..project.usable import UsableRows
from ..validation.folds import Folds, Split
from ..validation.settings import Validation


class Advice(Struct, frozen=True):
    notice: Notice
    action: str
    validation: Validation  # the settings that follow it


def split_advice(project: Project, split: Split) -> tuple[Advice, ...]:
    settings = project.validation
    advice = []
    dates = [name for name in project.inputs if project.table.column(name).kind == "date"]
    if dates and settings.method != "time" and project.goal == "predict":
        message = (
            f"“{dates[0]}” is a date. Shuffled folds let the model see rows from just before and after each one "
            "it predicts, which flatters it if you mean to predict the future."
        )
        remedy = changed(settings, method="time", time_column=dates[0])
        advice.append(Advice(Notice("shuffled-dates", message), "Split in time order", remedy))
    if settings.method in ("kfold", "loo", "holdout") and (copies := duplicate_count(project, split.training_rows)):
        message = (
            f"The table has {counted(copies, 'duplicate row')}. A held-out row whose twin was fitted is too easy "
            "to predict, which flatters complex models. Keep the copies together, or remove them."
        )
        remedy = changed(settings, method="duplicates", folds=None)
        advice.append(Advice(Notice("duplicate-rows", message), "Keep duplicates together", remedy))
    return tuple(advice)


def uneven_test_share(project: Project, usable: UsableRows, split: Split) -> list[Notice]:
    """Groups and equal times are sealed whole, so a few large ones can miss the share by far."""
    together = {
        "group": f"rows with the same “{project.validation.group_column}”",
        "time": "rows with the same time",
        "duplicates": "duplicate rows",
    }.get(project.validation.method)
    asked, sealed, total = share_for_testing(project, usable), len(split.test_rows), usable.used_count
    expected = asked * total
    if together is None or expected / 2 - 1 <= sealed <= min(1.5 * expected, expected + 0.15 * total) + 1:
        return []
    is_unasked = project.validation.test_fraction is None and project.decided and "folds" in project.decided.codes
    if is_unasked and sealed <= total / 3:  # the user chose neither the share nor the groups
        return []
    cause = f"The test set holds {sealed:,} of {counted(total, 'row')} ({sealed / total:.0%}), not {100 * asked:.3g}%"
    remedy = "Choose a column with more values, or another method."
    return [Notice("uneven-test-share", f"{cause}, because {together} stay together. {remedy}")]


def filled_gaps(recipe: Recipe, sample: Sample) -> list[Notice]:
    if not (recipe.fill_gaps and sample.gappy):
        return []
    rows = counted(int(np.isnan(sample.x[:, sample.gappy]).any(axis=1).sum()), "training row")
    named = listed([f"“{sample.variables[index].name}”" for index in sample.gappy], 3)
    how = "Each fold fills a number with its median and marks it as missing; a category gets a level for it."
    return [Notice("filled-gaps", f"Gaps in {named} are filled, which keeps {rows}. {how}")]


def unused_inputs(recipe: Recipe, sample: Sample) -> list[Notice]:
    unread = (recipe.by_group or recipe.family).unread(sample.variables)
    unused = [f"“{sample.variables[index].name}”" for index in unread]
    if not unused:
        return []
    them = "it" if len(unused) == 1 else "them"
    message = (
        f"No formula names {listed(unused)}, so the model ignores {them}. Add {them} to the formulas, or untick {them}."
    )
    return [Notice("unused-inputs", message)]


def unseen_levels(sample: Sample, folds: Folds) -> list[Notice]:
    unseen_by_input = {}
    for index in sample.categorical():
        pulse()
        variable, present = sample.variables[index], ~np.isnan(sample.x[:, index])
        first, last = np.full(len(variable.levels), folds.count), np.full(len(variable.levels), -1)
        codes, labels = sample.x[present, index].astype(int), folds.labels[present].astype(int)  # `at` needs one type
        np.minimum.at(first, codes, labels)
        np.maximum.at(last, codes, labels)
        unseen = (first >= 0) & (first < folds.count) & (folds.forward | (first == last))
        unseen_by_input[variable.name] = [variable.levels[code] for code in np.flatnonzero(unseen)]
    return unseen_notices(unseen_by_input)


def unseen_notices(levels_by_input: Mapping[str, list[str]], where: str = "") -> list[Notice]:
    """At most one, however many inputs have levels that were predicted without having been fitted."""
    found = {f"“{name}”": levels for name, levels in levels_by_input.items() if levels}
    if not found:
        return []
    if len(found) == 1:
        ((name, levels),) = found.items()
        which = f"whose {name} is {listed([f'“{level}”' for level in levels], joiner='or')}"
    else:
        which = f"with a rare level of {listed(list(found), 3, joiner='or')}"
    cause = f"{where or 'Rows'} {which} had to be predicted with no such row among those fitted."
    return [Notice("unseen-category", f"{cause} They are predicted as the average category.")]
