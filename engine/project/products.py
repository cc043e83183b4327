"""Choosing which inputs act together."""

from itertools import combinations

from ..base.problems import InputError
from ..base.wording import quoted
from ..models.crossed import Pair
from .edits import with_inputs, with_model
from .project import Project

_MOST_PAIRED = 8  # inputs, beside those of the effect


def with_product(project: Project, pair: Pair, wanted: bool = True) -> Project:
    """Both become inputs, since a product means little without its parts."""
    others = tuple(own for own in project.recipe.products if set(own) != set(pair))
    if not wanted:
        return with_model(project, products=others)
    if pair[0] == pair[1] or project.target in pair:
        raise InputError("An interaction is of two different inputs. For a square, raise the degree.", "model")
    if not project.recipe.takes_products:
        remedy = "Use a polynomial, ridge or the lasso, with no split by group."
        raise InputError(f"This kind of model cannot take a chosen interaction. {remedy}", "model")
    return with_model(with_inputs(project, dict.fromkeys([*project.inputs, *pair])), products=(*others, pair))


def pair_named(project: Project, text: str) -> Pair:
    """From "a*b". A name may itself hold a star."""
    for place in (at for at, mark in enumerate(text) if mark in "*×:"):
        one, other = (project.table.find(name.strip()) for name in (text[:place], text[place + 1 :]))
        if one and other:
            return one.name, other.name
    if text.count("*") == 1:
        for name in text.split("*"):
            project.table.column(name.strip())  # which refuses it, with the nearest name
    raise InputError(f"{quoted(text)} is not a product of two columns. Write it as a*b.")


def pairs_to_offer(project: Project) -> list[Pair]:
    """Those with the effect come first."""
    inputs, chosen = project.inputs, project.recipe.products_among(project.inputs)
    own = [(project.effect, name) for name in inputs[: 5 * _MOST_PAIRED] if project.effect and name != project.effect]
    pairs = [*own, *combinations(inputs[:_MOST_PAIRED], 2), *chosen]
    first: dict[frozenset[str], Pair] = {}
    for pair in pairs:
        first.setdefault(frozenset(pair), pair)
    return list(first.values())
