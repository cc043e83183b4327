"""Several analyses of one table. A project is the open one, and carries the others without the rows that all share."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from ..base.problems import InputError
from ..data.table import Table
from .changes import NO_ROWS, Changes
from .project import Project, Source

MOST_TABS = 20
# What belongs to the table, as a tab that is not open holds it.
SHARED: dict[str, Any] = {
    "table": Table(()),
    "source": Source("", ""),
    "dealt_rows": 0,
    "excluded": NO_ROWS,
    "deleted": NO_ROWS,
    "filter": "",
    "changes": Changes(),
    "test_rows": None,
}


def every_tab(project: Project) -> list[Project]:
    """In order, each as a project by itself."""
    shared = {name: getattr(project, name) for name in SHARED}
    tabs = [replace(other, **shared) for other in project.other_tabs]
    return [*tabs[: project.tab], replace(project, other_tabs=(), tab=0), *tabs[project.tab :]]


def joined(tabs: Sequence[Project], shown: int) -> Project:
    """The rows are those of the one that is shown."""
    others = tuple(replace(tab, **SHARED, refitted=False) for at, tab in enumerate(tabs) if at != shown)
    return replace(tabs[shown], other_tabs=others, tab=shown)


def with_tab_shown(project: Project, shown: int) -> Project:
    return project if shown == project.tab else joined(every_tab(project), shown)


def with_new_tab(project: Project) -> Project:
    """It starts as a copy of the open one."""
    tabs = every_tab(project)
    if len(tabs) >= MOST_TABS:
        raise InputError(f"A project can hold {MOST_TABS} analyses. Close one first.")
    return joined([*tabs, replace(tabs[project.tab], title="", pins=())], len(tabs))


def without_tab(project: Project, closed: int) -> Project:
    """The last one stays."""
    tabs = [tab for at, tab in enumerate(every_tab(project)) if at != closed]
    return joined(tabs, min(project.tab - (closed < project.tab), len(tabs) - 1)) if tabs else project


def with_tab_title(project: Project, at: int, title: str) -> Project:
    tabs = every_tab(project)
    tabs[at] = replace(tabs[at], title=" ".join(title.split()))
    return joined(tabs, project.tab)


def in_each_tab(project: Project, edit: Callable[[Project], Project | None]) -> Project:
    """For a change to the table that every analysis must follow. One that cannot, and gives None, is closed."""
    edited = {at: new for at, tab in enumerate(every_tab(project)) if (new := edit(tab))}
    return joined(list(edited.values()), list(edited).index(project.tab))
