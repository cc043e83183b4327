"""Putting Foldlab among this user's apps, so that its files open from the file manager. It needs no administrator."""

import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QFile, QStandardPaths, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from engine.base.problems import InputError
from resources import FOLDER

from .startup import system_environment

FILE_KINDS = {"foldlab": "project", "lesson": "lesson"}  # by suffix
_Place = QStandardPaths.StandardLocation
_ENTRY = """[Desktop Entry]
Type=Application
Name=Foldlab
Comment=Fit a model to a table, and see how far to trust it
Exec={command} %f
Icon=foldlab
Terminal=false
StartupWMClass=Foldlab
Categories=Science;Math;
MimeType={types};
"""
_TYPE = """  <mime-type type="application/x-foldlab-{kind}">
    <comment>Foldlab {kind}</comment><icon name="foldlab"/><glob pattern="*.{suffix}"/>
  </mime-type>
"""


def register(remove: bool = False) -> str:
    """Returns what was done, as a sentence."""
    if sys.platform == "darwin":
        raise InputError("macOS learns of Foldlab from the app itself. Download it, and drag it to Applications.")
    try:
        (_on_windows if sys.platform == "win32" else _on_linux)(None if remove else _launcher())
    except OSError as error:
        raise InputError(f"Your apps could not be changed ({error.strerror}). Ask an administrator.") from error
    if remove:
        return "Foldlab is no longer among your apps."
    return "Foldlab is among your apps, and opens .foldlab and .lesson files. Do this again if you move its folder."


def icon_image(size: int) -> QImage:
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(FOLDER / "icon.svg")).render(painter)
    return image


def _launcher() -> Path:
    """The program that opens the window with no console behind it. It lies beside the one that is running."""
    frozen, windows = getattr(sys, "frozen", False), sys.platform == "win32"
    name = ("Foldlab" if windows else "foldlab") if frozen else "foldlab-window"
    launcher = Path(sys.executable if frozen else sys.argv[0]).resolve().with_name(name + ".exe" * windows)
    if not launcher.is_file():
        raise InputError("This copy of Foldlab has no launcher. Install it with pip, and run “foldlab register”.")
    return launcher


def _on_linux(launcher: Path | None) -> None:
    data = Path(QStandardPaths.writableLocation(_Place.GenericDataLocation))
    types = "".join(_TYPE.format(suffix=suffix, kind=kind) for suffix, kind in FILE_KINDS.items())
    names = ";".join(f"application/x-foldlab-{kind}" for kind in FILE_KINDS.values())
    namespace = "http://www.freedesktop.org/standards/shared-mime-info"
    files = {
        "applications/foldlab.desktop": _ENTRY.format(command=_as_one_word(str(launcher)), types=names),
        "mime/packages/foldlab.xml": f'<?xml version="1.0"?>\n<mime-info xmlns="{namespace}">\n{types}</mime-info>\n',
        "icons/hicolor/scalable/apps/foldlab.svg": (FOLDER / "icon.svg").read_text(encoding="utf-8"),
    }
    for name, text in files.items():
        if launcher:
            (data / name).parent.mkdir(parents=True, exist_ok=True)
            (data / name).write_text(text, encoding="utf-8")
        else:
            (data / name).unlink(missing_ok=True)
    for program, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(program):
            subprocess.run([program, data / folder], check=False, capture_output=True, env=system_environment())


def _as_one_word(path: str) -> str:
    """A desktop entry unescapes its command twice: as a value, and then as an argument."""
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", path)
    return '"' + quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'


def _on_windows(launcher: Path | None) -> None:
    if sys.platform == "win32":
        import ctypes
        import winreg

        shortcut = Path(QStandardPaths.writableLocation(_Place.ApplicationsLocation), "Foldlab.lnk")
        icon = Path(QStandardPaths.writableLocation(_Place.GenericDataLocation), "Foldlab", "foldlab.ico")
        for path in (shortcut, icon):
            path.unlink(missing_ok=True)
        if launcher:
            icon.parent.mkdir(parents=True, exist_ok=True)
            icon_image(256).save(str(icon))
            QFile.link(str(launcher), str(shortcut))
        for suffix, kind in FILE_KINDS.items():
            values = {  # each key comes before its parent, as deleting needs
                f".{suffix}": f"Foldlab.{kind}",
                rf"Foldlab.{kind}\shell\open\command": f'"{launcher}" "%1"',
                rf"Foldlab.{kind}\shell\open": "",
                rf"Foldlab.{kind}\shell": "",
                rf"Foldlab.{kind}\DefaultIcon": str(icon),
                f"Foldlab.{kind}": f"Foldlab {kind}",
            }
            for name, value in values.items():
                key = winreg.HKEY_CURRENT_USER, rf"Software\Classes\{name}"
                if launcher:
                    winreg.SetValue(*key, winreg.REG_SZ, value)
                    continue
                with suppress(FileNotFoundError):
                    if not name.startswith(".") or winreg.QueryValue(*key) == value:  # another app may have taken it
                        winreg.DeleteKey(*key)
        associations_changed = 0x08000000
        ctypes.windll.shell32.SHChangeNotify(associations_changed, 0, None, None)
