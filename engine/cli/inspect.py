"""`foldlab inspect`: how a table is read."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import asdict

from ..base.wording import counted
from ..data.table import Column, date_text
from ..io.read.options import DECIMAL_WORDS, separator_name
from ..io.read.outcome import Reading
from ..io.read.reading import read_table
from .read_flags import add_read_flags, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a table in text, a workbook, Parquet, JSON, SPSS, Stata or Prism"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_read_flags(parser)


def run(args: argparse.Namespace) -> str:
    reading = read_table(args.file, read_options(args))
    summary = {
        "rows": reading.table.row_count,
        "columns": [_summary(column) for column in reading.table.columns],
        "warnings": [asdict(notice) for notice in reading.notices],
        "sheets": reading.sheets,
        "read_as": _read_as(reading),
    }
    return json.dumps(summary, indent=2, allow_nan=False) if args.json else _as_text(summary)


def _read_as(reading: Reading) -> dict[str, str | int | None]:
    """The options that were used, spelled as the flags take them."""
    options = reading.options
    return {
        "sheet": options.sheet,
        "separator": options.separator and separator_name(options.separator),
        "decimal": options.decimal and DECIMAL_WORDS[options.decimal],
        "header_row": (options.header_row or "none") if reading.has_layout else None,
        "date_order": options.date_order,
        "range": options.cell_range,
        "encoding": options.encoding,
    }


def _summary(column: Column) -> dict[str, Any]:
    values = column.values[~np.isnan(column.values)]
    summary: dict[str, Any] = {"name": column.name, "kind": column.kind, "missing": len(column.values) - len(values)}
    if column.label:
        summary["label"] = column.label
    if column.kind == "category":
        return summary | {"levels": len(column.levels)}
    if not len(values):
        return summary | dict.fromkeys(("mean", "min", "max") if column.kind == "number" else ("min", "max"))
    low, high = float(values.min()), float(values.max())
    if column.kind == "date":
        return summary | {"min": date_text(low, column.has_times), "max": date_text(high, column.has_times)}
    # Scaling by a power of two is exact, and keeps the sum of huge values finite.
    scale = 2.0**64 if max(-low, high) > 1e280 else 1.0
    return summary | {"mean": min(high, max(low, float(np.mean(values / scale)) * scale)), "min": low, "max": high}


def _as_text(summary: dict[str, Any]) -> str:
    read_as = [f"{name.replace('_', ' ')}: {value}" for name, value in summary["read_as"].items() if value]
    size = f"{counted(summary['rows'], 'row')}, {counted(len(summary['columns']), 'column')}"
    lines = [f"{size} ({'; '.join(read_as)})" if read_as else size]
    if len(summary["sheets"]) > 1:
        lines.append(f"Sheets: {', '.join(summary['sheets'])}")
    rows = [("column", "kind", "missing", "values")]
    rows += [(column["name"], column["kind"], str(column["missing"]), _values(column)) for column in summary["columns"]]
    width = min(40, max(len(row[0]) for row in rows))
    lines += ["", *(f"{name:<{width}}  {kind:<8}  {missing:>7}  {values}" for name, kind, missing, values in rows)]
    if summary["warnings"]:
        lines += ["", *(f"Warning ({warning['code']}): {warning['message']}" for warning in summary["warnings"])]
    return "\n".join(lines)


def _values(column: dict[str, Any]) -> str:
    if column["kind"] == "category":
        return counted(column["levels"], "level")
    if column["min"] is None:
        return "none"
    if column["kind"] == "date":
        return f"{column['min']} to {column['max']}"
    return f"{column['min']:.10g} to {column['max']:.10g}, mean {column['mean']:.6g}"
