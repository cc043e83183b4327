"""A search and what matters, as `foldlab analyze` prints them."""

from typing import Any

from ..analysis.explain.importance import Importance
from ..base.wording import rounded
from ..project.board import Board

_MOST_RANKED = 10


def search_json(board: Board) -> dict[str, Any]:
    return {
        "entries": [{"name": entry.name, "cv_mse": entry.cv_mse, "cv_se": entry.cv_se} for entry in board.entries],
        "chosen": board.chosen,
        "simplest": board.simplest,
        "nested_mse": board.nested_mse,
        "nested_se": None if board.nested_mse is None else board.nested_se,
        "left_out": board.left_out,
    }


def importance_rows(importance: Importance) -> list[list[str]]:
    entries = [entry for entry in importance.entries[:_MOST_RANKED] if entry.rise > 0]
    rows = [[entry.input, rounded(entry.rise), rounded(entry.se, 2), ""] for entry in entries]
    return [["What matters", "Rise in RMSE", "SE", ""], *rows] if rows else []
