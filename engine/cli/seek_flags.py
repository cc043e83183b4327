"""The flags that ask for the best settings."""

import argparse
import math

from ..base.problems import InputError
from ..base.wording import quoted
from ..io.read.aims import parse_aim
from ..io.read.cells import parse_cell
from ..project.project import Project
from ..project.surfaces import with_aim, with_held
from .data_flags import column_and_value


def add_seek_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group("best settings").add_argument
    flag("--seek", metavar="max|min|VALUE", help="find the inputs that give this y, within their fitted ranges")
    hold = "keep this input at a value while seeking; repeatable. With no value, it frees a project's"
    flag("--hold", action="append", default=[], metavar="COL=VALUE", help=hold)


def with_seek_flags(project: Project, options: argparse.Namespace) -> Project:
    if options.seek is not None:
        project = with_aim(project, parse_aim(options.seek) if options.seek else None)
    if options.hold and project.seek.aim is None:
        raise InputError("--hold fixes an input while the others are searched. Add --seek max, min or a value.")
    for text in options.hold:
        name, typed = column_and_value("--hold", text, project.table)
        if name not in project.inputs:
            raise InputError(f"{quoted(name)} is not an input, so it cannot be held. Add it to --x.")
        value = parse_cell(project.table.column(name), typed)
        if typed and math.isnan(value):
            raise InputError(f"{quoted(typed)} is no value to hold {quoted(name)} at. Give one like those in the rows.")
        project = with_held(project, name, value)
    return project
