"""One note."""

from msgspec import Struct

from ...project.project import Project


class Note(Struct, frozen=True):
    kind: str
    sentence: str
    messages: tuple[str, ...]  # every warning that it stands for, in full
    action: str = ""
    remedy: Project | None = None  # the project once the action is taken
    page: str = ""  # the page that the action turns to
