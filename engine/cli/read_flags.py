"""The flags that override how a table is read."""

import argparse
from typing import get_args

from ..data.read_as import DateOrder, DecimalMark
from ..data.table import Kind
from ..io.read.options import NO_HEADER, SEPARATORS, ReadOptions

DECIMAL_MARKS: dict[str, DecimalMark] = {"point": ".", "comma": ",", ".": ".", ",": ","}


def add_read_flags(parser: argparse.ArgumentParser) -> None:
    flags = parser.add_argument_group("reading the table", "Each is detected unless you set it.")
    flags.add_argument("--sheet", metavar="NAME", help="the workbook's sheet")
    flags.add_argument("--range", metavar="CELLS", help="the table's cells, as in B3:D20; B3:D runs to its end")
    flags.add_argument("--encoding", metavar="NAME", help="a text file's encoding, as in cp1251 or shift_jis")
    flags.add_argument("--separator", type=_separator, metavar="S", help=f"{', '.join(SEPARATORS)}, or one character")
    flags.add_argument("--decimal", choices=DECIMAL_MARKS, metavar="{point,comma}", help="the decimal mark")
    flags.add_argument("--header-row", type=_header_row, metavar="N", help="the row of names, from 1, or none")
    flags.add_argument("--date-order", choices=get_args(DateOrder), help="the order of day, month and year")
    flags.add_argument(
        "--kind",
        type=_kind,
        action="append",
        default=[],
        metavar="COL=KIND",
        help="number, date or category; repeatable",
    )
    flags.add_argument(
        "--missing", action="append", default=[], metavar="MARK", help="another mark for a missing cell; repeatable"
    )
    flags.add_argument("--keep-codes", action="store_true", help="read codes such as -999 as numbers, not as missing")


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        sheet=args.sheet,
        cell_range=args.range,
        encoding=args.encoding,
        separator=args.separator,
        decimal=DECIMAL_MARKS.get(args.decimal),
        header_row=args.header_row,
        date_order=args.date_order,
        kinds=dict(args.kind),
        missing_marks=tuple(args.missing),
        keep_codes=args.keep_codes,
    )


def _separator(text: str) -> str:
    separator = "\t" if text == r"\t" else SEPARATORS.get(text, text)
    if text not in SEPARATORS and len(separator) != 1:
        raise argparse.ArgumentTypeError(f"give one character, or one of: {', '.join(SEPARATORS)}")
    return separator


def _header_row(text: str) -> int:
    if text == "none":
        return NO_HEADER
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a row number from 1, or none")
    return int(text)


def _kind(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if not name or kind not in get_args(Kind):
        raise argparse.ArgumentTypeError("write COL=number, COL=date or COL=category")
    return name, kind
