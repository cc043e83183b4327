"""`foldlab inspect`, `analyze` and `lessons`: choosing the command, and reporting bad input."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ..base.problems import InputError
from ..io.export.figures import Draw
from ..teaching.lessons.catalogue import list_lessons
from . import analyze, inspect


def run_command(arguments: Sequence[str], lessons_folder: Path, draw: Draw | None = None) -> int:
    parser = argparse.ArgumentParser(prog="foldlab")
    commands = parser.add_subparsers(dest="command", required=True)
    inspect.add_arguments(commands.add_parser("inspect", description="Show how a table is read."))
    analyze.add_arguments(commands.add_parser("analyze", description="Cross-validate a table or a .foldlab project."))
    commands.add_parser("lessons", description="List the lessons' names.")
    options = parser.parse_args(arguments)
    try:
        if options.command == "lessons":
            print("\n".join(entry.name for entry in list_lessons(lessons_folder)))
        else:
            print(inspect.run(options) if options.command == "inspect" else analyze.run(options, draw))
    except InputError as error:
        print(f"foldlab: {error}", file=sys.stderr)
        return 2
    return 0
