"""The tables in a JSON document, or in JSON with one record on each line."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any

import polars as pl

from ...base.problems import InputError
from ...base.progress import Progress, portion
from .fields import Field, chosen_table, damage_explained, reading_of, with_sheets
from .formats import AROUND_JSON, FormatError
from .limits import check_shape
from .options import ReadOptions
from .outcome import Reading

Columns = dict[str, list[Any]]
WHOLE = "whole file"
MOST_TABLES = 100
# Numbers keep their spelling, so that a column which mixes them with text is read as it would be from a CSV file.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def read_json(text: str, options: ReadOptions, progress: Progress) -> Reading:
    with damage_explained("JSON"):
        documents = list(_documents(text, portion(progress, 0, 0.4)))
        found = _tables(documents[0] if len(documents) == 1 else documents, "")
        tables = dict(islice(found, MOST_TABLES))
    if not tables:
        raise FormatError("This JSON file holds no list of records or of columns. Export its table as CSV.")
    largest = max(tables, key=lambda name: sum(map(len, tables[name].values())))
    name, notices = chosen_table(list(tables), largest, options)
    with damage_explained("JSON"):
        fields = [_field(heading, cells) for heading, cells in tables[name].items()]
    reading = reading_of(fields, options, portion(progress, 0.6, 1), notices)
    return with_sheets(reading, list(tables), name) if len(tables) > 1 else reading


def _documents(text: str, progress: Progress) -> Iterator[Any]:
    end = 0
    while (around := AROUND_JSON.match(text, end)) and around.end() < len(text):
        progress(end / len(text))
        document, end = _DECODER.raw_decode(text, around.end())
        yield document


def _tables(node: Any, path: str) -> Iterator[tuple[str, Columns]]:
    """Each with the keys that lead to it."""
    if columns := _columns(node):
        yield path or WHOLE, columns
    elif isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node, 1):
            yield from _tables(child, f"{path}.{key}" if path else str(key))


def _columns(node: Any) -> Columns | None:
    """A table is written by rows, as objects or as lists, or by columns, as lists or as objects with the same keys."""
    if isinstance(node, list) and node:
        if set(map(type, node)) == {dict}:
            return None if len(node) == 1 and next(_tables(node[0], ""), None) else _by_records(node)
        if not all(map(_is_row, node)):
            return None
        is_headed = all(isinstance(cell, str) and not re.match(r"-?[0-9]", cell) for cell in node[0])
        return _by_rows(node[0], node[1:]) if is_headed else _by_rows([], node)
    if not isinstance(node, dict) or not node:
        return None
    values = list(node.values())
    names = next(
        (node[key] for key in ("columns", "fields", "column_names", "headers") if _is_row(node.get(key))), None
    )
    rows = next((value for value in values if isinstance(value, list) and value and all(map(_is_row, value))), None)
    if names and rows:
        return _by_rows(names, rows)
    lists = {key: value for key, value in node.items() if value and _is_row(value)}
    if len(lists) > 1 and len(set(map(len, lists.values()))) == 1:
        return lists
    return _by_keys(node) if len(values) > 1 and all(isinstance(value, dict) for value in values) else None


def _by_keys(node: dict[str, Any]) -> Columns | None:
    """One set of keys names the columns and the other the rows: those that are numbers or dates, or else the more."""
    inner = next(iter(node.values()))
    if not inner or not all(row.keys() == inner.keys() and _is_row(list(row.values())) for row in node.values()):
        return None
    keys, inner_keys = list(node), list(inner)
    by_columns = (inner_keys[0][:1].isdigit(), len(inner_keys)) > (keys[0][:1].isdigit(), len(keys))
    if by_columns:
        keys, columns = inner_keys, {name: [column[key] for key in inner_keys] for name, column in node.items()}
    else:
        columns = _by_records(list(node.values()))
    only_counts = keys == list(map(str, range(len(keys))))
    return columns if only_counts else {"key": keys, **columns}


def _is_row(node: Any) -> bool:
    return isinstance(node, list) and {dict, list}.isdisjoint(map(type, node))


def _by_rows(names: list[Any], rows: list[list[Any]]) -> Columns:
    check_shape(len(rows), max(map(len, rows), default=0))
    columns = list(zip_longest(*rows))
    if len(set(names)) < len(names):
        raise InputError("Two columns of this JSON file have the same name. Rename one.")
    return {str(names[at]) if at < len(names) else f"column {at + 1}": list(cells) for at, cells in enumerate(columns)}


def _by_records(records: list[Any], prefix: str = "") -> Columns:
    """An object within a record gives columns such as "address.town"."""
    keys = dict.fromkeys(chain.from_iterable(records))
    check_shape(len(records), len(keys))
    columns: Columns = {}
    for key in keys:
        cells = [record.get(key) for record in records]
        if dict in (kinds := set(map(type, cells))) and kinds <= {dict, type(None)}:
            columns |= _by_records([cell or {} for cell in cells], f"{prefix}{key}.")
        else:
            columns[prefix + key] = cells
    return columns


def _field(name: str, cells: list[Any]) -> Field:
    kinds = set(map(type, cells))
    if kinds & {dict, list}:
        return Field(name, pl.Series(dtype=pl.List(pl.String)))
    if bool in kinds:
        cells = [str(cell).upper() if isinstance(cell, bool) else cell for cell in cells]
    return Field(name, pl.Series(cells, dtype=pl.String))
