"""Find the formula for a project: the search of its training rows, and then the same search without each fold's."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Bools
from ..base.problems import InputError
from ..base.progress import Progress, portion, pulsing
from ..base.settings import changed, values_of
from ..base.wording import quoted
from ..data.sample import Sample, check_sample
from ..models.additive.family import Additive
from ..models.discover.family import Discover, numbers_of, record_of
from ..models.discover.record import Formula, Outcome, Record, Repeat, digest_of
from ..models.discover.rivals import Parting
from ..validation.evaluate import evaluate
from ..validation.folds import Folds, Split
from .project import Project
from .split import sample_of

__all__ = ["Formula", "Parting", "Record", "discoveries", "discovery_of", "seeks_a_formula", "with_discovery"]

_MOST_REPEATS, _MOST_FOLDS = 5, 300
_SEARCHING = 0.3  # the first search's share of the progress
_MOST_COMPARED_ROWS = 5_000
_FEWEST_TWO_VALUED = 6  # with fewer rows, two values are chance


def discovery_of(project: Project) -> Record | None:
    """What its search has found, if it is one for a formula."""
    return family.record if isinstance(family := project.recipe.family, Discover) else None


def seeks_a_formula(project: Project) -> bool:
    return isinstance(project.recipe.family, Discover)


def with_discovery(project: Project, record: Record | None) -> Project:
    return replace(project, recipe=changed(project.recipe, family=changed(project.recipe.family, record=record)))


def discoveries(project: Project, split: Split, progress: Progress, is_watched: bool = False) -> Iterator[Record]:
    """Ever more complete records, of a project whose rows are settled. None if the one that it holds is finished.

    Over five folds are merged into five blocks, and the folds of a block share one search that saw none of them.
    """
    family, recipe, folds, seed = project.recipe.family, project.recipe, split.folds, project.validation.seed
    assert isinstance(family, Discover)
    sample = sample_of(project, split.training_rows)
    check_sample(sample, project.target)
    _check_measured(project, sample)
    recipe.axis(sample.variables)
    if folds.count > _MOST_FOLDS:
        cause = f"There are {folds.count:,} folds, and a search for a formula is checked on {_MOST_FOLDS} at most."
        raise InputError(f"{cause} Use k-fold.", "validation")
    subject = _subject(family, sample, folds, seed)
    if family.record and family.record.subject == subject and not family.record.is_running:
        return

    def prepared(rows: Bools | None = None) -> Sample:
        return recipe.prepare(sample if rows is None else sample.take(rows))[1]

    numbers = numbers_of(prepared())
    discovery, next_look = family.discovery(numbers, seed), 1 if is_watched else 0
    for step, share in enumerate(discovery.steps(), 1):
        progress(_SEARCHING * share)
        if step == next_look:
            yield record_of(discovery.findings(), numbers, subject, "searching")
            next_look = min(2 * step + 40, step + 300)
    yield (record := record_of(discovery.findings(), numbers, subject, "checking"))
    repeats, blocks = [], np.array_split(np.arange(folds.count), min(folds.count, _MOST_REPEATS))
    for done, block in enumerate(blocks):
        fitting = [_fitting(folds, fold) for fold in block.tolist()]
        rows = numbers_of(prepared(np.logical_and.reduce(fitting)))
        report = portion(portion(progress, _SEARCHING, 1), done / len(blocks), (done + 1) / len(blocks))
        discovery = family.discovery(rows, seed, numbers.x)
        for share in discovery.steps():
            report(share)
        digests = tuple(digest_of(prepared(each)) for each in fitting)
        repeats.append(Repeat(digests, Outcome.of(discovery.findings(), rows)))
    additive_mse = _additive_mse(project, sample, folds, portion(progress, 1, 1))
    yield replace(record, stage="done", repeats=tuple(repeats), additive_mse=additive_mse)


def _check_measured(project: Project, sample: Sample) -> None:
    """Least squares would not keep a chance or a rate in its range."""
    is_two_valued = len(sample) >= _FEWEST_TWO_VALUED and len(np.unique(sample.y)) == 2
    if project.outcome != "number" or is_two_valued:
        kind = "a count" if project.outcome == "count" else "a yes or no"
        cause = f"{quoted(project.target)} is {kind}, and a formula is sought only for a measured number."
        remedy = "Set y to be a number" if project.outcome == "count" else "Choose another y"
        raise InputError(f"{cause} {remedy}, or use Find the best model.", "model")


def _subject(family: Discover, sample: Sample, folds: Folds, seed: int) -> str:
    names = [variable.name for variable in sample.variables]
    digest = hashlib.sha256(repr((values_of(family), names, folds.forward, seed, digest_of(sample))).encode())
    digest.update(folds.labels.astype(np.int64).tobytes() + sample.row_weights.tobytes())
    return digest.hexdigest()[:24]


def _fitting(folds: Folds, fold: int) -> Bools:
    rows = np.zeros(len(folds.labels), bool)
    rows[folds.fitting(fold)] = True
    return rows


def _additive_mse(project: Project, sample: Sample, folds: Folds, progress: Progress) -> float | None:
    """What a flexible model with no formula can do. Many rows are thinned, which can only make it look worse."""
    some = np.arange(0, len(sample), len(sample) // _MOST_COMPARED_ROWS + 1)
    if len(np.unique(labels := folds.labels[some])) < len(np.unique(folds.labels)):
        some, labels = np.arange(len(sample)), folds.labels
    recipe = changed(project.recipe, family=Additive())
    with suppress(InputError), pulsing(progress) as report:
        sweep = evaluate(recipe, sample.take(some), Folds(labels, folds.count, folds.forward), report).sweep
        return float(sweep.cv_mse[sweep.best])
    return None
