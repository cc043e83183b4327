"""How the engine tells the user that something is wrong, or worth knowing."""

import re
from collections.abc import Iterable

from msgspec import Struct


class InputError(ValueError):
    """Input that cannot be used. The message gives the cause, then a remedy.

    `topic` lets the window show the message beside its cause: "data", "model" or "validation".
    """

    def __init__(self, message: str, topic: str = "data") -> None:
        super().__init__(message)
        self.topic = topic


class Notice(Struct, frozen=True):
    """A warning with a stable code for programs and a plain message for people."""

    code: str
    message: str


def merged(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    """One for each code. A sentence that several share, usually the remedy, is said once, where it stood last."""
    sentences: dict[str, list[str]] = {}
    for notice in notices:
        sentences.setdefault(notice.code, []).extend(re.split(r"(?<=\.) (?=[A-Z“])", notice.message))
    return tuple(Notice(code, " ".join(reversed(dict.fromkeys(reversed(own))))) for code, own in sentences.items())
