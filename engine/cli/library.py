"""`foldlab analyze` as a call. Its options go through the command's own parser, so the two cannot differ."""

import argparse
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ..base.problems import InputError
from ..data.table import Table
from ..io.read import reading
from ..io.read.frames import table_of_frame
from ..io.read.options import AUTOMATIC
from ..io.read.outcome import Reading
from . import analyze_flags
from .analyze import findings_for
from .read_flags import add_read_flags, read_options
from .result import Result, result_of

_FRAME = "table"  # the name of a source that has no file


def read_table(path: str | os.PathLike[str], **options: Any) -> Table:
    """Read a text file or a workbook. `options` are the flags that override how, such as `sheet="2024"`.

    Each guess that the reader had to make is issued as a `UserWarning`.
    """
    parser = _Parser()
    add_read_flags(parser)
    found = reading.read_table(Path(path), read_options(parser.parsed([], options)))
    for notice in found.notices:
        warnings.warn(notice.message, stacklevel=2)
    return found.table


def analyze(table: Any, y: str | None = None, x: str | Sequence[str] | None = None, **options: Any) -> Result:
    """Cross-validate a file, a project, a `read_table` table, a pandas or polars frame, or a dict of columns.

    `options` are the flags of `foldlab analyze`, with underscores: `auto=True`, `transform_y="log"`.
    """
    parser, is_path = _Parser(), isinstance(table, str | os.PathLike)
    analyze_flags.add_arguments(parser)
    flags = parser.parsed([_FRAME], {"y": y, "x": x, **options})
    if is_path:
        flags.file = Path(table)
        return result_of(findings_for(flags, None, None))
    if read_options(flags) != AUTOMATIC:
        raise InputError("This table has been read already. Give the options for reading to read_table, or a path.")
    given = Reading(table if isinstance(table, Table) else table_of_frame(table), (), (), AUTOMATIC)
    return result_of(findings_for(flags, given, None))


class _Parser(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(allow_abbrev=False, add_help=False)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"The options cannot be used: {message}.")

    def parsed(self, positional: list[str], options: Mapping[str, Any]) -> argparse.Namespace:
        return self.parse_args([*positional, *(word for item in options.items() for word in self._words(*item))])

    def _words(self, name: str, value: Any) -> Iterator[str]:
        """A value is joined to its flag, so that one which starts with a dash is not taken for another."""
        flag = "--" + name.replace("_", "-")
        if (action := self._option_string_actions.get(flag)) is None:
            raise TypeError(f"There is no option named {name!r}")
        if value is None or (value is False and len(action.option_strings) == 1):
            return
        if isinstance(value, bool):
            yield flag if value else f"--no-{flag[2:]}"
            return
        items = [f"{key}={each}" for key, each in value.items()] if isinstance(value, Mapping) else value
        items = [items] if isinstance(items, str) or not hasattr(items, "__iter__") else list(items)
        repeats = isinstance(action, argparse._AppendAction)
        yield from (f"{flag}={item}" for item in (items if repeats else [",".join(map(str, items))]))
