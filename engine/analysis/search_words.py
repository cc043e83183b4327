"""What a search found, in plain sentences."""

import math

from msgspec.structs import replace

from ..base.problems import Notice
from ..base.wording import counted, isolated, rounded
from ..project.board import Board, Entry
from ..project.project import Project
from .metrics import margin_in_metric
from .study import Study
from .verdict import Verdict, against_the_mean, typical_error


def search_verdict(study: Study, board: Board, own: Verdict) -> Verdict:
    """On the search's choice, whose own validation error flatters it for having been chosen."""
    project, mse = study.project, board.nested_mse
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
    return Verdict("best", headline, (against_the_mean(study, mse), chose), term)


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


def board_rows(board: Board) -> list[list[str]]:
    """The header, then a row for each entry."""
    rows = [["Model", "Validation RMSE", "SE", ""]]
    for at, entry in enumerate(board.entries):
        rmse, se = rmse_of(entry)
        rows.append([entry.name, rounded(rmse, 4), rounded(se, 2), marks(board, at)])
    return rows


def rmse_of(entry: Entry) -> tuple[float, float]:
    """With its standard error."""
    return math.sqrt(entry.cv_mse), margin_in_metric(entry.cv_mse, entry.cv_se, "rmse", 1)


def marks(board: Board, at: int) -> str:
    return ", ".join(["chosen"] * (at == board.chosen) + ["simplest good one"] * (at == board.simplest))


def search_notices(board: Board | None) -> list[Notice]:
    if not (board and board.finds_nothing):
        return []
    cause = "No model predicts y clearly better than its mean does, once the search itself is validated."
    return [Notice("no-better-than-mean", f"{cause} Try other inputs, or more rows.")]
