"""Find the best model for a project. It reads the training rows only."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ..base.problems import InputError
from ..base.progress import Progress, portion, pulsing, unreported
from ..base.seeds import Stream, generator
from ..data.sample import Sample, check_sample
from ..models.recipe import Recipe
from ..project.board import Board, Entry
from ..project.defaults.settling import settled
from ..project.project import Project
from ..project.split import sample_of
from ..validation.evaluate import evaluate
from ..validation.folds import NEVER_HELD_OUT, Folds
from ..validation.search.contest import Contest, Result, simplicity
from ..validation.search.family import Search
from ..validation.search.lineup import additive_work_a_row
from ..validation.settings import DEFAULT_FOLDS
from ..validation.shuffled import shuffled_folds
from .study import mean_evaluation, rows_digest, study_key

_MOST_FOLDS = 30
_FEWEST_ROWS, _MOST_ROWS, _MOST_WORK = 2_000, 20_000, 2.5e9
_LISTING = 0.4  # the leaderboard's share of the progress; the rest is the nested validation's
_SCALE_WORDS = {None: "", "log": ", log y", "sqrt": ", root y"}


def search(project: Project, progress: Progress = unreported) -> Iterator[Board]:
    """The leaderboard after each entry, then once complete, then with the nested error."""
    found = settled(project, with_model=False)
    project, split = found.project, found.split
    sample, seed, fill_gaps = sample_of(project, split.training_rows), project.validation.seed, project.fills_gaps
    check_sample(sample, project.target)
    digest = rows_digest(sample, split.folds)
    sample, folds, cuts = _affordable(sample, split.folds, seed)
    contest = Contest(sample, folds, fill_gaps)
    results = iter(contest)
    while True:
        with pulsing(progress) as report:  # never across a yield, where the caller's own work would pulse it
            report(_LISTING * (1 - 0.8 ** len(contest.results)))
            if next(results, None) is None:
                break
        yield _board(contest, digest, cuts)
    board = replace(_board(contest, digest, cuts), complete=True)
    yield board
    try:
        with pulsing(portion(progress, _LISTING, 1)) as report:
            whole = evaluate(Recipe(Search(fill_gaps, seed)), sample, folds, report)
    except InputError:
        yield replace(board, left_out=(*board.left_out, "Some fold has too few rows to repeat the search in."))
    else:
        nested, gains = (
            whole.sweep,
            (mean_evaluation(sample, folds, project.recipe).fold_errors - whole.fold_errors)[:, 0],
        )
        board = replace(board, nested_mse=float(nested.cv_mse[0]), nested_se=float(np.nan_to_num(nested.cv_se[0])))
        yield replace(board, gain_se=float(gains.std(ddof=1) / np.sqrt(len(gains)))) if len(gains) > 1 else board


def search_key(project: Project) -> Project:
    """Two projects with equal keys have the same search."""
    return replace(
        study_key(project), recipe=Recipe(fill_gaps=project.fills_gaps), remembered=(), pins=(), auto_family=False
    )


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
    ranked = sorted(contest.results, key=lambda result: (max(result.mse, contest.rounding), simplicity(result)))
    good = ranked[0].mse + np.nan_to_num(ranked[0].se) + contest.rounding
    simplest = min((result for result in ranked if result.mse <= good), key=simplicity)
    entries = tuple(_entry(result, contest.rounding) for result in ranked)
    left_out = tuple(dict.fromkeys([*cuts, *contest.left_out]))
    return Board(
        digest, entries, ranked.index(contest.chosen), ranked.index(simplest), contest.results[0].mse, left_out
    )


def _entry(result: Result, rounding: float) -> Entry:
    kind, recipe = result.kind, result.recipe
    name = kind.name + kind.detail.format(result.complexity) + _SCALE_WORDS[recipe.scale]
    return Entry(name, recipe, result.complexity, result.mse * (result.mse > rounding), float(np.nan_to_num(result.se)))
