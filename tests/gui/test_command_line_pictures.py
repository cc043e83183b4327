"""`analyze --report` and `--figure` draw with Qt, and need no display."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("report", "figure", "starts"),
    [("r.pdf", "f.png", (b"%PDF", b"\x89PNG")), ("r.html", "f.svg", (b"<!doctype", b"<?xml"))],
)
def test_a_report_and_a_figure_are_written(report, figure, starts, tmp_path):
    bare = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    flags = ["--x", "horsepower", "--y", "mpg", "--report", report, "--figure", figure]
    command = [sys.executable, ROOT / "main.py", "analyze", ROOT / "resources/examples/auto-mpg.csv", *flags]
    subprocess.run(command, cwd=tmp_path, env=bare, check=True, capture_output=True)
    for name, start in zip((report, figure), starts, strict=True):
        assert (tmp_path / name).read_bytes().lower().startswith(start.lower())
