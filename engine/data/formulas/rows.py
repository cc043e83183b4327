"""Formulas of one row's cells: a filter such as `species = "Adelie" and mass > 3000`, or a computed column."""

import re
from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Bools, Floats
from ...base.problems import InputError
from ..months import days_of_parts, month_numbers
from ..table import FURTHEST_DAY, Column, Kind, Table
from . import operands
from .operands import COMPARISONS, GAP_WORDS, HOLDS, Operand
from .parser import CONSTANTS, MAX_CHARACTERS, MAX_NESTING, NUMBER, FormulaError, Parser, Token
from .row_tokens import KEYWORDS, name_in_formula, row_tokens
from .syntax import FUNCTIONS, Call, Input, Negation, Node, Number, Operation, evaluate

DATE_PARTS: dict[str, Callable[[np.typing.NDArray[np.datetime64]], Floats]] = {
    "year": lambda moments: moments.astype("datetime64[Y]").astype(float) + 1970,
    "month": lambda moments: moments.astype("datetime64[M]").astype(float) % 12 + 1,
    "weekday": lambda moments: (moments.astype("datetime64[D]").astype(float) + 3) % 7 + 1,
}
# Each function that only a row formula has: the fewest and the most arguments, and an example.
ROW_FUNCTIONS = {
    "if": (3, 3, 'if(mass > 4000, "heavy", "light")'),
    "missing": (1, 1, "missing(mass)"),
    "min": (2, 50, "min(length, depth)"),
    "max": (2, 50, "max(length, depth)"),
    "date": (2, 3, "date(year, month, day)"),
    **{part: (1, 1, f"{part}(date)") for part in DATE_PARTS},
}
_ARITHMETIC = ("+", "-", "*", "/", "^")
_DATE_ARITHMETIC: dict[tuple[Kind, str, Kind], Kind] = {
    ("date", "-", "date"): "number",
    ("date", "-", "number"): "date",
    ("date", "+", "number"): "date",
    ("number", "+", "date"): "date",
}


def computed_column(name: str, text: str, table: Table, strict: bool = False) -> Column:
    """A gap where the formula is undefined. If `strict`, a level that its column lacks is a mistake."""
    result = _RowParser(text, table, strict).whole().column
    values = np.broadcast_to(result.values, table.row_count).astype(float)
    return Column(name, result.kind, values, result.levels, formula=text)


def rows_meeting(text: str, table: Table, strict: bool = False) -> Bools:
    """A row that a gap leaves in doubt does not meet the condition."""
    parser = _RowParser(text, table, strict)
    return np.broadcast_to(parser.truth(parser.whole()) == 1, table.row_count)


def columns_named(text: str, table: Table) -> tuple[str, ...]:
    return tuple(dict.fromkeys(mention.name for mention in _mentions(text, table)))


def with_names(text: str, table: Table, names: Mapping[str, str]) -> str:
    """The formula after some of the table's columns have been renamed."""
    for mention in reversed(_mentions(text, table)):
        if mention.name in names:
            text = text[: mention.start] + name_in_formula(names[mention.name]) + text[mention.end :]
    return text


class _Mention(Struct, frozen=True):
    name: str
    start: int
    end: int


def _mentions(text: str, table: Table) -> list[_Mention]:
    parser = _RowParser(text, table, strict=False, rows=slice(0))
    parser.whole()
    return parser.mentions


class _RowParser(Parser):
    """Or, then and, then not, then a comparison, then arithmetic.

    Whatever is not arithmetic is worked out as it is read, and enters the tree as one more input.
    """

    most_tokens = 1000

    def __init__(self, text: str, table: Table, strict: bool, rows: slice = slice(None)) -> None:
        if len(text) > MAX_CHARACTERS:
            raise FormulaError(f"The formula is over {MAX_CHARACTERS:,} characters long. Shorten it.", 0, len(text))
        super().__init__(text, (), row_tokens(text, table.by_name))
        self.table, self.strict, self.rows = table, strict, rows
        self.operands: list[Operand] = []
        self.mentions: list[_Mention] = []

    def whole(self) -> Operand:
        result = self.either()
        if self.next.kind != "end":
            raise self.misplaced()
        return result

    def misplaced(self) -> FormulaError:
        token = self.next
        if token.kind == "stray" and token.text[0] in "\"'“”„‘’`[":
            return self.mistake(f"This {'bracket' if token.text[0] == '[' else 'quote'} is never closed. Close it.")
        remedy = "Put an operator before it, such as *, = or and. Text with spaces goes in quotes."
        if token.text == ",":
            remedy = "Write numbers as 1234.5, and join conditions with and or or."
        elif token.kind in ("stray", "symbol"):
            remedy = "Remove it."
        return self.mistake(f"“{self.text[token.start : token.end]}” does not belong here. {remedy}")

    def either(self) -> Operand:
        start, result = self.next, self.both()
        while self.take("or"):
            result = self.condition(operands.either(self.truth(result), self.truth(self.both())), start)
        return result

    def both(self) -> Operand:
        start, result = self.next, self.negated()
        while self.take("and"):
            result = self.condition(operands.both(self.truth(result), self.truth(self.negated())), start)
        return result

    def negated(self) -> Operand:
        start, flips = self.next, 0
        while self.take("not"):
            flips += 1
        result = self.comparison()
        return self.condition(np.abs(flips % 2 - self.truth(result)), start) if flips else result

    def comparison(self) -> Operand:
        start, left = self.next, self.operand()
        if self.next.kind == "symbol" and self.next.text in ("is", "not", "in", "between", "contains"):
            return self.condition(self.in_words(left), start)
        links = []
        while operator := self.take(*COMPARISONS):  # 1 < x <= 5 is a chain
            right = self.operand_beside(left)
            links.append(operands.compared(operator, left, right, self.strict))
            left = right
        return self.condition(reduce(operands.both, links), start) if links else left

    def in_words(self, left: Operand) -> Floats:
        after_is, negated = self.take("is"), self.take("not")
        if self.take("in"):
            holds = operands.among(left, self.options(left), self.strict)
        elif self.take("contains"):
            holds = operands.containing(left, self.operand_beside(left))
        elif self.take("between"):
            above = operands.compared(">=", left, self.operand_beside(left), self.strict)
            if not self.take("and"):
                raise self.mistake("“between” needs two ends, as in between 1 and 5.")
            holds = operands.both(above, operands.compared("<=", left, self.operand_beside(left), self.strict))
        elif after_is and self.next.kind == "word" and self.next.text.lower() in GAP_WORDS:
            self.advance()
            holds = np.isnan(left.values).astype(float)
        elif after_is:
            holds = operands.among(left, [self.operand_beside(left)], self.strict)
        else:
            raise self.mistake("After “not”, write in, between or contains. For “not equal”, use !=.")
        return 1 - holds if negated else holds

    def options(self, left: Operand) -> list[Operand]:
        opening = self.next
        if not self.take("("):
            raise self.mistake('“in” needs a list in brackets, as in ("a", "b").')
        options = [self.operand_beside(left)]
        while self.take(","):
            options.append(self.operand_beside(left))
        self.close(opening)
        return options

    def operand_beside(self, left: Operand) -> Operand:
        """Beside a category, a word or a number is a level even without quotes."""
        token = self.next
        is_call = token.kind == "word" and self.tokens[self.position + 1].text == "("
        if token.kind not in ("text", "word", "number", "date") or is_call:
            return self.operand()
        is_column = token.kind == "word" and self.column_called(token.text) and token.text not in left.column.levels
        is_gap = token.kind == "word" and token.text.lower() in GAP_WORDS
        if token.kind == "text" or (not is_column and (left.kind == "category" or is_gap)):
            return self.typed_text(self.advance())
        return self.operand()

    def operand(self) -> Operand:
        start, tree = self.next, self.sum()
        if isinstance(tree, Input):
            return self.operands[tree.index]
        kind = self.kind_of(tree)
        with np.errstate(all="ignore"):
            values = evaluate(tree, {index: operand.values for index, operand in enumerate(self.operands)})
        values = np.where(np.abs(values) < (FURTHEST_DAY if kind == "date" else np.inf), values, np.nan)
        result = self.result(Column("", kind, values), start)
        is_number = re.fullmatch(f"[-+]?{NUMBER}", result.column.name)
        return replace(result, literal=result.column.name) if is_number else result

    def kind_of(self, node: Node, depth: int = 0) -> Kind:
        """Of a piece of arithmetic. Text takes no part in it, and a date only in sums."""
        if depth > 10 * MAX_NESTING:
            raise FormulaError("This formula is too long. Split it into several.", 0, len(self.text))
        match node:
            case Number():
                return "number"
            case Input(index):
                operand = self.operands[index]
                if operand.kind == "category":
                    remedy = (
                        "A column's name goes in [brackets]." if operand.literal else "Compare it with = or in (…)."
                    )
                    raise operand.mistake(f"“{operand.column.name}” is text, so it cannot be calculated with. {remedy}")
                return operand.kind
            case Operation(operator, left, right):
                kinds = self.kind_of(left, depth + 1), operator, self.kind_of(right, depth + 1)
                if "date" not in kinds or kinds in _DATE_ARITHMETIC:
                    return _DATE_ARITHMETIC.get(kinds, "number")
            case Negation(inner) | Call(_, inner):
                if self.kind_of(inner, depth + 1) == "number":
                    return "number"
        date = next(operand for operand in reversed(self.operands) if operand.kind == "date")
        raise date.mistake("A date can only be moved by days, or subtracted. Use date - 2024-01-01, or year(date).")

    def atom(self) -> Node:
        token = self.next
        if token.kind == "end":
            raise self.mistake("The formula stops early. Finish it with a value or a column.")
        following, typed = self.tokens[self.position + 1], self.text[token.start : token.end]
        if token.kind == "stray":
            raise self.misplaced()
        if token.kind == "date":
            days = operands.days_of(operands.moment_of(self.advance().text, token.start, token.end))
            return self.entered(Operand(Column(typed, "date", np.array(days)), token.start, token.end, typed))
        if token.kind == "text":
            # SQL puts a column's name in quotes. Only beside an operator can that not be meant as text.
            before = self.tokens[self.position - 1].text in _ARITHMETIC
            operated = before or following.text in (*_ARITHMETIC, *COMPARISONS, "is", "not", "in", "between")
            self.advance()
            is_name = operated and token.text in self.table.by_name
            return self.named(token) if is_name else self.entered(self.typed_text(token))
        if token.kind == "symbol" and token.text in KEYWORDS and typed in self.table.by_name:
            return self.named(replace(self.advance(), text=typed))
        if token.kind == "word" and following.kind == "symbol" and following.text == "(":
            if token.text.lower() in ROW_FUNCTIONS:
                return self.entered(self.call())
            if token.text.lower() not in FUNCTIONS:
                functions = ", ".join([*FUNCTIONS, *ROW_FUNCTIONS])
                raise self.mistake(f"“{token.text}” is not a function of one row. Use one of: {functions}.")
        return super().atom()

    def closed(self, opening: Token) -> Node:
        inner = self.either()
        self.close(opening)
        return Number(float(inner.values)) if inner.kind == "number" and _is_constant(inner) else self.entered(inner)

    def close(self, opening: Token) -> None:
        if self.next.kind != "end" and self.next.text != ")":
            raise self.misplaced()
        super().close(opening)

    def call(self) -> Operand:
        token, opening = self.advance(), self.advance()
        function, arguments = token.text.lower(), [self.either()]
        while self.take(","):
            arguments.append(self.either())
        self.close(opening)
        fewest, most, example = ROW_FUNCTIONS[function]
        if not fewest <= len(arguments) <= most:
            raise self.mistake(f"“{token.text}” works on the cells of one row. Write it as in {example}.", token)
        first = arguments[0]
        if function == "if":
            return self.result(operands.chosen(self.truth(first), *arguments[1:]), token)
        if function == "missing":
            return self.condition(np.isnan(first.values).astype(float), token)
        if function == "date":
            return self.result(_date_of(arguments, example), token)
        needed: Kind = "date" if function in DATE_PARTS or first.kind == "date" else "number"
        for argument in arguments:
            if argument.kind != needed:
                raise argument.mistake(f"“{token.text}” needs {HOLDS[needed]}. Write it as in {example}.")
        if function in DATE_PARTS:
            parts = np.where(np.isnan(first.values), np.nan, DATE_PARTS[function](operands.moments_of(first.values)))
            return self.result(Column("", "number", parts), token)
        extreme = reduce(np.minimum if function == "min" else np.maximum, (argument.values for argument in arguments))
        return self.result(Column("", needed, extreme), token)

    def named(self, token: Token) -> Node:
        column = self.column_called(token.text)
        if column is None and token.text in CONSTANTS:
            return Number(CONSTANTS[token.text])
        if column is None and token.text.lower() in FUNCTIONS:
            raise self.mistake(f"“{token.text}” needs brackets, as in {token.text}(x).", token)
        try:
            column = column or self.table.column(token.text)
        except InputError as error:
            raise self.mistake(str(error), token) from None
        self.mentions.append(_Mention(column.name, token.start, token.end))
        return self.entered(Operand(replace(column, values=column.values[self.rows]), token.start, token.end))

    def column_called(self, name: str) -> Column | None:
        return self.table.by_name.get(name) if name in CONSTANTS else self.table.find(name)

    def truth(self, operand: Operand) -> Floats:
        """A column of ones and zeros serves as a condition."""
        values = operand.values
        is_flag = operand.kind == "number" and not _is_constant(operand)
        if is_flag and self.strict:
            is_flag = bool(np.all((values == 0) | (values == 1) | np.isnan(values)))
        if operand.is_condition or is_flag:
            return np.abs(np.sign(values))
        remedy = 'Compare a column with a value, as in mass > 3000 or kind in ("a", "b").'
        raise operand.mistake(f"“{operand.column.name}” is not a condition. {remedy}")

    def typed_text(self, token: Token) -> Operand:
        column = Column(
            token.text, "category", np.array(0.0 if token.text else np.nan), (token.text,) * bool(token.text)
        )
        return Operand(column, token.start, token.end, token.text)

    def condition(self, values: Floats, start: Token) -> Operand:
        return replace(self.result(Column("", "number", values), start), is_condition=True)

    def result(self, column: Column, start: Token) -> Operand:
        """What has been read since `start`, under the name of its own text."""
        end = self.tokens[self.position - 1].end
        return Operand(replace(column, name=self.text[start.start : end]), start.start, end)

    def entered(self, operand: Operand) -> Node:
        self.operands.append(operand)
        return Input(len(self.operands) - 1)


def _date_of(arguments: list[Operand], example: str) -> Column:
    for at, argument in enumerate(arguments):
        if argument.kind != "number" and (at, argument.kind) != (1, "category"):
            raise argument.mistake(f"“date” needs numbers, or a month's name. Write it as in {example}.")
    year, month, *day = arguments
    return Column(
        "", "date", days_of_parts(year.values, month_numbers(month.column), day[0].values if day else np.ones(()))
    )


def _is_constant(operand: Operand) -> bool:
    return operand.values.ndim == 0 and not operand.is_condition
