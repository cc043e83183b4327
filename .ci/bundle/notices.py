"""The licence of everything that went into the bundle, as one text file."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
QT = """Qt, PySide6 and Shiboken are used under the GNU Lesser General Public License, version 3, which follows.
They are unmodified, and are separate libraries in this folder, which you may replace with your own builds.
Their source, with the notices of the parts inside Qt, is at https://download.qt.io/official_releases/."""
FONTS = """STIX Two Math, by the STIX Fonts Project Authors, is under the SIL Open Font License 1.1.
DejaVu Sans is under the Bitstream Vera licence. Each font file holds its own notice."""


def write_notices(path: Path, packed: list[str]) -> None:
    python = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)]
    sections = {
        "Foldlab": _text(ROOT / "LICENSE"),
        "The example data": _text(ROOT / "resources/examples/CREDITS.md"),
        "Python": _text(next(file for folder in python for file in folder.glob("LICENSE*.txt"))),
        "Qt": "\n\n".join([QT, *map(_text, sorted((HERE / "licences").iterdir(), reverse=True))]),
        "Fonts": FONTS,
        **dict(sorted(_packages({Path(source) for source in packed}))),
        **dict(_system_libraries(packed)),
    }
    path.write_text("".join(f"{name}\n{'=' * len(name)}\n\n{text}\n\n\n" for name, text in sections.items()), "utf-8")


def _packages(packed: set[Path]) -> Iterator[tuple[str, str]]:
    for package in distributions():
        files = [Path(str(file.locate())) for file in package.files or ()]
        if packed.isdisjoint(files) or re.match("foldlab|pyside6|shiboken6", package.name, re.IGNORECASE):
            continue
        texts = [_text(file) for file in files if re.match(r"(LICEN[CS]E|COPYING|NOTICE)(?!.*\.pyc?$)", file.name)]
        stated = package.metadata.get("License-Expression") or package.metadata.get("License")
        if not (texts or stated):
            sys.exit(f"{package.name} is in the bundle, but states no licence.")
        yield f"{package.name} {package.version}", "\n\n".join(dict.fromkeys(texts)) or stated


def _system_libraries(packed: list[str]) -> Iterator[tuple[str, str]]:
    for source in sorted(source for source in packed if re.match(r"(/usr)?/lib/[^/]+-linux-gnu/lib", source)):
        owner = subprocess.check_output(["dpkg", "-S", f"*/{Path(source).name}"], text=True).split(":")[0]
        yield owner, _text(Path("/usr/share/doc", owner, "copyright"))


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()
