"""Find the best model for a project. It reads the training rows only."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec.structs import replace

from ..base.problems import InputError
from ..base.progress import Progress, portion, pulsing, unreported
from ..base.seeds import Stream, generator
from ..base.settings import changed
from ..base.wording import capitalised
from ..data.sample import Sample, check_sample
from ..models.recipe import Recipe
from ..project.board import Board, Entry
from ..project.defaults.settling import settled
from ..project.outcomes import Response, response_of
from ..project.project import Project
from ..project.split import sample_of
from ..validation.folds import NEVER_HELD_OUT, Folds, Split
from ..validation.search.contest import Contest
from ..validation.search.judge import FEW_ROWS, Result, simplicity
from ..validation.search.lineup import ADDITIVE, MEAN, additive_work_a_row
from ..validation.search.nested import Nested, beats_the_mean, nested_blend, nested_readable
from ..validation.settings import DEFAULT_FOLDS
from ..validation.shuffled import shuffled_folds
from .inference.classification import showing_of
from .study import rows_digest, study_key

_MOST_FOLDS = 30
_FEWEST_ROWS, _MOST_ROWS, _MOST_WORK = 2_000, 20_000, 2.5e9
_MOST_ROWS_TO_BLEND = 100_000
_LISTING = 0.6  # the leaderboard's share of the progress; the rest is the nested validation's
_SCALE_WORDS = {None: "", "log": ", log y", "sqrt": ", root y"}


def search(project: Project, progress: Progress = unreported) -> Iterator[Board]:
    """The leaderboard after each entry, then once complete, then with the nested error."""
    # Weights that follow the fitted y must be the same for every entry, so they follow the additive model's.
    found = settled(replace(project, recipe=changed(_base(project), family=ADDITIVE.family)))
    base = changed(found.project.recipe, family=MEAN.family)
    project, split = found.project, found.split
    whole = sample_of(project, split.training_rows)
    check_sample(whole, project.target)
    base.check(whole, project.target, split.training_rows)
    sample, folds, cuts = _affordable(whole, split.folds, project.validation.seed)
    contest, reason = Contest(sample, folds, base), _why_not_flexible(project, split)
    listing = partial(_board, contest, rows_digest(project, whole, split), cuts + ([reason] if reason else []))
    steps = contest.run(with_flexible=not reason)
    while True:
        with pulsing(progress) as report:  # never across a yield, where the caller's own work would pulse it
            report(_LISTING * (1 - 0.9 ** (len(contest.results) + 4 * len(contest.members))))
            if next(steps, True):
                break
        yield listing() if contest.has_an_answer else replace(listing(), readable=None)
    board = replace(listing(), complete=True)
    yield board
    try:
        with pulsing(portion(progress, _LISTING, 1)) as report:
            readable = nested_readable(contest, project.validation.seed, report)
    except InputError:
        yield replace(board, left_out=(*board.left_out, "Some fold has too few rows to repeat the search in."))
    else:
        yield _validated(board, contest, readable, response_of(project))


def search_key(project: Project) -> Project:
    """Two projects with equal keys have the same search. The scale is not in it, since each entry brings its own."""
    recipe = changed(_base(project), scale=None, grouping=None).for_outcome("number")  # y settles any other loss
    return replace(study_key(project), recipe=recipe, remembered=(), pins=(), auto_family=False)


def has_lapsed(board: Board, project: Project) -> bool:
    """Whether the user has settled on another loss, groups or scale since it was made."""
    base, listed = (recipe.for_outcome("number") for recipe in (_base(project), board.winner.recipe))
    return (base.loss, base.by, base.scale) != (listed.loss, listed.by, board.fixed_scale)


def _base(project: Project) -> Recipe:
    """What the user has settled, and every entry keeps. A scale that came with a leaderboard's entry is not theirs."""
    recipe, board = project.recipe, project.board
    base = Recipe(
        MEAN.family, recipe.scale, project.fills_gaps, loss=recipe.loss, by=recipe.by, grouping=recipe.grouping
    )
    listed = [entry.recipe for entry in board.entries] if board else []
    if board and recipe.up_to(0) in [each.up_to(0) for each in listed]:
        return changed(base, scale=board.fixed_scale)
    return base


def _why_not_flexible(project: Project, split: Split) -> str:
    """Empty if the kernel, the trees and their blend are to be tried."""
    rows, folds, base = len(split.training_rows), split.folds, project.recipe
    if rows <= FEW_ROWS:
        cause = "so few rows cannot show that they are better"
    elif base.grouping or base.is_robust:
        cause = "a fit by group is meant to be read" if base.grouping else "they cannot be fitted robustly"
    elif project.decided and project.decided.fitted_y is not None:
        cause = "weights that follow y would have them fitted many times over"
    elif folds.count > _MOST_FOLDS:
        cause = f"fitting them to {folds.count:,} folds takes minutes. Use k-fold to include them"
    elif rows > _MOST_ROWS_TO_BLEND:
        cause = f"on over {_MOST_ROWS_TO_BLEND:,} rows they take minutes"
    else:
        return ""
    return f"The kernel and boosted trees were left out: {cause}."


def _affordable(sample: Sample, folds: Folds, seed: int) -> tuple[Sample, Folds, list[str]]:
    """Fewer rows or folds where all would take minutes. No fold is parted, so groups and time order still hold."""
    said, labels = [], folds.labels
    most = int(np.clip(_MOST_WORK / additive_work_a_row(sample), _FEWEST_ROWS, _MOST_ROWS))
    if folds.count > _MOST_FOLDS:
        said.append(f"The search merged the {folds.count:,} folds into {DEFAULT_FOLDS}.")
        merged = labels.astype(int) * DEFAULT_FOLDS // folds.count
        labels = shuffled_folds(len(sample), DEFAULT_FOLDS, seed).labels if folds.is_leave_one_out else merged
    if len(sample) > most:
        said.append(f"The search used {most:,} random rows of the {len(sample):,}. The model shown is fitted to all.")
        rows = np.sort(generator(seed, Stream.SEARCH).permutation(len(sample))[:most])
        sample, labels = sample.take(rows), labels[rows]
    if not said:
        return sample, folds, said
    held = np.unique(labels[labels > NEVER_HELD_OUT])
    labels = np.where(labels > NEVER_HELD_OUT, np.searchsorted(held, labels), NEVER_HELD_OUT)
    return sample, Folds(labels, len(held), folds.forward), said


def _board(contest: Contest, digest: str, cuts: list[str]) -> Board:
    rounding, readable = contest.judge.rounding, contest.readable
    ranked = sorted(contest.listed, key=lambda result: (max(result.mse, rounding), simplicity(result)))
    good = ranked[0].mse + np.nan_to_num(ranked[0].se) + rounding
    simplest = min((result for result in ranked if result.mse <= good), key=simplicity)
    return Board(
        digest,
        tuple(_entry(result, contest) for result in ranked),
        chosen=ranked.index(contest.blend or readable),
        simplest=ranked.index(simplest),
        mean_mse=contest.results[0].mse,
        left_out=tuple(dict.fromkeys([*cuts, *contest.left_out])),
        readable=ranked.index(readable),
        fixed_scale=contest.base.scale,
    )


def _entry(result: Result, contest: Contest) -> Entry:
    kind, recipe = result.kind, result.recipe
    name = kind.name + kind.detail.format(result.complexity)
    if kind is ADDITIVE and contest.judge.has_few_rows:
        name = capitalised(recipe.axis(contest.sample.variables).names[result.complexity].removeprefix("the "))
    if kind is MEAN and recipe.objective.link:
        name = "No inputs"
    if kind is not MEAN:
        name += _SCALE_WORDS[recipe.scale]
    mse = result.mse if result.mse > contest.judge.rounding else 0.0
    return Entry(
        name,
        recipe,
        result.complexity,
        mse,
        float(np.nan_to_num(result.se)),
        accuracy=contest.judge.accuracy(result.residuals),
    )


def _validated(board: Board, contest: Contest, readable: Nested, response: Response | None) -> Board:
    whole = nested_blend(contest, readable) if contest.blend else readable
    entries = list(board.entries)
    for at, result, nested in ((board.readable, contest.readable, readable), (board.chosen, contest.blend, whole)):
        if result and at is not None and result.mse > contest.judge.rounding:
            ratio, loss = nested.mse / result.mse, contest.base.objective
            if loss.resists_outliers:
                ratio = float(np.divide(*contest.judge.losses(nested.residuals, result.residuals).sum(axis=1)))
            held = contest.sample.take(contest.judge.rows)
            showing = showing_of(response, held, held.y - nested.residuals) if response else None
            entries[at] = replace(entries[at], optimism=float(loss.size(ratio)), nested=showing)
    return replace(
        board,
        entries=tuple(entries),
        nested_mse=whole.mse,
        nested_se=float(np.nan_to_num(whole.se)),
        nested_accuracy=contest.judge.accuracy(whole.residuals),
        beats_mean=beats_the_mean(contest, whole),
    )
