"""What a search found, in plain sentences."""

import numpy as np
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.metrics import margin_in_metric
from ..base.wording import capitalised, counted, isolated
from ..project.board import Board
from ..project.error_words import typical_error
from ..project.project import Project
from .outcome_words import percent
from .parts import Grid, numbers, texts
from .verdict import ERROR_TERMS, Verdict, against_the_mean, headline_miss, miss_text

_MARKS = "In a readable model, the effect of each input can be drawn or written down by itself, or with one other."
_LEAST_COST = 0.005  # less would be shown as 0%
_FLATTERING = 2  # the typical miss on held-out rows, over that on fitted ones


def search_verdict(analysis: Analysis, board: Board, own: Verdict) -> Verdict:
    """On either of the search's winners, whose own validation error flatters it for having been chosen."""
    study, project, miss = analysis.study, analysis.project, headline_miss(analysis)
    if board.winner.cv_mse <= study.sweep.rounding:
        return own
    chose = _winners(project, board, analysis.entry == board.chosen)
    if board.nested_mse is None:
        return replace(own, details=(*chose, *own.details[:-1]) if analysis.response else (*own.details[:1], *chose))
    target, error = isolated(project.target), miss_text(study, miss)
    if analysis.response:
        loss, flat = analysis.model.loss.error_name, miss_text(study, study.miss(None))
        term = f"The whole search was validated: its nested {loss} is {error}, against {flat} with no inputs."
        if board.finds_nothing:
            return Verdict("best", f"Nothing here predicts {target}.", ("Try other inputs, or more rows.",), term)
        return Verdict("best", own.headline, (*chose, *own.details[:-1]), term)
    term = f"The proper term is nested {ERROR_TERMS[miss.kind]}: the whole search was validated."
    if board.finds_nothing:
        compared = (
            f"The search is typically off by {error}, and guessing the mean by {miss_text(study, study.miss(None))}."
        )
        return Verdict("best", f"Nothing here predicts {target}.", (compared, "Try other inputs, or more rows."), term)
    headline = f"Predictions of {target} are typically off by {error}."
    return Verdict("best", headline, (against_the_mean(study, miss), *chose), term)


def _winners(project: Project, board: Board, shows_most_accurate: bool) -> list[str]:
    """Both winners by name, and what lies between them."""
    best, readable, tried = board.winner, board.readable_winner, counted(len(board.entries), "model")
    if not board.complete:
        tried += " tried so far"
    if best == readable:
        chose = f"Of {tried}, the search chose “{best.name}”"
        is_both = board.complete and board.readable is not None
        return [f"{chose}. It is readable, and none is clearly more accurate." if is_both else f"{chose}."]
    share = board.cost_of_readability
    cost = f"{share:.0%} more error" if share >= _LEAST_COST else "next to nothing"
    other = readable if shows_most_accurate else best
    error, loss = _error(project, board, board.nested_mse_of(other) or other.cv_mse), best.recipe.objective
    off = f", with {error}" if loss.outcome != "number" else "" if project.weights else f", off by {error}"
    if shows_most_accurate:
        return [
            f"Of {tried}, “{best.name}” is the most accurate.",
            f"The best readable one is “{readable.name}”{off}: readability costs {cost}.",
        ]
    return [
        f"Of {tried}, “{readable.name}” is the best readable one.",
        f"The most accurate is “{best.name}”{off}: readability costs {cost}.",
    ]


def _error(project: Project, board: Board, mse: float) -> str:
    recipe = board.winner.recipe
    size = typical_error(replace(project, recipe=recipe), mse)
    return size if recipe.objective.outcome == "number" else f"a {recipe.objective.error_name} of {size}"


def closeness_sentence(analysis: Analysis) -> str:
    """A kernel or trees can all but pass through the fitted rows, so that a plot of them flatters it. Else empty."""
    sweep, at = analysis.study.sweep, analysis.complexity
    if analysis.response or not analysis.project.recipe.family.is_slow:
        return ""
    is_flattered = sweep.cv_mse[at] > max(_FLATTERING**2 * sweep.train_mse[at], sweep.rounding)
    return "New rows would scatter far more." if is_flattered else ""


def board_sentences(project: Project, board: Board, running: bool = False) -> list[str]:
    if running and board.nested_mse is None:
        checking = "Checking the search itself, by running it again inside each fold."
        return [checking if board.complete else "Trying models on the same folds. The test rows stay sealed."]
    if board.nested_mse is not None:
        verb = "is off by" if board.winner.recipe.objective.outcome == "number" else "has"
        right = "" if board.nested_accuracy is None else f", and is right for {percent(board.nested_accuracy)} of rows"
        said = [
            f"Run again inside each fold, the whole search {verb} {_error(project, board, board.nested_mse)}{right}."
        ]
    else:
        stopped = "The search itself is not validated" if board.complete else "The search was stopped early"
        said = [f"{stopped}, so the lowest errors here may be luck."]
    leader = board.entries[0]
    if board.chosen and not board.complete and leader.recipe.family.is_slow:  # only the blend's step judges these
        said.append(f"“{leader.name}” leads, but had not yet been weighed against the chosen model.")
    elif board.winner.recipe.objective.resists_outliers:
        said.append("The choice goes by the robust loss, in which a far row counts for less than in these errors.")
    elif board.chosen:
        said.append("The models above the chosen one lead by no more than luck would, so it is the safer choice.")
    elif any(not entry.recipe.family.is_slow for entry in board.entries[: board.readable or 0]):
        said.append("The readable models above the best readable one lead it by no more than luck would.")
    return [*said, *board.left_out]


def board_grid(board: Board, shown: int | None = None) -> Grid:
    entries, loss = board.entries, board.winner.recipe.objective
    is_number = loss.outcome == "number"
    errors = loss.size(np.array([entry.cv_mse for entry in entries]))
    spreads = [margin_in_metric(entry.cv_mse, entry.cv_se, "rmse" if is_number else "mse", 1) for entry in entries]
    title, tip = "Off by", "The typical error on held-out rows: validation RMSE."
    if not is_number:
        title, tip = capitalised(loss.error_name), "How surprised it is by the held-out rows. Lower is better."
    whole = 0 if errors.min() >= 1000 else None  # so that both columns group their digits
    marks = {board.chosen: "chosen"}
    if board.readable is not None and board.readable != board.chosen:
        marks = {board.chosen: "most accurate", board.readable: "best readable"}
    fields = [
        texts("Model", [entry.name for entry in entries]),
        numbers(title, errors, tip, 4, whole),
        numbers("SE", spreads, "Its standard error. Smaller gaps than this may be luck.", 2, whole),
        texts(" ", [marks.get(at, "") for at in range(len(entries))], _MARKS),
    ]
    if board.winner.accuracy is not None:
        right = [100 * (entry.accuracy or 0) for entry in entries]
        fields.insert(3, numbers("% right", right, "Held-out accuracy, where a chance of 50% counts as yes.", 3, 1))
    return Grid("Leaderboard", fields, shown)
