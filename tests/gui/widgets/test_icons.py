import pytest
from PySide6.QtGui import QColor, QIcon

from gui.widgets.icons import icon


@pytest.mark.parametrize("colour", [None, QColor("white")])
def test_a_disabled_icon_fades_into_any_background(colour):
    def opacity(mode):
        image = icon("undo", colour).pixmap(18, 18, mode).toImage()
        return sum(image.pixelColor(x, y).alpha() for x in range(18) for y in range(18))

    assert 0 < opacity(QIcon.Mode.Disabled) < 0.6 * opacity(QIcon.Mode.Normal)
