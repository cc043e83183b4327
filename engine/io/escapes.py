"""The apostrophe that stops a spreadsheet from running =1+1, or cutting 02134 short, and how to take it off again."""

import re

_FORMULA = re.compile(r"'+[0-9]{4,}$|'+\s*[-+=@].|\s*(?![-+]?[0-9.]+$)[-+=@].", re.DOTALL)
ESCAPED = r"(?s)^'('*\s*[-+=@].|'*[0-9]{4,}$)"  # its group is what follows the apostrophe


def as_text(text: str) -> str:
    """Text that already has such an apostrophe gets another, so that it too reads back as it was."""
    return f"'{text}" if _FORMULA.match(text) else text
