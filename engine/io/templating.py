"""Filling in the files under templates/. In HTML, every value is escaped unless the template marks it safe."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.wording import capitalised, counted, listed, rounded

if TYPE_CHECKING:
    import jinja2


def filled(template: str, /, **values: object) -> str:
    return _compiled(template).render(values)


@cache
def _compiled(template: str) -> "jinja2.Template":
    return environment().get_template(template)


def environment() -> "jinja2.Environment":
    import jinja2

    found = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(default_for_string=False),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    found.filters.update(capitalised=capitalised, counted=counted, listed=listed, rounded=rounded)
    return found
