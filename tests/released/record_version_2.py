"""Has the release of commit 8f2dabe save the projects in `version-2`, and records what it gives for each.

python tests/released/record_version_2.py CHECKOUT_OF_THE_RELEASE
"""

import json
import lzma
import os
import runpy
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
sys.path[0] = str(Path(sys.argv[1]).resolve())

# ruff: noqa: E402
from msgspec.structs import replace

from engine.io.save.project_file import load_project, save_project
from engine.project import columns, edits
from resources import EXAMPLES

cases, observe = (runpy.run_path(str(HERE / f"{name}.py")) for name in ("cases", "observe"))
SMALL = "small.csv --y y"
PROJECTS = {
    "robust": f"{SMALL} --x x --robust --weights 1/x --max-degree 3",
    "weights-in-y": f"{SMALL} --x x --weights 1/y^2 --degree 1 --method loo",
    "separate": f"{SMALL} --x x --by kind --max-degree 3",
    "shifted": f"{SMALL} --x x --by kind --form shifted --max-degree 2",
    "log": f"{SMALL} --x x u kind --transform-y log --intervals calibrated --below-zero --max-degree 3",
    "gaps": "awkward.csv --y y --x x gappy rare --fill-gaps --max-degree 2 --rule one-se",
    "lasso": f"{SMALL} --x x u w --lasso-degree 3 --interactions",
    "additive": f"{SMALL} --x x u kind --family additive",
    "ridge": f"{SMALL} --x x u --family ridge",
    "fourier": f"{SMALL} --x x --family fourier --max-degree 3",
    "time": f"{SMALL} --x day x --method time --max-degree 2",
    "doses": "dose-response.csv --y viability --x dose --curve dose-response --constrain top=100 --solve-x 50",
    "plain-doses": "dose-response.csv --y viability --x dose --max-degree 3",
    "formula": f"{SMALL} --x x --curve a+b*sin(x)",
    "two-values": "awkward.csv --y spike --x x --max-degree 1",
    "searched": f"{SMALL} --x x u kind --auto",
    "assessed": f"{SMALL} --x x --degree 3 --assess",
    "prepared": f"{SMALL} --add xu=x*u --x x xu --where w>10 --max-degree 3",
}


def prepare(path):
    """What only the window can do."""
    project, looks = load_project(path)
    project = columns.with_unit(columns.with_name(project, "x", "length"), "y", "kg")
    project = edits.with_excluded(edits.with_cells(project, 3, {"y": 11.5}), [5, 6], reason="Spilt")
    project = edits.with_pin(edits.with_model(edits.with_pin(project, 1), robust=True), 2)
    save_project(path, replace(edits.with_model(project, robust=False), colour_by="kind", log_x=True), looks)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        cases["write_tables"](Path(folder), EXAMPLES)
        shutil.copy(EXAMPLES / "dose-response.csv", ".")
        (HERE / "version-2").mkdir(exist_ok=True)
        found = {}
        for name, flags in PROJECTS.items():
            path = Path(f"2-{name}.foldlab")
            assert observe["command"](f"analyze {flags} --save {path}")["status"] == 0, name
            if name == "prepared":
                prepare(path)
            shutil.copy(path, HERE / "version-2")
            line = f"analyze {path}{' --predict new.csv' if 'small' in flags else ''}"
            found[line] = observe["command"](line)
        (HERE / "version-2.json.xz").write_bytes(lzma.compress(json.dumps(observe["stored"](found)).encode()))
        os.chdir(HERE)
