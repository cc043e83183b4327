"""What a search found, in plain sentences."""

import math

import numpy as np
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.metrics import margin_in_metric
from ..base.wording import counted, isolated
from ..project.board import Board
from ..project.error_words import typical_error
from ..project.project import Project
from .parts import Grid, numbers, texts
from .verdict import Verdict, against_the_mean, headline_miss


def search_verdict(analysis: Analysis, board: Board, own: Verdict) -> Verdict:
    """On the search's choice, whose own validation error flatters it for having been chosen."""
    study, project, mse = analysis.study, analysis.project, board.nested_mse
    if board.winner.cv_mse <= study.sweep.rounding:
        return own
    chose = f"Of {counted(len(board.entries), 'model')}, the search chose “{board.winner.name}”."
    if mse is None:
        return replace(own, details=(own.details[0], chose))
    target, error = isolated(project.target), typical_error(project, mse)
    term = "The proper term is nested validation RMSE: the whole search was validated."
    if board.finds_nothing:
        mean = typical_error(project, board.mean_mse)
        compared = f"The search is typically off by {error}, and guessing the mean by {mean}."
        return Verdict("best", f"Nothing here predicts {target}.", (compared, "Try other inputs, or more rows."), term)
    headline = f"Predictions of {target} are typically off by {error}."
    return Verdict("best", headline, (against_the_mean(study, headline_miss(analysis)), chose), term)


def board_sentences(project: Project, board: Board, running: bool = False) -> list[str]:
    if running and board.nested_mse is None:
        checking = "Checking the search itself, by running it again inside each fold."
        return [checking if board.complete else "Trying models on the same folds. The test rows stay sealed."]
    if board.nested_mse is not None:
        said = [f"Run again inside each fold, the whole search is off by {typical_error(project, board.nested_mse)}."]
    else:
        stopped = "The search itself is not validated" if board.complete else "The search was stopped early"
        said = [f"{stopped}, so the lowest errors here may be luck."]
    if board.chosen:
        said.append("The models above the chosen one lead by no more than luck would, so it is the safer choice.")
    return [*said, *board.left_out]


def board_grid(board: Board, shown: int | None = None) -> Grid:
    entries = board.entries
    errors = np.array([math.sqrt(entry.cv_mse) for entry in entries])
    spreads = [margin_in_metric(entry.cv_mse, entry.cv_se, "rmse", 1) for entry in entries]
    whole = 0 if errors.min() >= 1000 else None  # so that both columns group their digits
    fields = [
        texts("Model", [entry.name for entry in entries]),
        numbers("Off by", errors, "The typical error on held-out rows: validation RMSE.", 4, whole),
        numbers("SE", spreads, "Its standard error. Smaller gaps than this may be luck.", 2, whole),
        texts(" ", ["chosen" if at == board.chosen else "" for at in range(len(entries))]),
    ]
    return Grid("Leaderboard", fields, shown)
