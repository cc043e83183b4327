"""Read what is sought, as it was typed."""

from ...base.problems import InputError
from ...project.seek import Aim
from .cells import parse_numbers
from .wording import quoted

_WORDS: dict[str, Aim] = {
    **dict.fromkeys(("max", "maximum", "maximise", "maximize"), "max"),
    **dict.fromkeys(("min", "minimum", "minimise", "minimize"), "min"),
}


def parse_aim(text: str) -> Aim:
    if aim := _WORDS.get(text.strip().casefold()):
        return aim
    try:
        (value,) = parse_numbers(text)
    except (InputError, ValueError):
        raise InputError(f"{quoted(text)} is nothing to seek. Give max, min, or a value of y such as 12.5.") from None
    return value
