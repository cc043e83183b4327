"""Formulas put together from choices, for someone who does not know how they are written."""

from ..table import Column, Kind
from .row_tokens import name_in_formula, text_in_formula

_GAP_TESTS = {"is missing": "is missing", "is not missing": "is not missing"}
# By a column's kind: each test as it is written, with its words.
TESTS: dict[Kind, dict[str, str]] = {
    "number": {">=": "is at least", "<=": "is at most", ">": "is over", "<": "is under", "=": "is", "!=": "is not"}
    | _GAP_TESTS,
    "date": {">=": "is on or after", "<=": "is on or before", "=": "is", "!=": "is not"} | _GAP_TESTS,
    "category": {"=": "is", "!=": "is not", "contains": "contains"} | _GAP_TESTS,
}
# By the first column's kind. The second place is for another column.
OPERATIONS: dict[Kind, dict[str, str]] = {
    "number": {
        "{} / {}": "divided by",
        "{} * {}": "times",
        "{} + {}": "plus",
        "{} - {}": "minus",
        "log({})": "its logarithm",
        "sqrt({})": "its square root",
        "{}^2": "its square",
    },
    "date": {"{} - {}": "days since", "year({})": "its year", "month({})": "its month", "weekday({})": "its weekday"},
    "category": {"missing({})": "1 if it is missing"},
}


def needs_value(test: str) -> bool:
    return test not in _GAP_TESTS


def needs_second_column(operation: str) -> bool:
    return operation.count("{}") == 2


def condition_text(column: Column, test: str, value: str) -> str:
    """A number or a date is given as `Column.text` writes it."""
    written = value if column.kind == "number" else text_in_formula(value)
    return " ".join([name_in_formula(column.name), test, *[written] * needs_value(test)])


def joined(filter_text: str, condition: str, joiner: str) -> str:
    """The new condition applies to the whole of the old filter."""
    if not filter_text:
        return condition
    loose = joiner == "and" and any(word in filter_text.casefold() for word in ("or ", "or(", "|"))
    return f"({filter_text}) {joiner} {condition}" if loose else f"{filter_text} {joiner} {condition}"


def operation_text(operation: str, first: str, second: str) -> str:
    return operation.format(name_in_formula(first), name_in_formula(second))
