"""One distinct name for each column, whatever the header's length."""

import re
from collections import Counter

import numpy as np

from ...base.arrays import Ints
from ...base.problems import Notice
from ...base.wording import counted, listed
from .grid import Grid
from .wording import quoted, row_list


def fitted_headings(grid: Grid, data: Ints, headings: list[str], notices: list[Notice]) -> list[str]:
    """One heading for each column, after reporting rows whose cells may have slipped sideways."""
    lengths = grid.lengths[data]
    width = max(int(lengths.max()), len(headings))
    if len(headings) + 1 == width == lengths.min() and all(headings) and _has_row_names(grid, data, width):
        message = "The header is one name short, so the first column was read as row labels. Check the column names."
        notices.append(Notice("doubtful-header", message))
        return ["", *headings]
    named = max((place + 1 for place, text in enumerate(headings) if text), default=0)
    expected = named or int(np.bincount(lengths).argmax())
    longer = data[lengths > expected]
    if len(longer):
        extra = (grid.take(longer, np.arange(expected, width)) != "").to_numpy().reshape(-1, len(longer))
        # A blank heading is still a heading: only cells past the header's end can have slipped.
        longer = longer[extra[max(0, len(headings) - expected) :].any(axis=0)]
    for odd, fault in ((data[lengths < expected], "fewer"), (longer, "more")):
        if len(odd):
            message = (
                f"There are {fault} than {counted(expected, 'cell')} in {row_list(odd + 1)}. "
                "They were read from the left; check that each is in the right column."
            )
            notices.append(Notice("ragged-rows", message))
    return headings + [""] * (width - len(headings))


def _has_row_names(grid: Grid, data: Ints, width: int) -> bool:
    """R and pandas print a label before each row, and no heading above the labels."""
    labels = grid.take(data, np.array([0]))
    if labels.n_unique() < len(data) or (grid.take(data, np.array([width - 1])) == "").any():
        return False
    counting = labels.head(3).to_list() in (["0", "1", "2"], ["1", "2", "3"])
    return counting or not re.search(r"^[-+.\d]", labels[0])


def distinct_names(headings: dict[int, str], has_header: bool) -> tuple[list[str], list[Notice]]:
    """A name for each column, given each one's place and heading."""
    wanted = [" ".join(text.split()) for text in headings.values()]
    taken, seen, names, changes = set(wanted), Counter[str](), [], []
    for count, (place, text) in enumerate(zip(headings, wanted, strict=True), 1):
        seen[text] += 1
        name = text
        if not text or seen[text] > 1:
            name = f"{text} ({seen[text]})" if text else f"column {count}"
            while name in taken:
                name += "′"
            taken.add(name)
            changes.append(f"column {place + 1} is called {quoted(name)}")
        names.append(name)
    if not changes or not has_header:
        return names, []
    message = f"Some column names are blank or repeated, so {listed(changes)}."
    return names, [Notice("renamed-columns", message)]
