"""The marks that stand for a missing value."""

import re

# Missing in a column of any kind.
MISSING = (
    r"(?:NA|na|NaN|nan|NAN|NaT"
    r"|(?i:|n/a|n\.a\.?|-nan|null|\\n|<na>|\(null\)|\(blank\)|\?+|[-–—]+|\.+|…|\*{2,}|#n/a(?: n/a)?|#na|#nv))"
)
# Missing among numbers and dates, but possibly a real level of a category, as Na is of elements and Nat of names.
NO_VALUE = r"(?i:na[nt]?|none|nil|missing|unknown|undefined|not available|no data|n/?d|n\.d\.?|k\.a\.?|\*|:|_+)"
SPREADSHEET_ERROR = r"#(?:DIV/0!|VALUE!|REF!|NUM!|NULL!|NAME\?|#{3,})"


def is_missing_mark(text: str) -> bool:
    return re.fullmatch(f"{MISSING}|{NO_VALUE}", text) is not None
