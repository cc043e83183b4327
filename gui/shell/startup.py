"""The log, and the message for a failure that leaves no window. It imports no Qt, since Qt may be what failed."""

import faulthandler
import logging
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TextIO

from platformdirs import user_log_path

_MOST_BYTES = 1 << 20
_LINUX_DIALOGS = (["zenity", "--error", "--no-markup", "--text"], ["kdialog", "--error"], ["xmessage", "-center"])
_MAC_DIALOG = ["osascript", "-e", "on run argv", "-e", 'display alert "Foldlab" message item 1 of argv', "-e", "end"]


def log_path() -> Path:
    return user_log_path("Foldlab", appauthor=False) / "foldlab.log"


def _opened() -> TextIO:
    path = log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        log = path.open("a", buffering=1, encoding="utf-8", errors="backslashreplace")
        if log.tell() > _MOST_BYTES:
            log.truncate(0)
        return log
    except OSError:  # a locked-down account must still get its window
        return Path(os.devnull).open("w", encoding="utf-8")


def begin_log() -> None:
    """A crash below Python goes to the log too, as does everything that a windowed launcher has no console for."""
    file = _opened()
    faulthandler.enable(file)
    sys.stdout, sys.stderr = sys.stdout or file, sys.stderr or file
    logging.basicConfig(stream=file, format="%(asctime)s %(message)s")
    logging.getLogger("foldlab").setLevel(logging.INFO)
    note(f"Starting on Python {platform.python_version()}, {sys.platform}")


def note(text: str) -> None:
    logging.getLogger("foldlab").info(text.rstrip())


def report_failure(cause: str, details: str = "") -> None:
    note(f"Could not start: {cause}\n{details}")
    message = (
        f"Foldlab could not start.\n\n{cause[:600]}\n\n"
        f"Unpack or install it again. If that does not help, send the log to whoever gave it to you:\n{log_path()}"
    )
    print(message, file=sys.stderr)
    if not sys.stderr.isatty():
        _alert(message)


def _alert(message: str) -> None:
    if sys.platform == "win32":
        import ctypes

        error_icon = 0x10
        ctypes.windll.user32.MessageBoxW(None, message, "Foldlab", error_icon)
    else:
        dialogs = [_MAC_DIALOG] if sys.platform == "darwin" else _LINUX_DIALOGS
        if dialog := next((dialog for dialog in dialogs if shutil.which(dialog[0])), None):
            subprocess.run([*dialog, message], check=False, env=system_environment())


def system_environment() -> dict[str, str]:
    """For the system's own programs, which must not load a bundle's libraries."""
    original = {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")}
    return {**os.environ, **(original if getattr(sys, "frozen", False) else {})}
