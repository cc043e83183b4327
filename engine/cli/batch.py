"""`foldlab batch`: a project repeated on a folder of tables."""

import argparse
import io
from pathlib import Path

from ..base.progress import unreported
from ..io.batch import by_file, by_result, run_batch, tables_in
from ..io.export.csv_file import write_csv
from ..io.save.project_file import load_project

ABOUT = "Repeat a project on each table in a folder, and print a CSV with one row for each file."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, help="a .foldlab project")
    parser.add_argument("folder", type=Path, help="tables with the same columns as the project's")
    parser.add_argument("--long", action="store_true", help="one row for each parameter and each unknown")


def run(options: argparse.Namespace) -> str:
    results = list(run_batch(load_project(options.project)[0], tables_in(options.folder)))
    grid, written = (by_result if options.long else by_file)(results), io.BytesIO()
    write_csv(written, [field.column for field in grid.fields], unreported)
    return written.getvalue().decode("utf-8-sig").replace("\r\n", "\n").removesuffix("\n")
