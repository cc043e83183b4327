"""A small part of LaTeX's notation for formulas, read into a tree. Nothing in it is evaluated."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ...base.problems import InputError

_DEEPEST = 12
_TOKEN = re.compile(r"\{\{[a-z_]+[%+]?\}\}|\\text\{[^{}]*\}|\\[A-Za-z]+|\\.|[0-9]+(?:\.[0-9]+)?|\S")

Kind = Literal["variable", "upright", "operator", "relation", "comma", "function", "large", "space", "value"]


@dataclass(frozen=True)
class Atom:
    text: str
    kind: Kind = "upright"


@dataclass(frozen=True)
class Row:
    items: tuple["Node", ...]


@dataclass(frozen=True)
class Fraction:
    above: "Node"
    below: "Node"


@dataclass(frozen=True)
class Scripts:
    base: "Node"
    below: "Node | None" = None
    above: "Node | None" = None


@dataclass(frozen=True)
class Marked:
    mark: str  # "hat", "bar", "sqrt", or "(" or "[" for brackets that grow with what they hold
    inner: "Node"


@dataclass(frozen=True)
class Grid:
    rows: tuple[tuple["Node", ...], ...]
    matrix: bool = False  # otherwise its rows are the lines of one formula
    headed: bool = False  # the first row names the columns, above the brackets


Node = Atom | Row | Fraction | Scripts | Marked | Grid


def _atoms(kind: Kind, names: str, texts: str) -> dict[str, Atom]:
    return {name: Atom(text, kind) for name, text in zip(names.split(), texts.split(), strict=True)}


_SYMBOLS = {
    **_atoms("variable", r"\alpha \beta \gamma \delta \epsilon \varepsilon \theta \ell", "α β γ δ ε ε θ ℓ"),
    **_atoms("variable", r"\lambda \mu \pi \rho \sigma \tau \phi", "λ μ π ρ σ τ φ"),
    **_atoms("upright", r"\top \infty \dots \cdots \partial \langle \rangle \| \% \{ \}", "T ∞ … ⋯ ∂ ⟨ ⟩ ‖ % { }"),
    **_atoms("operator", r"+ - \pm \times \cdot", "+ − ± × ·"),
    **_atoms("relation", r"= < > \approx \le \ge \ne \sim \to \in \mid \propto", "= < > ≈ ≤ ≥ ≠ ∼ → ∈ | ∝"),
    **_atoms("function", r"\log \ln \exp \sin \cos \min \max \arg", "log ln exp sin cos min max arg"),
    **_atoms("large", r"\sum \prod", "∑ ∏"),
    ",": Atom(",", "comma"),
    r"\,": Atom(" ", "space"),
    r"\ ": Atom("  ", "space"),
    r"\quad": Atom(" " * 6, "space"),
}
_CLOSERS = {"(": ")", "[": "]"}


def parse_maths(source: str, fact: Callable[[str], str | None] = lambda _: None) -> Node:
    """`fact` gives the text for a {{name}}, which is shown as it is and never parsed. A \\\\ starts a new line."""
    tokens = _TOKEN.findall(source)[::-1]

    def take() -> str:
        if not tokens:
            raise InputError("The formula ends too soon. Close every { and \\left, and complete every ^ and _.")
        return str(tokens.pop())

    def row(ends: tuple[str, ...], depth: int) -> Row:
        items: list[Node] = []
        while tokens and tokens[-1] not in ends:
            if tokens[-1] not in ("^", "_"):
                items.append(item(depth))
                continue
            side, last = "above" if take() == "^" else "below", items.pop() if items else Row(())
            scripts = last if isinstance(last, Scripts) else Scripts(last)
            if getattr(scripts, side):
                raise InputError("The formula has two ^ or two _ in a row. Group them with { and }.")
            script = item(depth + 1)
            below, above = (scripts.below, script) if side == "above" else (script, scripts.above)
            items.append(Scripts(scripts.base, below, above))
        return Row(tuple(items))

    def item(depth: int) -> Node:
        if depth > _DEEPEST:
            raise InputError(f"The formula is nested more than {_DEEPEST} deep. Simplify it.")
        token = take()
        if token == "{":
            inner = row(("}",), depth + 1)
            take()
            return inner
        if token == r"\left" and (bracket := take()) in _CLOSERS:
            inner = row((r"\right",), depth + 1)
            if (take(), take()) != (r"\right", _CLOSERS[bracket]):
                raise InputError(f"The formula's \\left{bracket} is not closed. Add \\right{_CLOSERS[bracket]}.")
            return Marked(bracket, inner)
        if token == r"\frac":
            return Fraction(item(depth + 1), item(depth + 1))
        if token in (r"\hat", r"\bar", r"\sqrt"):
            return Marked(token[1:], item(depth + 1))
        return _atom(token, fact)

    lines = [row((r"\\",), 0)]
    while tokens:
        take()
        lines.append(row((r"\\",), 0))
    return lines[0] if len(lines) == 1 else Grid(tuple((line,) for line in lines))


def _atom(token: str, fact: Callable[[str], str | None]) -> Atom:
    if token in _SYMBOLS:
        return _SYMBOLS[token]
    if token.startswith("\\text{"):
        return Atom(token[6:-1])
    if token.startswith("{{") and (text := fact(token[2:-2])) is not None:
        return Atom(text, "value")
    if token[0] in "\\{}^_":
        raise InputError(f"“{token}” is not understood in a formula. Remove it, or type the symbol itself.")
    return Atom(token, "variable" if token.isalpha() else "upright")
