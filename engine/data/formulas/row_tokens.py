"""The words of a filter or a computed column, as spreadsheets, SQL, R and Python spell them."""

import re
from collections.abc import Collection, Iterator

from .parser import BRACKETED, CONSTANTS, NUMBER, SPELLINGS, SYMBOL, WORD, WORD_END, Token

KEYWORDS = ("and", "or", "not", "in", "is", "between", "contains")
_SPELLINGS = SPELLINGS | {
    **{"==": "=", "<>": "!=", "≠": "!=", "~=": "!=", "≥": ">=", "=>": ">=", "≤": "<=", "=<": "<="},
    **{"&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "~": "not"},
}
_LOGIC = r"[=!<>~]=|<>|=[<>]|&&|\|\||[=<>≠≥≤&|!~]"
_TEXT = r""""(?:[^"]|"")*"|'(?:[^']|'')*'|["“”„][^"“”]*["“”]|['‘’][^'‘’]*['‘’]"""
_DATE = r"(?:\d{4}-\d\d?-\d\d?(?:[T ]\d\d:\d\d(?::\d\d)?)?|\d{4}/\d\d?/\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?![\d.])"


def row_tokens(text: str, names: Collection[str]) -> Iterator[Token]:
    """A token of kind "text" or "quoted" holds what stood between its quotes or brackets."""
    pattern = re.compile(
        rf"(?P<text>{_TEXT})|(?P<quoted>{BRACKETED}|`[^`]*`)|(?P<name>{_bare_names(text, names)})|(?P<date>{_DATE})"
        rf"|(?P<number>{NUMBER})|(?P<word>{WORD})|(?P<symbol>{SYMBOL}|{_LOGIC})|(?P<stray>\S\w*)"
    )
    yield from _between(pattern, text, 0, len(text))
    yield Token("end", "", len(text), len(text))


def _between(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Token]:
    word = ""
    for found in pattern.finditer(text, start, end):
        kind, (first, last) = str(found.lastgroup), found.span()
        after_in, word = word.lower() == "in", found[0]
        if after_in and word[0] == "[":  # a list, as Python writes it
            yield Token("symbol", "(", first, first + 1)
            yield from _between(pattern, text, first + 1, last - 1)
            yield Token("symbol", ")", last - 1, last)
        elif kind in ("text", "quoted"):
            yield Token(kind, word[1:-1].replace(word[-1] * 2, word[-1]), first, last)
        elif word.lower() in KEYWORDS:
            yield Token("symbol", word.lower(), first, last)
        else:
            yield Token("word" if kind == "name" else kind, _SPELLINGS.get(word, word), first, last)


def _bare_names(text: str, names: Collection[str]) -> str:
    """Names such as "living area" or "mass (g)" need no brackets, unless they read as a formula of other columns."""
    folded = text.casefold()
    present = [name for name in names if name.casefold() in folded]
    plain = {*KEYWORDS, *CONSTANTS, *(name.casefold() for name in present)}
    bare = [
        name
        for name in present
        if not name.isidentifier()
        and not re.fullmatch(NUMBER, name)
        and not plain.issuperset(re.findall(WORD, name.casefold()))
    ]
    return "|".join(f"(?i:{re.escape(name)}){WORD_END}" for name in sorted(bare, key=len, reverse=True)) or "(?!)"


def name_in_formula(name: str) -> str:
    plain = re.fullmatch(WORD, name) and name.lower() not in KEYWORDS
    return name if plain else f"[{name.replace(']', ']]')}]"


def text_in_formula(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
