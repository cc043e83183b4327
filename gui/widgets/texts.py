"""Users' names and values as text for a widget, where they must stay text."""

import html

from engine.data.table import Column


def tooltip(text: str) -> str:
    """As rich text, so that it wraps and users' own text is never taken for markup."""
    return f"<qt>{html.escape(text)}</qt>"


def menu_text(text: str) -> str:
    """Users' text for a menu, button or tab, where & would mark a mnemonic."""
    return text.replace("&", "&&")


def column_title(column: Column) -> str:
    title = column.name + {"number": "", "date": " (date)", "category": " (text)"}[column.kind]
    return f"{title}: {column.label}" if column.label else title
