"""The offer to write out a table of frequencies."""

from collections.abc import Iterator

from ...analysis.analysis import Analysis
from ...base.wording import quoted
from ...project.tallies import tally_of, with_cases_written_out
from .note import Note

_WHY = "With a row for each case, any column can be y, and the intervals and the validation count every case."


def tally_offer(analysis: Analysis) -> Iterator[Note]:
    if analysis.asked.outcome != "count" and not analysis.forecast and (tally := tally_of(analysis.asked)):
        sentence = f"{quoted(tally)} seems to say how many cases each row stands for."
        remedy = with_cases_written_out(analysis.asked, tally)
        yield Note("tally-offer", sentence, (f"{sentence} {_WHY}",), "Make a row for each case", remedy)
