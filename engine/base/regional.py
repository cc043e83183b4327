"""The decimal mark and list separator of what is written for a spreadsheet: CSV, copied cells and Excel formulas.

The window adopts the system's at start-up. Commands and the library keep the plain ones, since programs read those.
"""

import sys

from msgspec import Struct


class Marks(Struct, frozen=True):
    decimal: str = "."
    separator: str = ","

    def number(self, text: str) -> str:
        """From a number that is spelled with a decimal point."""
        return text.replace(".", self.decimal)

    def formula(self, text: str) -> str:
        """From a formula with decimal points and commas. Quoted text stays as it is."""
        table = str.maketrans(".,", self.decimal + self.separator)
        return '"'.join(part if at % 2 else part.translate(table) for at, part in enumerate(text.split('"')))


PLAIN = Marks()
_adopted = PLAIN


def spreadsheet_marks() -> Marks:
    return _adopted


def adopt_system_marks(decimal: str) -> None:
    """`decimal` is the system's mark, which the window has from Qt."""
    global _adopted
    _adopted = Marks(",", ";") if decimal == "," else Marks(".", ";" if _list_separator() == ";" else ",")


def _list_separator() -> str:
    """Only Windows has one apart from the decimal mark: a Swiss Excel writes 1.5;2.5."""
    if sys.platform == "win32":
        import ctypes

        user_default, list_separator, text = 0x400, 0xC, ctypes.create_unicode_buffer(8)
        ctypes.windll.kernel32.GetLocaleInfoW(user_default, list_separator, text, len(text))
        return text.value
    return ","
