"""The release's results beside this checkout's.

`corrected.json` lists what differs on purpose: under each reason, the cases and their new values. To add to it:

    python -m tests.released.results "The reason." "part of a case's name" ...
"""

import json
import lzma
import math
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.analysis.analyst import analyse
from engine.io.save.project_file import load_project
from engine.teaching.lessons.facts import COMMON_FACTS
from engine.teaching.lessons.lesson_file import load_lesson
from resources import EXAMPLES
from tests.engine.teaching.lessons.stage import moment_of
from tests.released import cases, observe

HERE = Path(__file__).resolve().parent
RELEASED = {
    case: record
    for path in sorted(HERE.glob("*.json.xz"))
    for case, record in json.loads(lzma.decompress(path.read_bytes())).items()
}
CORRECTED = json.loads((HERE / "corrected.json").read_bytes())
GONE = "no such key"


def lay_out(folder):
    cases.write_tables(folder, EXAMPLES)
    for version in ("version-1", "version-2"):
        shutil.copytree(HERE / version, folder, dirs_exist_ok=True)


def _found(case):
    kind, name = case.split(" ", 1)
    if kind == "library":
        return observe.library_call(*cases.LIBRARY_CALLS[name])
    if kind == "project":
        return observe.project_file(Path(name), load_project, analyse)
    if kind == "lesson":
        return observe.lesson_file(Path(name), load_lesson, moment_of, COMMON_FACTS)
    return observe.command(upgraded(case) if kind == "analyze" else case)


def upgraded(line):
    """With the changelog's upgrade steps. A project brings its own settings, but for a family that it never used."""
    words, steps = line.split(), []

    def step(flags, *unless):
        if not {flags.split()[0], *unless} & set(words):
            steps.append(flags)

    if ".foldlab" not in line:
        for flags in ("--rule best", "--errors classical", "--intervals classical", "--no-fill-gaps"):
            step(flags)
        step("--method kfold", "--group-column", "--time-column")
        if "--method time" in line and "--x" in words:
            step(f"--time-column {words[words.index('--x') + 1]}")
        if "--family ridge" in line:
            step("--ridge-degree 10")
    if "--family fourier" in line or "--trend-degree" in words:
        step("--no-find-period")
    return " ".join([line, *steps])


def expected(case):
    record = dict(RELEASED[case])
    for corrections in CORRECTED.values():
        record |= corrections.get(case, {})
    return record


def differences(case):
    """The values that are not as expected, when run in the current folder. New keys and warning codes are allowed."""
    wanted, found = expected(case), observe.stored(_found(case))
    if wanted.get("status", 0) == found.get("status", 0) == 0 and "warnings" in wanted:
        found["warnings"] = [code for code in found["warnings"] if code in _CODES or code in wanted["warnings"]]
    keys = wanted if wanted.get("status") == found.get("status") else wanted | found
    # An R² of 0 is a difference from 1, so its last bits depend on the processor.
    keys = [key for key in keys if not (key.endswith("r_squared") and _both_zero(found.get(key), wanted.get(key)))]
    return {key: found.get(key, GONE) for key in keys if not _same(found.get(key, GONE), wanted.get(key, GONE))}


_CODES = {code for record in RELEASED.values() for code in record.get("warnings", ())}


def _both_zero(*values):
    return all(isinstance(value, int | float) and abs(value) < 1e-14 for value in values)


def _same(found, wanted):
    if isinstance(found, dict) and isinstance(wanted, dict):
        return all(_same(found.get(key, GONE), value) for key, value in wanted.items())
    if isinstance(found, list) and isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(_same, found, wanted))
    if isinstance(found, float) and isinstance(wanted, float):
        return math.isclose(found, wanted, rel_tol=5e-9, abs_tol=1e-20)
    return found == wanted and isinstance(found, bool) == isinstance(wanted, bool)


def _correct(reason, *parts):
    for case in RELEASED:
        if any(part in case for part in parts) and (changed := differences(case)):
            CORRECTED.setdefault(reason, {}).setdefault(case, {}).update(changed)
            print(f"{case}: {', '.join(changed)}")
    sections = (
        f" {json.dumps(reason)}: {{\n"
        + ",\n".join(f"  {json.dumps(case)}: {json.dumps(values)}" for case, values in corrections.items())
        + "\n }"
        for reason, corrections in CORRECTED.items()
    )
    (HERE / "corrected.json").write_text("{\n" + ",\n".join(sections) + "\n}\n")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        lay_out(Path(scratch))
        _correct(*sys.argv[1:])
        os.chdir(HERE)
