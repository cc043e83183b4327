"""Flags made from declared settings."""

import argparse
from collections.abc import Mapping
from typing import Any

from ..base.problems import InputError
from ..base.settings import Setting

_NONE = "none"  # takes back a project's choice
_METAVARS = {
    "column": "COL",
    "formulas": "LIST",
    "curve": "NAME|FORMULA",
    "values": "LIST",
    "share": "F",
    "weights": "COL|FORMULA",
    "level": "VALUE",
    "": "N",
}


def add_flags(group: argparse._ArgumentGroup, settings: Mapping[str, Setting]) -> None:
    for name, setting in settings.items():
        default = setting.unset.lower() if setting.default is None else setting.default
        help = setting.help + ("" if default == "" or setting.kind is bool else f" ({default})")
        how: dict[str, Any] = {"type": setting.kind, "metavar": _METAVARS[setting.holds]}
        if setting.kind is bool:
            how = {"action": argparse.BooleanOptionalAction}
        elif setting.choices:
            how = {"choices": [*setting.choices, *[_NONE] * setting.optional]}
        group.add_argument(setting.flag, dest=name, help=help.replace("%", "%%"), **how)


def given_flags(options: argparse.Namespace, settings: Mapping[str, Setting]) -> dict[str, Any]:
    given = {name: value for name in settings if (value := getattr(options, name)) is not None}
    return {name: None if settings[name].choices and value == _NONE else value for name, value in given.items()}


def with_implied(given: dict[str, Any], choice: str, implied: Mapping[str, str]) -> dict[str, Any]:
    """A flag that belongs to one method or family selects it, and is refused beside another."""
    for flag, value in implied.items():
        if flag in given and given.setdefault(choice, value) != value:
            cause = f"--{flag.replace('_', '-')} belongs to --{choice} {value}, not {given[choice]}."
            raise InputError(f"{cause} Leave one of them out.")
    return given
