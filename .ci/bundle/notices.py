"""The licence of everything that went into the bundle, as one text file."""

import json
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
TEXTS = HERE / "licences"  # the standard texts are named by their SPDX identifiers
QT = """Qt, PySide6 and Shiboken are used under the GNU Lesser General Public License, version 3, which follows.
They are unmodified, and are separate libraries in this folder, which you may replace with your own builds.
Their source is at https://download.qt.io/official_releases/."""
FONTS = """STIX Two Math, by the STIX Fonts Project Authors, is under the SIL Open Font License 1.1.
DejaVu Sans is under the Bitstream Vera licence. Each font file holds its own notice."""


def write_notices(path: Path, packed: list[str]) -> None:
    python = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)]
    cited: set[str] = set()
    sections = {
        "Foldlab": _text(ROOT / "LICENSE"),
        "The example data": _text(ROOT / "resources/examples/CREDITS.md"),
        "Python": _text(next(file for folder in python for file in folder.glob("LICENSE*.txt"))),
        "Qt": "\n\n".join([QT, _text(TEXTS / "LGPL-3.0.txt"), _text(TEXTS / "GPL-3.0.txt")]),
        "The parts inside Qt": _text(TEXTS / "Qt-parts.txt"),
        "ICU, which Qt uses": _text(TEXTS / "ICU.txt"),
        "Fonts": FONTS,
        **dict(sorted(_packages({Path(source) for source in packed}, cited))),
        **dict(_system_libraries(packed)),
        **{f"The licence {name}, as cited above": _text(TEXTS / f"{name}.txt") for name in sorted(cited)},
    }
    path.write_text("".join(f"{name}\n{'=' * len(name)}\n\n{text}\n\n\n" for name, text in sections.items()), "utf-8")


def _packages(packed: set[Path], cited: set[str]) -> Iterator[tuple[str, str]]:
    """Adds to `cited` each standard licence that a notice names without quoting it."""
    for package in distributions():
        files = [Path(str(file.locate())) for file in package.files or ()]
        if packed.isdisjoint(files) or re.match("foldlab|pyside6|shiboken6", package.name, re.IGNORECASE):
            continue
        texts = [_text(file) for file in files if re.match(r"(LICEN[CS]E|COPYING|NOTICE)(?!.*\.pyc?$)", file.name)]
        yield f"{package.name} {package.version}", "\n\n".join(dict.fromkeys(texts)) or _standard_text(package)
        for bill in (file for file in files if file.name.endswith(".cyclonedx.json")):
            yield f"The parts inside {package.name}", "\n".join(_parts(bill, cited))


def _standard_text(package: Distribution) -> str:
    """For a wheel that names its licence but leaves out the text."""
    about = package.metadata
    (licence,) = _chosen(about.get("License-Expression") or about.get("License") or "no licence", package.name)
    owner = about.get("Author") or about.get("Author-email") or f"the authors of {package.name}"
    return re.sub("<year> <.*>", owner, _text(TEXTS / f"{licence}.txt"))


def _parts(bill: Path, cited: set[str]) -> Iterator[str]:
    """A wheel that is built from Rust lists its crates in a CycloneDX bill of materials."""
    for part in json.loads(_text(bill))["components"]:
        if part.get("scope") != "excluded":
            licences = _chosen(" AND ".join(each["expression"] for each in part["licenses"]), part["name"])
            cited.update(licences)
            owner = re.sub(r"\s*<.*?>", "", part.get("author", "")) or "its authors"
            yield f"{part['name']} {part['version']}, copyright {owner}: {' and '.join(licences)}"


def _chosen(expression: str, name: str) -> list[str]:
    """The licences under which a part is used. An exception only grants more, so its plain licence will do."""
    chosen = []
    for choices in re.sub(r"[()]| WITH \S+", "", expression).split(" AND "):
        if not (known := [each for each in re.split(r"\s+OR\s+", choices) if (TEXTS / f"{each}.txt").exists()]):
            sys.exit(f"{name} is in the bundle under “{choices}”. Put that licence's text in {TEXTS}.")
        chosen.append(known[0])
    return list(dict.fromkeys(chosen))


def _system_libraries(packed: list[str]) -> Iterator[tuple[str, str]]:
    for source in sorted(source for source in packed if re.match(r"(/usr)?/lib/[^/]+-linux-gnu/lib", source)):
        owner = subprocess.check_output(["dpkg", "-S", f"*/{Path(source).name}"], text=True).split(":")[0]
        yield owner, _text(Path("/usr/share/doc", owner, "copyright"))


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()
