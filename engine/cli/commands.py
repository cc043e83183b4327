"""`foldlab inspect`, `analyze`, `grade` and `lessons`: choosing the command, and reporting bad input."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ..base.problems import InputError
from ..io.export.figures import Press
from ..teaching.lessons.catalogue import list_lessons
from . import analyze, analyze_flags, grade, inspect


def run_command(arguments: Sequence[str], lessons_folder: Path, press: Callable[[], Press] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="foldlab")
    commands = parser.add_subparsers(dest="command", required=True)
    inspect.add_arguments(commands.add_parser("inspect", description="Show how a table is read."))
    about = "Cross-validate a table or a .foldlab project."
    analyze_flags.add_arguments(commands.add_parser("analyze", description=about))
    grade.add_arguments(commands.add_parser("grade", description=grade.ABOUT))
    commands.add_parser("lessons", description="List the lessons' names.")
    options = parser.parse_args(arguments)
    try:
        if options.command == "lessons":
            print("\n".join(entry.name for entry in list_lessons(lessons_folder)))
        elif options.command == "grade":
            print(grade.run(options, lessons_folder))
        else:
            print(inspect.run(options) if options.command == "inspect" else analyze.run(options, press))
    except InputError as error:
        print(f"foldlab: {error}", file=sys.stderr)
        return 2
    return 0
