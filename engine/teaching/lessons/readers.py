"""Strict readers for the parts of a JSON document."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from ...io.save.fields import Damaged, Field

Readers = Mapping[str, Callable[[Field], Any]]


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise Damaged("an object has the same name twice")
    return members


def members_of(field: Field, readers: Readers, required: Collection[str] = ()) -> dict[str, Any]:
    """An unknown name is refused, because a misspelt one would silently do nothing."""
    for name in field.names():
        field[name].require(name in readers, f"one of {', '.join(readers)}")
    return {name: readers[name](field[name]) for name in dict.fromkeys([*required, *field.names()])}


def text_up_to(most: int) -> Callable[[Field], str]:
    def read(field: Field) -> str:
        field.require(len(field.text()) <= most, f"text of up to {most:,} characters")
        return field.text()

    return read


def list_of(read: Callable[[Field], Any], fewest: int, most: int) -> Callable[[Field], tuple[Any, ...]]:
    def items(field: Field) -> tuple[Any, ...]:
        field.require(fewest <= len(field.items()) <= most, f"a list of {fewest} to {most:,} items")
        return tuple(map(read, field.items()))

    return items


def names_among(known: Collection[str], fewest: int, most: int) -> Callable[[Field], tuple[str, ...]]:
    read = list_of(lambda item: item.among(known, f"one of {', '.join(known)}"), fewest, most)
    return lambda field: tuple(dict.fromkeys(read(field)))


def number_from(low: float = -1e50, high: float = 1e50) -> Callable[[Field], float]:
    return lambda field: field.number(low, high)
