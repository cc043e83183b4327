"""How the engine tells the user that something is wrong, or worth knowing."""

from dataclasses import dataclass


class InputError(ValueError):
    """Input that cannot be used. The message gives the cause, then a remedy.

    `topic` lets the window show the message beside its cause: "data", "model" or "validation".
    """

    def __init__(self, message: str, topic: str = "data") -> None:
        super().__init__(message)
        self.topic = topic


@dataclass(frozen=True)
class Notice:
    """A warning with a stable code for programs and a plain message for people."""

    code: str
    message: str
