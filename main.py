"""Foldlab's entry point: the window, or a command that needs no display."""

import argparse
import builtins
import gc
import io
import os
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.io.export.figures import Press

_PLAIN_IMPORT = builtins.__import__
USAGE = """foldlab [FILE] [--present]          the window, on a table or a .foldlab project
       foldlab --lesson NAME [--present]   the window, on a lesson
       foldlab lessons                     the lessons' names
       foldlab slides LESSON FILE.pdf      a lesson as slides, or as a worksheet
       foldlab homework LESSON COPY.lesson the copy of a lesson that students get
       foldlab grade LESSON FOLDER         a CSV of marks, from students' answers
       foldlab register [--remove]         put it among your apps, to open its files
       foldlab inspect FILE [--json]       how a table is read
       foldlab batch PROJECT FOLDER        one analysis of every table in it, as a CSV
       foldlab analyze FILE [options]      cross-validate without a display"""


def press() -> "Press":
    """The engine cannot draw, and only a command that does should wait for Qt."""
    from gui.plots.press import QtPress

    return QtPress()


def main() -> int:
    # `engine` and `gui` are imported from here, so that they are never installed as top-level names.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    # The engine works in cache-sized blocks, where more threads only take the core that the window needs.
    for limit in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(limit, "1")
    arguments = sys.argv[1:]
    if arguments[:1] == ["--readstat"]:  # a download runs itself to read an SPSS or Stata file
        from engine.io.read.readstat_process import serve

        return serve(*arguments[1:])
    if arguments[:1] in (["inspect"], ["analyze"], ["batch"], ["lessons"], ["grade"], ["homework"]):
        from engine.cli.commands import run_command
        from resources import LESSONS

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        return run_command(arguments, LESSONS, press)

    gc.disable()  # importing makes no garbage, and Qt's objects must be collected on this thread
    if arguments[:1] == ["slides"]:
        from gui.classroom.slides_command import run_slides

        return run_slides(arguments[1:])

    if arguments in (["register"], ["register", "--remove"]):
        return register("--remove" in arguments)
    return window(arguments)


def register(remove: bool) -> int:
    from engine.base.problems import InputError
    from gui.shell import desktop

    try:
        print(desktop.register(remove))
    except InputError as error:
        print(f"foldlab: {error}", file=sys.stderr)
        return 2
    return 0


def window(arguments: list[str]) -> int:
    from gui.shell.startup import begin_log, report_failure

    begin_log()
    parser = argparse.ArgumentParser(prog="foldlab", usage=USAGE)
    start = parser.add_mutually_exclusive_group()
    start.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table, project or lesson to open")
    start.add_argument("--lesson", metavar="NAME", help="a lesson's name, or a lesson file")
    parser.add_argument("--present", action="store_true", help="start in presenter mode")
    options = parser.parse_args(arguments)
    try:
        import PySide6.QtCore  # noqa: F401

        # PySide's own hook reads the source of every later module, to look for a feature that none of them uses.
        builtins.__import__ = _PLAIN_IMPORT
        from gui.shell.application import run_window

        return run_window(options.file, options.lesson, options.present)
    except Exception as error:
        report_failure(f"{type(error).__name__}: {error}", traceback.format_exc())
        return 1


if __name__ == "__main__":
    sys.exit(main())
