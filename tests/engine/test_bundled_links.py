"""A macOS download keeps a framework's links only with the framework."""

import runpy
from pathlib import Path

needed = runpy.run_path(str(Path(__file__).parents[2] / ".ci/bundle/contents.py"))["needed"]


def framework(name):
    """As PyInstaller lists one."""
    top = f"PySide6/Qt/lib/{name}.framework"
    binary, details = f"{top}/Versions/A/{name}", f"{top}/Versions/A/Resources/Info.plist"
    return [
        (binary, f"/site-packages/{binary}", "BINARY"),
        (details, f"/site-packages/{details}", "DATA"),
        (name, binary, "SYMLINK"),
        (f"{top}/Versions/Current", "A", "SYMLINK"),
        (f"{top}/{name}", f"Versions/Current/{name}", "SYMLINK"),
        (f"{top}/Resources", "Versions/Current/Resources", "SYMLINK"),
    ]


def test_links_go_with_their_framework():
    assert needed([*framework("QtNetwork"), *framework("QtCore")]) == framework("QtCore")
