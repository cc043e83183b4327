"""Unpack the download as a user would, and run what is in it, with no Python on the path."""

import json
import math
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from zipfile import ZipFile

from gui.shell.startup import log_path

WINDOWS = sys.platform == "win32"
OFFICE = "http://schemas.openxmlformats.org"


def smoke_test(download: Path, tour: Path, place: Path, folder: Path) -> None:
    """`place` is where the tour belongs, beside the programs. Pictures of the window stay in `folder`."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.unpack_archive(download, unpacked := folder / "Mes données")
    programs = Path(shutil.copy(tour, unpacked / place)).parent
    launcher = programs / {"win32": "Foldlab.exe", "darwin": "Foldlab"}.get(sys.platform, "foldlab")
    console = programs / "foldlab-console.exe" if WINDOWS else launcher
    os.environ.update(dict.fromkeys(["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"], str(folder / "home")))
    bare = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    bare |= {"PATH": os.environ.get("SYSTEMROOT", ""), "WINEPATH": ""}

    def run(program: Path, *arguments: str) -> str:
        return subprocess.check_output([program, *arguments], cwd=folder, env=bare, encoding="utf-8", timeout=900)

    licences = next(unpacked.rglob("LICENCES.txt")).read_text(encoding="utf-8")
    assert all(name in licences for name in ("\nnumpy ", "\nscipy ", "\npolars", "LESSER GENERAL PUBLIC LICENSE"))
    write_workbook(folder / "cars.xlsx")
    question = "analyze", "cars.xlsx", "--x", "speed", "--y", "distance"
    assert json.loads(run(console, *question, "--max-degree", "2", "--json"))["best"] == 2
    run(console, *question, "--auto", "--report", "console.pdf", "--figure", "console.svg")
    run(console, "slides", "bias-variance", "slides.pdf")
    assert b"/FontDescriptor" in (folder / "console.pdf").read_bytes(), "the report has no text"
    assert (folder / "slides.pdf").read_bytes().startswith(b"%PDF")
    print("The command line reads a workbook, searches, and writes a report and slides.", flush=True)
    run(programs / tour.name)
    print("The window opens a workbook, searches, shows each page and model, exports, and plays a lesson.", flush=True)
    check_opens(launcher, folder / "cars.foldlab", bare)
    print("The launcher starts.")


def check_opens(launcher: Path, project: Path, environment: dict[str, str]) -> None:
    before = log_path().stat().st_size  # the tour has begun it

    def logged() -> str:
        return log_path().read_bytes()[before:].decode()

    with subprocess.Popen([launcher, project], env=environment) as running:
        deadline = time.monotonic() + 120
        while "The window is open" not in logged() and running.poll() is None and time.monotonic() < deadline:
            time.sleep(0.5)
        time.sleep(5)
        alive, log = running.poll() is None, logged()
        running.kill()
    assert alive and "The window is open" in log and "Traceback" not in log, log


def write_workbook(path: Path) -> None:
    """The fewest parts that make an xlsx file, since the bundle's environment has nothing that writes one."""
    rows = ["".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in ("speed", "distance"))]
    rows += [f"<c><v>{x}</v></c><c><v>{20 + x * x / 9 + 8 * math.sin(x * x)}</v></c>" for x in range(1, 61)]
    sheet = "".join(f"<row>{row}</row>" for row in rows)
    relations = f"{OFFICE}/officeDocument/2006/relationships"

    def link(kind: str, target: str) -> str:
        return f'<Relationships><Relationship Id="r1" Type="{relations}/{kind}" Target="{target}"/></Relationships>'

    with ZipFile(path, "w") as book:
        sheets = '<sheets><sheet name="Cars" sheetId="1" r:id="r1"/></sheets>'
        book.writestr("_rels/.rels", link("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{relations}">{sheets}</workbook>')
        book.writestr("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml"))
        book.writestr("xl/worksheets/sheet1.xml", f"<worksheet><sheetData>{sheet}</sheetData></worksheet>")
