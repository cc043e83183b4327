"""Aliasing: columns of a design that are exact combinations of others, so that the rows cannot tell them apart."""

from msgspec import Struct

from ...base.wording import listed, quoted
from ...models.steps import GIVEN, MISSING
from ...models.terms import Term, inputs_of
from .model import FittedModel


class Alias(Struct, frozen=True):
    column: int  # which was left out
    sources: list[int]  # the earlier columns that it follows from, but for the intercept


def aliases_of(model: FittedModel) -> list[Alias]:
    """Indicators of gaps often repeat each other, as when inputs are missing together. Those are passed over."""
    if not (model.has_terms and model.is_least_squares and (left_out := model.linear.estimate.left_out)):
        return []
    terms, labels = model.column_terms, model.term_labels
    return [
        Alias(column, [source for source in sources if terms[source]])
        for column, sources in left_out.items()
        if MISSING not in labels[column] and GIVEN not in labels[column]
    ]


def confounding(model: FittedModel, name: str) -> str:
    """Why an input has no effect to report, where other inputs fix it in whole or in part."""
    groups = (_names(model, [alias.column, *alias.sources]) for alias in _between_inputs(model))
    if not (others := dict.fromkeys(other for group in groups if name in group for other in group if other != name)):
        return ""
    named = listed(list(map(quoted, others)), 3)
    cause = f"The effect of {quoted(name)} cannot be told apart from that of {named}"
    remedy = f"Untick {named if len(others) == 1 else 'one of those'}."
    return f"{cause}, since in these rows one follows from the other. {remedy}"


def arbitrary_terms(model: FittedModel) -> dict[Term, str]:
    """Those whose value rests on which column happened to be left out, each with an input that it is confounded with.

    An input that is left out whole makes none so: what remains is the model without it.
    """
    if not (aliases := _between_inputs(model)):
        return {}
    terms, left_out = model.column_terms, model.linear.estimate.left_out
    kept = set(_names(model, [column for column in range(len(terms)) if column not in left_out]))
    found = {}
    for alias in aliases:
        if (names := _names(model, [alias.column, *alias.sources]))[0] in kept:
            for source in alias.sources:
                found[terms[source]] = next(name for name in names if name != _names(model, [source])[0])
    return found


def _between_inputs(model: FittedModel) -> list[Alias]:
    """A product that is left out only marks a pair of levels that no row has."""
    aliases = [alias for alias in aliases_of(model) if len(_names(model, [alias.column])) == 1]
    return [alias for alias in aliases if len(_names(model, [alias.column, *alias.sources])) > 1]


def _names(model: FittedModel, columns: list[int]) -> list[str]:
    """Of the inputs that these columns are made of, in turn."""
    indices = dict.fromkeys(index for column in columns for index in inputs_of(model.column_terms[column]))
    return [model.prepared.variables[index].name for index in indices]
