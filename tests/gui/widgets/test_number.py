import pytest
from PySide6.QtCore import QLocale, Qt

from gui.widgets.controls import Number


@pytest.mark.parametrize("locale", ["en_US", "de_DE", "fr_FR", "de_CH"])
@pytest.mark.parametrize(("typed", "meant"), [("0.5", 0.5), ("0,5", 0.5), ("365.25", 365.25), ("-365,25", -365.25)])
def test_either_decimal_mark_is_read_in_any_locale(qtbot, locale, typed, meant):
    values = []
    field = Number("Period", "A length.", (-1e6, 1e6), values.append, decimals=4)
    qtbot.addWidget(field)
    field.setLocale(QLocale(locale))
    field.selectAll()
    qtbot.keyClicks(field, typed)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    assert values == [meant]
