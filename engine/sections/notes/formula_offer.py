"""After Find the best model on a few numbers, the offer to look for a law."""

from collections.abc import Iterator

from ...analysis.analysis import Analysis
from ...base.wording import quoted
from ...project.formula_edits import suits_a_formula, with_formula_sought
from .note import Note


def formula_offer(analysis: Analysis) -> Iterator[Note]:
    board, project = analysis.board, analysis.asked
    if board and analysis.is_search_winner and not board.finds_nothing and suits_a_formula(project):
        sentence = f"If {quoted(project.target)} follows a law, a short formula may fit as well and say more."
        how = "Find the formula builds formulas from powers, exp, log and waves, and chooses the shortest that fits."
        yield Note("formula", sentence, (f"{sentence} {how}",), "Find the formula", with_formula_sought(project))
