"""`foldlab slides`. It draws, so unlike the other commands it lies outside the engine. It needs no display."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEventLoop

from engine.base.problems import InputError
from engine.io.save.atomic import write_bytes
from engine.teaching.lessons.catalogue import find_lesson
from engine.teaching.lessons.copies import refuse_copy
from engine.teaching.lessons.playlists import load_any
from resources import LESSONS

from ..plots.press import QtPress
from .slides import Printer


def run_slides(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="foldlab slides", description="Write a lesson as a PDF.")
    parser.add_argument("lesson", metavar="LESSON", help="a lesson's name, or a lesson file")
    parser.add_argument("file", metavar="FILE.pdf", type=Path)
    parser.add_argument("--worksheet", action="store_true", help="for printing, with room to write")
    parser.add_argument("--answers", action="store_true", help="with the answer to each marked question")
    options = parser.parse_args(arguments)
    try:
        if options.file.suffix.lower() != ".pdf":  # so that a slip cannot overwrite a lesson
            raise InputError(f"The name of the file to write must end in .pdf. Give {options.file.stem}.pdf instead.")
        lesson = load_any(find_lesson(options.lesson, LESSONS), LESSONS)
        if options.answers:
            refuse_copy(lesson)
        QtPress()
        printer, loop, made = Printer(lesson, options.worksheet, options.answers), QEventLoop(), list[bytes]()
        printer.finished.connect(made.append)
        printer.finished.connect(loop.quit)
        loop.exec()
        write_bytes(options.file, made[0])
    except InputError as error:
        print(f"foldlab: {error}", file=sys.stderr)
        return 2
    return 0
