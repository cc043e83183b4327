"""Choosing the command, such as `foldlab analyze`, and reporting bad input."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ..base.problems import InputError
from ..io.export.figures import Press
from ..teaching.lessons.catalogue import list_lectures, list_lessons
from . import analyze, analyze_flags, batch, grade, inspect


def run_command(arguments: Sequence[str], lessons_folder: Path, press: Callable[[], Press] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="foldlab")
    commands = parser.add_subparsers(dest="command", required=True)
    inspect.add_arguments(commands.add_parser("inspect", description="Show how a table is read."))
    about = "Cross-validate a table or a .foldlab project."
    analyze_flags.add_arguments(commands.add_parser("analyze", description=about))
    batch.add_arguments(commands.add_parser("batch", description=batch.ABOUT))
    grade.add_arguments(commands.add_parser("grade", description=grade.ABOUT))
    grade.add_copy_arguments(commands.add_parser("homework", description=grade.ABOUT_COPY))
    lessons = commands.add_parser("lessons", description="List the lessons' names.")
    lessons.add_argument("--lectures", action="store_true", help="list the lectures instead")
    options = parser.parse_args(arguments)
    try:
        if options.command == "lessons":
            entries = list_lectures(lessons_folder) if options.lectures else list_lessons(lessons_folder)
            print("\n".join(entry.name for entry in entries))
        elif options.command == "homework":
            print(grade.write_copy(options, lessons_folder))
        elif options.command == "batch":
            print(batch.run(options))
        elif options.command == "grade":
            print(grade.run(options, lessons_folder))
        else:
            print(inspect.run(options) if options.command == "inspect" else analyze.run(options, press))
    except InputError as error:
        print(f"foldlab: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # whoever was reading, such as `head`, has all that it wants
        return 0
    return 0
