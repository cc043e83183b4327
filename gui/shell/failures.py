"""What the user sees when something unexpected goes wrong."""

import platform
import traceback
from functools import partial
from types import TracebackType

from PySide6.QtGui import QGuiApplication

from ..widgets.messages import Remedies
from .startup import note
from .window import MainWindow


def show_failure(
    window: MainWindow, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Inline, so that an error in painting cannot open dialogs without end, and Save stays within reach."""
    details = f"Python {platform.python_version()} on {platform.platform()}\n"
    details += "".join(traceback.format_exception(kind, error, trace))
    traceback.print_exception(kind, error, trace)
    note(details)
    summary = f"{kind.__name__}: {str(error)[:160]}"
    remedies: Remedies = {
        "Save": window.saver.save,
        "Copy details": partial(QGuiApplication.clipboard().setText, details),
    }
    window.refuse(f"Something went wrong inside Foldlab ({summary}). Your work is intact and can be saved.", remedies)
    window.recovery.keep_now()
