"""The equation for a page or the screen: LaTeX and HTML."""

import html
import re

from ...base.wording import counted
from .notation import Notation

MOST_SHOWN = 41  # degree 40 is shown whole
_MOST_DEFINED = 12
_LATEX_LINE = 70  # printed characters: what fits across a page
_LONGEST_UNBROKEN = 27  # characters: what fits a side panel
_LATEX_TEXT = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", '"': r"\texttt{\char34}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "-": "{-}", "`": "{`}", "'": "{'}"}
)
# A word joiner after each character at which a line could otherwise break.
_UNBROKEN = str.maketrans({" ": "\u00a0"} | {character: character + "\u2060" for character in "-–/|?!"})


class Latex(Notation):
    """For use inside a formula, with amsmath."""

    times, pi = r" \cdot ", r"\pi"

    def whole(self) -> str:
        target, terms = self.left_side(), self.summands(self.equation.terms)
        lines = terms[:1]
        for term in terms[1:]:
            if len(re.sub(r"\\[a-z]+|[{}^]", "", target + lines[-1] + term)) > _LATEX_LINE:
                lines.append("")
            lines[-1] += term
        definitions = self.definitions()
        if len(lines) == 1 and not definitions:
            return f"{target} = {lines[0]}"
        rows = [f"{target} &= {lines[0]}", *(rf"&\quad{line}" for line in lines[1:])]
        rows += [rf"&\text{{where }} {definition}" for definition in definitions]
        return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"

    def name(self, name: str) -> str:
        if len(name) == 1 and name.isascii() and name.isalpha():
            return name
        return self.words(name if name.replace(" ", "_").isidentifier() else f"[{name}]")

    def alias(self, index: int) -> str:
        number = self.aliases[index][1:]
        return f"u_{{{number}}}" if number else "u"

    def words(self, text: str) -> str:
        return rf"\text{{{_one_line(text).translate(_LATEX_TEXT)}}}"

    def scientific(self, mantissa: str, exponent: int) -> str:
        return rf"{mantissa} \times 10^{{{exponent}}}"

    def power(self, base: str, exponent: str) -> str:
        return f"{base}^{{{_unbracketed(exponent)}}}"

    def call(self, function: str, argument: str) -> str:
        special = {"sqrt": rf"\sqrt{{{argument}}}", "abs": rf"\lvert {argument} \rvert"}
        names = {"log": r"\ln", "log10": r"\log_{10}", "log2": r"\log_{2}", "step": r"\operatorname{step}"}
        names |= {"atan": r"\arctan", "logit": r"\operatorname{logit}"}
        return special.get(function) or names.get(function, "\\" + function) + f"({argument})"

    def indicator(self, name: str, level: str) -> str:
        return f"({name} = {self.words(level)})"


class Html(Notation):
    """Both Qt's rich text and a browser break its lines between terms, and inside only those too long to fit."""

    plus, minus, negative = "\u00a0+\u00a0", "\u00a0−\u00a0", "−"
    times, over, pi = "·", "/\u2060", "π"

    def whole(self) -> str:
        terms = self.equation.terms
        first, *rest = self.summands(terms[:MOST_SHOWN])
        pieces = [f"{self.left_side()}\u00a0=", first, *(term.lstrip("\u00a0") for term in rest)]
        if len(terms) > MOST_SHOWN:
            pieces.append(self.words(f"… {counted(len(terms) - MOST_SHOWN, 'more term')}"))
        definitions = [_kept_together(definition) for definition in self.definitions()]
        if len(definitions) > _MOST_DEFINED:
            definitions[_MOST_DEFINED:] = ["…"]
        where = f"<br>where {', '.join(definitions)}" if definitions else ""
        return "<span>" + " ".join(map(_kept_together, pieces)) + f"{where}</span>"

    def name(self, name: str) -> str:
        return self.words(name if name.replace(" ", "_").isidentifier() else f"[{name}]")

    def alias(self, index: int) -> str:
        number = self.aliases[index][1:]
        return f"u<sub>{number}</sub>" if number else "u"

    def words(self, text: str) -> str:
        return html.escape(_one_line(text).translate(_UNBROKEN))

    def scientific(self, mantissa: str, exponent: int) -> str:
        return f"{mantissa}×10<sup>{str(exponent).replace('-', '−')}</sup>"

    def power(self, base: str, exponent: str) -> str:
        return f"{base}<sup>{_unbracketed(exponent)}</sup>"

    def indicator(self, name: str, level: str) -> str:
        return f"({name} = {self.words(level)})"


def _unbracketed(exponent: str) -> str:
    """A raised exponent needs no brackets. One that begins with a bracket is wholly inside it."""
    return exponent[1:-1] if exponent.startswith("(") and exponent.endswith(")") else exponent


def _kept_together(markup: str) -> str:
    """No line breaks inside, except in a long stretch: there after a factor or a word, if it can be."""
    atoms = re.findall(r"(?:<[^>]*>)*(?:&[^;]*;|.)\u2060?(?:</[^>]*>)*", markup.replace(" ", "\u00a0"))
    lines = []
    while len(atoms) > _LONGEST_UNBROKEN:
        ends = (end for end in range(_LONGEST_UNBROKEN, 3, -1) if atoms[end - 1] in ("·", "\u00a0", "_"))
        end = next(ends, _LONGEST_UNBROKEN)
        line, atoms = "".join(atoms[:end]).removesuffix("\u2060"), atoms[end:]
        lines.append(line[:-1] + " " if line.endswith("\u00a0") else line + "\u200b")
    return "".join(lines + atoms)


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
