"""The equation for a computer: an Excel formula and a Python function."""

import keyword
import re
import unicodedata
from collections.abc import Iterable

from ...base.problems import InputError
from ...base.wording import listed
from ...models.terms import Wave
from .digits import MOST_DIGITS, significant
from .equation import Equation
from .notation import Notation

EXCEL_CHARACTERS = 8192
_EXCEL_TEXT = 120  # a quoted text holds 255 UTF-16 units
_TERMS_ADDED_IN_LINE = 200  # Python's compiler recurses once for each + in an expression

_DAYS = """def days(when):
    # Takes dates, text such as "2024-03-01 12:00", or a count of days.
    when = np.asarray(when)
    if when.dtype.kind in "iuf":
        return when.astype(float)
    return (when.astype("datetime64[us]") - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")


"""


class Excel(Notation):
    """The inputs are read from A2, B2 and so on."""

    plus, minus, pi = "+", "-", "PI()"

    def __init__(self, equation: Equation) -> None:
        super().__init__(equation)
        self.cells = {index: f"{_column_letters(position)}2" for position, index in enumerate(equation.inputs)}

    def whole(self) -> str:
        total, spread = (
            "".join(self.summands(self.equation.rounder.for_code().terms)),
            self.number(self.equation.spread),
        )
        if self.equation.power != 1:
            total = f"{self.number(self.equation.power)}*({total})"
        restored = {"log": f"{spread}*EXP({total})", "sqrt": f"{spread}+({total})^2", "logit": f"1/(1+EXP(-({total})))"}
        formula = "=" + restored.get(self.equation.scale or "", total)
        if len(formula) > EXCEL_CHARACTERS:
            cause = f"This formula has {len(formula):,} characters, and Excel takes {EXCEL_CHARACTERS:,}."
            raise InputError(f"{cause} Copy it as Python, or choose a simpler model.", "model")
        return formula

    def legend(self) -> list[str]:
        variables = self.equation.variables
        cells = [f"“{variables[index].name}” in {cell}" for index, cell in self.cells.items()]
        dates = ["Enter dates as ordinary Excel dates, from March 1900 on."] if self.equation.dates else []
        language = "Its functions have their English names, which an Excel in another language needs translated."
        return [f"Put {listed(cells, len(cells))}.", *dates, language] if cells else []

    def input(self, index: int) -> str:
        # DATE() is right in both of Excel's date systems, where a fixed serial number is not.
        value = f"({self.cells[index]}-DATE(1970,1,1))" if index in self.equation.dates else self.cells[index]
        return value if (fill := self.fill(index)) is None else f"IF({self.gap(index)},{self.number(fill)},{value})"

    def gap(self, index: int) -> str:
        return f"ISBLANK({self.cells[index]})"

    def alias(self, index: int) -> str:
        return f"({self.centred(index)})"

    def phase(self, wave: Wave) -> str:
        """Excel's SIN refuses large angles."""
        return f"MOD({self.input(wave.input)},{self.number(wave.period)})"

    def number(self, value: float) -> str:
        return super().number(significant(value, MOST_DIGITS)).upper()

    def call(self, function: str, argument: str) -> str:
        if function in ("sin", "cos", "tan") and "MOD(" not in argument:  # they refuse an angle as large as a timestamp
            argument = f"MOD({argument},2*PI())"
        special = {"log": f"LN({argument})", "log2": f"LOG({argument},2)", "step": f"IF({argument}>=0,1,0)"}
        return special.get(function, f"{function.upper()}({argument})").replace(", ", ",")

    def indicator(self, name: str, level: str) -> str:
        """EXACT, because = ignores case and tells the number 4 from the text “4”."""
        pieces = [
            f"CHAR({ord(piece)})" if piece < " " else '"' + piece.replace('"', '""') + '"'
            for piece in re.findall(rf"[\x00-\x1f]|[^\x00-\x1f]{{1,{_EXCEL_TEXT}}}", level)
        ]
        text = "&".join(pieces) or '""'
        return f"EXACT({name},{text})"


class Python(Notation):
    """A function that takes numbers or numpy arrays."""

    times, over, pi = " * ", " / ", "np.pi"

    def __init__(self, equation: Equation) -> None:
        super().__init__(equation)
        names = [equation.variables[index].name for index in equation.inputs]
        taken = {"np", "float", "str", "sum", *self.aliases.values(), *["days"] * bool(equation.dates)}
        self.arguments = dict(zip(equation.inputs, identifiers(names, taken), strict=True))

    def whole(self) -> str:
        equation = self.equation
        lines = [f"def predict({', '.join(self.arguments.values())}):", f"# Predicts {equation.target!r}."]
        lines += [
            f"# {' '.join(filter(str.isprintable, note.split()))}"
            for note in equation.notes
            if note != equation.scale_note
        ]
        if any(equation.variables[index].fill is not None for index in equation.inputs):
            lines.append('# A missing number is nan, and a missing category is "".')
        for index, argument in self.arguments.items():
            variable = equation.variables[index]
            kind = "str" if variable.kind == "category" else "float"
            remark = "" if argument == variable.name else f"  # {variable.name!r}"
            read = f"days({argument})" if variable.kind == "date" else f"np.asarray({argument}, {kind})"
            lines.append(f"{argument} = {read}{remark}")
        lines += [f"{alias} = {self.centred(index)}" for index, alias in self.aliases.items()]
        terms = [term.strip() for term in self.summands(equation.rounder.for_code().terms)]
        spread = self.number(equation.spread)
        around = {
            "log": (f"{spread} * np.exp(", ")"),
            "sqrt": ("", f"**2 + {spread}"),
            "logit": ("1 / (1 + np.exp(-", "))"),
        }
        before, after = around.get(equation.scale or "", ("", ""))
        if equation.power != 1:
            before += f"{self.number(equation.power)} * "
        if len(terms) <= _TERMS_ADDED_IN_LINE:
            lines += [f"return {before}(", *(f"    {term}" for term in terms), f"){after}"]
        else:
            lines += [f"return {before}sum([", *(f"    {term}," for term in terms), f"]){after}"]
        return "import numpy as np\n\n\n" + _DAYS * bool(equation.dates) + "\n    ".join(lines) + "\n"

    def input(self, index: int) -> str:
        argument, fill = self.arguments[index], self.fill(index)
        return argument if fill is None else f"np.nan_to_num({argument}, nan={self.number(fill)})"

    def gap(self, index: int) -> str:
        is_text = self.equation.variables[index].kind == "category"
        return self.indicator(self.arguments[index], "") if is_text else f"np.isnan({self.arguments[index]})"

    def power(self, base: str, exponent: str) -> str:
        return f"{base}**{exponent}"

    def call(self, function: str, argument: str) -> str:
        if function == "step":
            return f"np.heaviside({argument}, 1)"
        return "np." + {"ln": "log", "max": "maximum", "atan": "arctan"}.get(function, function) + f"({argument})"

    def indicator(self, name: str, level: str) -> str:
        return f"({name} == {level!r})"


def identifiers(names: Iterable[str], taken: set[str]) -> list[str]:
    """Distinct Python names that resemble these."""
    used, made = set(taken), []
    for name in names:
        letters = (c if f"_{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", name))
        stem = re.sub("_+", "_", "".join(letters)).strip("_")
        stem = candidate = stem if stem.isidentifier() else f"x_{stem}"
        number = 1
        while candidate in used or keyword.iskeyword(candidate):
            number += 1
            candidate = f"{stem}_{number}"
        used.add(candidate)
        made.append(candidate)
    return made


def _column_letters(position: int) -> str:
    return (_column_letters(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)
