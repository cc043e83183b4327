"""Formulas in LaTeX's notation: checked, turned into MathML, and said in words. Nothing in one is evaluated."""

import re
import unicodedata
from functools import lru_cache
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from ...base.problems import InputError

_DEEPEST = 12
_TEXT = re.compile(r"\\text\{((?:[^{}\\]|\\.)*)\}")
_DEFINITION = re.compile(r"\\(?:(?:re)?new\w+|def|let|DeclareMathOperator)\b")  # these can grow without limit
_NO_BRACES = str.maketrans("{}\\", "()/")
_SPOKEN = {
    "=": "equals", "+": "plus", "−": "minus", "-": "minus", "×": "times", "·": "times", "⋅": "times", "/": "over",
    "<": "is less than", ">": "is more than", "≤": "is at most", "≥": "is at least", "≈": "is about", "≠": "is not",
    "∼": "is distributed as", "~": "is distributed as", "∝": "is proportional to", "∣": "given", "‖": "norm",
    "∑": "the sum", "∏": "the product", "∂": "partial", "∇": "gradient", "ℓ": "ell", "⋮": "and so on", "→": "tends to",
    "⇒": "so", "^": "hat", "̂": "hat", "¯": "bar", "―": "bar", "&": "", "ϵ": "epsilon",
}  # fmt: skip
_POWERS = {"2": "squared", "3": "cubed", "⊤": "transposed", "minus 1": "inverse"}


def as_text(words: str) -> str:
    """LaTeX that shows these words as they are."""
    return rf"\text{{{words.translate(_NO_BRACES)}}}"


@lru_cache(maxsize=256)
def mathml_of(source: str, inline: bool = False) -> str:
    """Outside any environment, \\\\ starts a new line."""
    from ziamath.tex import tex2mml  # it is slow to import

    _check_shape(source)
    source = _TEXT.sub(lambda text: rf"\text{{{escape(text[1])}}}", re.sub(r"(?<!\\)%", r"\\%", source))
    if "\\\\" in source and r"\begin" not in source:
        source = rf"\begin{{array}}{{l}}{source}\end{{array}}"
    try:
        mathml: str = tex2mml(source, inline).replace("<mi>&</mi>", "")
        tree = ElementTree.fromstring(mathml)
    except Exception as error:  # the converter's errors share no base class
        remedy = "Close every { and \\left, and give every ^, _ and \\frac its parts."
        raise InputError(f"The formula cannot be read. {remedy}") from error
    for node in tree.iter():
        if _tag(node) == "mi" and (node.text or "").startswith("\\"):
            raise InputError(f"“{node.text}” is not understood in a formula. Remove it, or type the symbol itself.")
        if _tag(node) in ("mfrac", "msub", "msup", "mover", "munder") and len(node) != 2:
            raise InputError("A fraction, power or accent in the formula lacks a part. Complete it.")
    return mathml


def _check_shape(source: str) -> None:
    if found := _DEFINITION.search(source):
        raise InputError(f"A formula cannot use {found[0]}. Write it out in full.")
    depth = 0
    for brace in re.findall(r"\\.|[{}]", source):
        depth += (brace == "{") - (brace == "}")
        if depth > _DEEPEST:
            raise InputError(f"The formula is nested more than {_DEEPEST} deep. Simplify it.")
    if depth:
        raise InputError("The formula's { and } do not match. Close every one.")


def spoken(source: str) -> str:
    """For a screen reader. A formula with a mistake is left as it was typed."""
    try:
        return " ".join(_words(ElementTree.fromstring(mathml_of(source))).split())
    except InputError:
        return source


def _tag(node: ElementTree.Element) -> str:
    return node.tag.rpartition("}")[2]


def _words(node: ElementTree.Element) -> str:
    parts = [_words(child).strip() for child in node]
    match _tag(node), parts:
        case "mfrac", [above, below]:
            return f"{above} over {below},"
        case "msqrt", _:
            return f"the square root of {' '.join(parts)},"
        case (("munderover" | "msubsup"), [base, start, end]) if base.startswith("the "):
            return f"{base} from {start} to {end} of"
        case (("munder" | "msub"), [base, index]):
            return f"{base} over {index} of" if base.startswith("the ") else f"{base} {index}"
        case (("msup" | "msubsup"), [*base, power]):
            return f"{' '.join(base)} {_POWERS.get(power, f'to the power {power},')}"
        case "mtable", _:
            return "; ".join(parts) + "."
        case "mtext", _:
            return node.text or ""
    return " ".join([_symbol((node.text or "").strip()), *parts])


def _symbol(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text) if text not in _SPOKEN else text
    name = unicodedata.name(plain, "") if len(plain) == 1 else ""
    return _SPOKEN.get(plain, name.rpartition(" ")[2].lower().replace("lamda", "lambda") if "GREEK" in name else plain)
