"""Which of the files that PyInstaller finds go into the bundle."""

import posixpath
import re
from pathlib import Path

Entry = tuple[str, str, str]  # its place in the bundle, its source or a link's target, and its kind

QT_PLUGINS = r"(lib)?q(xcb|windows|cocoa|offscreen|svg|svgicon|ico|xdgdesktopportal)\.|(lib)?(compose|ibus)platform"
QT_LIBRARIES = r"(lib)?Qt6?(Core|Gui|Widgets|Svg|OpenGL|OpenGLWidgets|DBus|XcbQpa)\b"
# A Linux desktop has the rest, and its own copies suit its fonts and its graphics driver.
SYSTEM_LIBRARIES = r"lib(python|ffi|bz2|lzma|crypto|uuid|expat|xkbcommon|xcb-(cursor|icccm|image|keysyms|render-|util))"


def needed(entries: list[Entry]) -> list[Entry]:
    """A link goes when its target does: codesign rejects a framework that holds only links."""
    files = [entry for entry in entries if entry[2] != "SYMLINK" and _is_needed(*entry[:2])]
    links = {name: target for name, target, kind in entries if kind == "SYMLINK"}
    places = {place.as_posix() for name, _, _ in files for place in (Path(name), *Path(name).parents)}
    return files + [(name, target, "SYMLINK") for name, target in links.items() if _resolved(name, links) in places]


def _is_needed(name: str, source: str) -> bool:
    path, qt = Path(name), "PySide6" in source
    if qt and {"translations", "plugins"} & set(Path(source).parts):
        return bool(re.match(QT_PLUGINS, path.name))
    if qt and (library := next((part for part in path.parts if re.match(r"(lib)?Qt(?!$)", part)), None)):
        return bool(re.match(QT_LIBRARIES, library))
    if source.startswith(("/lib/", "/usr/lib/")) and ".cpython-" not in name and "-packages" not in source:
        return bool(re.match(SYSTEM_LIBRARIES, path.name))
    return path.name not in ("opengl32sw.dll", "icuuc.dll") and not path.as_posix().startswith("pyqtgraph/colors/maps/")


def _resolved(name: str, links: dict[str, str]) -> str:
    """A target is relative to its link's folder, and may pass through other links, as Versions/Current/QtCore does."""
    place = ""
    for part in name.split("/"):
        place = posixpath.normpath(posixpath.join(place, part))
        if place in links:
            place = _resolved(posixpath.join(posixpath.dirname(place), links[place]), links)
    return place
