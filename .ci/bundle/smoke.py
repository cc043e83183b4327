"""Unpack the download as a user would, and run what is in it, with no Python on the path."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import polars as pl
import pyreadstat

from gui.shell.startup import log_path

WINDOWS = sys.platform == "win32"
OFFICE = "http://schemas.openxmlformats.org"
CARS = {"speed": list(range(1, 61)), "distance": [20 + x * x / 9 + 8 * math.sin(x * x) for x in range(1, 61)]}
QUESTION = "analyze", "cars.xlsx", "--x", "speed", "--y", "distance"
Command = Callable[..., str]  # runs the download's command line in the folder, and gives what it prints


def check_search(command: Command, folder: Path) -> None:
    assert json.loads(command(*QUESTION, "--max-degree", "2", "--json"))["best"] == 2
    command(*QUESTION, "--auto", "--report", "console.pdf", "--figure", "console.svg")
    assert b"/FontDescriptor" in (folder / "console.pdf").read_bytes(), "the report has no text"


def check_slides(command: Command, folder: Path) -> None:
    command("slides", "bias-variance", "slides.pdf")
    assert (folder / "slides.pdf").read_bytes().startswith(b"%PDF")


def check_formats(command: Command, folder: Path) -> None:
    frame = pl.DataFrame(CARS)
    frame.write_parquet(folder / "cars.parquet")
    frame.write_json(folder / "cars.json")
    pyreadstat.write_sav(frame, folder / "cars.sav")
    pyreadstat.write_dta(frame, folder / "cars.dta")
    x, y = ("<Subcolumn>" + "".join(f"<d>{v}</d>" for v in values) + "</Subcolumn>" for values in CARS.values())
    table = f"<Table><XColumn>{x}</XColumn><YColumn>{y}</YColumn></Table>"
    (folder / "cars.pzfx").write_text(f"<GraphPadPrismFile>{table}</GraphPadPrismFile>")
    for suffix in ("parquet", "json", "sav", "dta", "pzfx"):
        read = json.loads(command("inspect", f"cars.{suffix}", "--json"))
        assert read["rows"] == 60 and read["columns"][1]["max"] == max(CARS["distance"]), suffix


def check_effects(command: Command, folder: Path) -> None:
    rows = [(x, "abc"[x % 3], "Yes" if math.sin(x * x) < x / 40 - 0.7 else "No") for x in range(90)]
    pl.DataFrame(rows, ["x", "arm", "ill"], orient="row").write_csv(folder / "trial.csv")
    question = "analyze", "trial.csv", "--y", "ill", "--x", "arm", "x", "--effect", "arm", "--product", "arm*x"
    found = json.loads(command(*question, "--json"))
    assert found["model"]["outcome"] == "yes-no" and len(found["anova"]) == 3
    assert all(found["sections"]["means"]["tables"]["Pairwise differences"]["p-value"])
    for suffix, part in ((".docx", "word/document.xml"), (".xlsx", "xl/workbook.xml")):
        command(*question, "--report", f"trial{suffix}")
        assert part in ZipFile(folder / f"trial{suffix}").namelist()


def check_measurements(command: Command, folder: Path) -> None:
    assert json.loads(command(*QUESTION, "--family", "discover", "--json"))["model"]["formula"]
    assert json.loads(command(*QUESTION, "--degree", "2", "--seek", "max", "--json"))["optimum"]["value"] > 400
    command(*QUESTION, "--curve", "power", "--save", "curve.foldlab")
    (folder / "plates").mkdir()
    pl.DataFrame(CARS).write_csv(folder / "plates" / "first.csv")
    assert "first.csv" in command("batch", "curve.foldlab", "plates")


def check_forecasts(command: Command, folder: Path) -> None:
    rows = [(f"{2020 + x // 24}-{x // 2 % 12 + 1:02}-01", "NS"[x % 2], 90 + x + x * x % 11) for x in range(96)]
    pl.DataFrame(rows, ["month", "store", "sales"], orient="row").write_csv(folder / "stores.csv")
    question = "analyze", "stores.csv", "--y", "sales", "--x", "month", "--by", "store", "--forecast", "3"
    assert len(json.loads(command(*question, "--json"))["by"]["levels"]["S"]["forecast"]) == 3


# To cover another feature of the command line, write a function and list it here. The window's are in tour.py.
COMMAND_CHECKS = [check_search, check_slides, check_formats, check_effects, check_measurements, check_forecasts]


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

    check_licences(next(unpacked.rglob("LICENCES.txt")).read_text(encoding="utf-8"))
    write_workbook(folder / "cars.xlsx")
    for check in COMMAND_CHECKS:
        check(partial(run, console), folder)
        print(f"The command line passes {check.__name__}.", flush=True)
    run(programs / tour.name)
    print("The window passes its tour.", flush=True)
    check_opens(launcher, folder / "cars.foldlab", bare)
    print("The launcher starts.")


def check_licences(text: str) -> None:
    headings = "\n".join(re.findall(r"^(.*)\n=+\n\n", text, re.MULTILINE))
    for part in (
        "numpy",
        "scipy",
        "pyreadstat",
        "latex2mathml",
        "inside Qt",
        "inside polars",
        "inside python.calamine",
    ):
        assert re.search(part, headings), f"LICENCES.txt lacks {part}"
    assert "LESSER GENERAL PUBLIC LICENSE" in text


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
    rows = ["".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in CARS)]
    rows += [f"<c><v>{x}</v></c><c><v>{y}</v></c>" for x, y in zip(*CARS.values(), strict=True)]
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
