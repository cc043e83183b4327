"""Build the committed files into a wheel, and run it, then a git install, from another folder."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parents[1]
LIBRARY = """
import numpy as np
from importlib.util import find_spec
from foldlab.engine import cross_validate

assert not find_spec("engine") and not find_spec("gui"), "installed under top-level names"
x = np.arange(2000.0, 2030.0)
assert cross_validate(x, (x - 2010) ** 2, max_degree=5).best == 2
"""
WINDOW = """
from PySide6.QtWidgets import QApplication
from foldlab.main import main

def until_fitted():
    (window,) = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    while window.busy:
        QApplication.processEvents()
    print(window.pages.fit.result.headline.text(), window.banner.text())
    return 0 if window.document.current and not window.banner.text() and window.close() else 1

QApplication.exec = staticmethod(until_fitted)
raise SystemExit(main())
"""


def run(*command: object, cwd: Path) -> str:
    settings = {"QT_QPA_PLATFORM": "offscreen"} | {f"XDG_{kind}_HOME": str(cwd) for kind in ("CONFIG", "DATA", "STATE")}
    words = [str(word) for word in command]
    return subprocess.run(
        words, cwd=cwd, env=os.environ | settings, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def check_contents(wheel: Path, source: Path) -> None:
    """An unlisted subpackage or data file is left out of a wheel silently."""
    tracked = {
        f"foldlab/{name}"
        for name in run("git", "ls-files", "main.py", "engine", "gui", "resources", cwd=source).split()
    }
    with ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    if packed != tracked:
        sys.exit(f"Missing from the wheel: {sorted(tracked - packed)}. Not tracked: {sorted(packed - tracked)}.")


def check_runs(programs: Path, elsewhere: Path) -> None:
    (elsewhere / "line.csv").write_text("x,y\n" + "".join(f"{x},{2 * x}\n" for x in range(12)))
    summary = run(programs / "foldlab", "analyze", "line.csv", "--x", "x", "--y", "y", cwd=elsewhere)
    if "Degree 1 predicts y exactly" not in summary or not run(programs / "foldlab", "lessons", cwd=elsewhere):
        sys.exit(f"The installed command gave: {summary}")
    run(programs / "python", "-c", LIBRARY, cwd=elsewhere)
    print(run(programs / "python", "-c", WINDOW, cwd=elsewhere).strip())


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    source, programs, elsewhere = folder / "source", folder / "env" / "bin", folder / "elsewhere"
    elsewhere.mkdir()
    run("git", "clone", "-q", ROOT, source, cwd=folder)
    venv.create(folder / "env", with_pip=True)
    run(programs / "pip", "wheel", "-q", "--no-deps", source, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    check_contents(wheel, source)
    run(programs / "pip", "install", "-q", "--no-compile", wheel, cwd=folder)
    check_runs(programs, elsewhere)
    run(programs / "pip", "install", "-q", "--force-reinstall", "--no-deps", f"git+{source.as_uri()}", cwd=folder)
    check_runs(programs, elsewhere)
print("The wheel and the git install both run from another folder.")
