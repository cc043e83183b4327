"""`foldlab grade` and `foldlab homework`: a CSV of marks from a folder of answers, and the copy that students get."""

import argparse
import sys
from io import BytesIO
from pathlib import Path

from ..base.problems import InputError
from ..base.progress import unreported
from ..io.export.csv_file import write_csv
from ..teaching.lessons.catalogue import SUFFIX, find_lesson
from ..teaching.lessons.copies import advice_on_copy, save_copy, student_copy
from ..teaching.lessons.homework import NOT_PROOF
from ..teaching.lessons.mark_tables import TABLES, cautions
from ..teaching.lessons.marks import marked_folder
from ..teaching.lessons.playlists import load_any

ABOUT = f"Print a CSV of marks, with a line for each file. {NOT_PROOF}"
ABOUT_COPY = "Write the copy of a lesson that students get. It offers no key."
_LESSON = "a lesson's name, or a lesson file"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help=_LESSON)
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="it holds the students' answer files")
    about = "a line for each student's file or for each question, or a file for a gradebook to import"
    parser.add_argument("--table", choices=TABLES, default="students", help=about)


def add_copy_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help=_LESSON)
    parser.add_argument("file", metavar=f"COPY{SUFFIX}", type=Path)
    parser.add_argument("--feedback", action="store_true", help="give feedback on handing in; else it is held back")


def run(options: argparse.Namespace, lessons: Path) -> str:
    lesson, text = load_any(find_lesson(options.lesson, lessons), lessons), BytesIO()
    scripts = marked_folder(lesson, options.folder, lessons.with_name("examples"))
    write_csv(text, TABLES[options.table](lesson, scripts), unreported)
    if options.table != "students" and (words := cautions(scripts)):
        print(f"foldlab: {words}", file=sys.stderr)
    return text.getvalue().decode("utf-8-sig").replace("\r\n", "\n").rstrip("\n")


def write_copy(options: argparse.Namespace, lessons: Path) -> str:
    source, path = find_lesson(options.lesson, lessons), options.file
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"The name of the file to write must end in {SUFFIX}. Give {path.stem}{SUFFIX} instead.")
    lesson = load_any(source, lessons)
    save_copy(path, student_copy(lesson, not options.feedback, lessons.with_name("examples")))
    return f"Saved {path.name}. {advice_on_copy(lesson)}"
