"""Filling in the files under templates/. In HTML, every value is escaped unless the template marks it safe."""

from pathlib import Path

from ...base.wording import capitalised, counted, listed, rounded


def filled(template: str, /, **values: object) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(capitalised=capitalised, counted=counted, listed=listed, rounded=rounded)
    return environment.get_template(template).render(values)
