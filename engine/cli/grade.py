"""`foldlab grade`: a CSV of marks, from a folder of students' answers."""

import argparse
from io import BytesIO
from pathlib import Path

from ..base.progress import unreported
from ..io.export.csv_file import write_csv
from ..teaching.lessons.catalogue import find_lesson
from ..teaching.lessons.homework import NOT_PROOF, graded
from ..teaching.lessons.lesson_file import load_lesson

ABOUT = f"Print a CSV of marks, with a line for each file. {NOT_PROOF}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help="a lesson's name, or a lesson file")
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="it holds the students' answer files")


def run(options: argparse.Namespace, lessons: Path) -> str:
    lesson, text = load_lesson(find_lesson(options.lesson, lessons)), BytesIO()
    write_csv(text, graded(lesson, options.folder, lessons.with_name("examples")), unreported)
    return text.getvalue().decode("utf-8-sig").replace("\r\n", "\n").rstrip("\n")
