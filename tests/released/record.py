"""Records what release 1.0.0 (commit dd23cd8) gives, and has it save the files in `version-1`.

python tests/released/record.py CHECKOUT_OF_THE_RELEASE
"""

import json
import lzma
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

HERE, RELEASE = Path(__file__).resolve().parent, Path(sys.argv[1]).resolve()
sys.path[:0] = [str(RELEASE), str(HERE.parents[1])]

# isort: off
# ruff: noqa: E402
from engine import edits
from engine.analysis import analyse
from engine.lessons.authoring import step_showing
from engine.lessons.facts import COMMON_FACTS
from engine.lessons.lesson import Lesson
from engine.lessons.lesson_file import load_lesson, save_lesson
from engine.looks import Looks
from engine.project import Pin, blank_project, new_project, synthetic_project
from engine.settings import Model, Validation
from engine.storage.project_file import load_project, save_project
from engine.synthetic import Synthetic
from engine.tables.reading import read_table
from resources import EXAMPLES, LESSONS
from tests.engine.lessons.stage import moment_of
from tests.released import cases, observe

FILES = HERE / "version-1"
BUILT_IN = ("01-likelihood", "03-features", "04-overfitting", "06-train-validate-test", "07-k-fold", "11-future")


def projects():
    reading = read_table(Path("small.csv"))
    plain = replace(
        new_project(reading.table, "small.csv", "y", ("x", "u"), reading.record), model=Model("polynomial", 4)
    )
    edited = edits.with_new_level(edits.with_cells(plain, 5, {"x": float("nan"), "y": 3.25}), 6, "kind", "né “new”")
    edited = edits.with_added_row(edited, {"x": 4, "u": 1, "kind": 1, "day": 18_500.5, "y": 9})
    edited = edits.with_deleted(edits.with_excluded(edited, [1, 2]), [2, 3])
    models = {
        "polynomial": Model("polynomial", 3, intercept=False, interactions=True),
        "features": Model("features", features="sin(x), x*u"),
        "spline": Model("spline", 4, keep_top=1),
        "fourier": Model("fourier", 3, trend_degree=2, period=6.25),
        "ridge": Model("ridge", ridge_degree=3, interactions=True),
    }
    columns = {"fold_column": "fold", "group_column": "site", "time_column": "day"}
    remembered = replace(
        plain,
        model=Model("spline", 3, False, True, "sin(x), x*u, u", 2, 3, 2, 6.25),
        validation=Validation("loo", 5, 0.2, 0.25, 11, **columns),
        complexity=2,
    )
    methods = ("kfold", "loo", "holdout", "time", "group", "duplicates")
    return {
        **{f"family-{name}": replace(plain, model=model) for name, model in models.items()},
        **{
            f"method-{name}": replace(plain, validation=Validation(name, 4, 0.2, 0.3, 5, **columns)) for name in methods
        },
        "edited": replace(edited, inputs=("x", "kind"), complexity=3, rule="one-se", metric="sse", along="kind"),
        "pins": replace(plain, pins=tuple(Pin(("x", "u"), model, 2) for model in models.values()), metric="mse"),
        "remembered": remembered,
        "remembered-features": edits.with_model(remembered, family="features"),
        "simulated": synthetic_project(Synthetic("x^3 - x", 45, 0.4, 6, -2, 1.5)),
        "blank": blank_project(),
        "unfinished-feature": edits.with_model(plain, family="features", features="log(x"),
        "unfinished-numbers": edits.with_model(plain, family="ridge", ridge_degree=0, keep_top=0, period=-1.0),
        "unfinished-split": replace(plain, validation=Validation("group", 1, 1.0, 0.0)),
        "unfinished-inputs": replace(plain, inputs=()),
    }


def save_files():
    shutil.rmtree(FILES, ignore_errors=True)
    FILES.mkdir()
    made = projects()
    for name, project in made.items():
        save_project(FILES / f"{name}.foldlab", project, Looks())
    for name, runs in {
        "looks-1": ["--degree 2 --assess"],
        "looks-3": ["--degree 1 --assess", "--family spline --assess", "--family polynomial --degree 3 --assess"],
        "redealt": ["--assess", "--seed 8"],
    }.items():
        shutil.copy(FILES / "family-polynomial.foldlab", "p.foldlab")
        for flags in runs:
            assert observe.command(f"analyze p.foldlab {flags} --save p.foldlab")["status"] == 0
        shutil.copy("p.foldlab", FILES / f"{name}.foldlab")

    steps = []
    for name, project in made.items():
        if not name.startswith(("unfinished", "blank")):
            steps.append(step_showing(project, analyse(project).assessed(), ["curve", "residuals"], steps))
    # A step that names only a family takes that family's settings from the embedded project.
    own = step_showing(made["remembered"], None, ["curve"])
    steps += [replace(own, settings={"family": name, "complexity": 1}) for name in ("features", "ridge", "fourier")]
    save_lesson(FILES / "embedded.lesson", Lesson("Own “work”", tuple(steps)))
    for name in BUILT_IN:
        shutil.copy(LESSONS / f"{name}.lesson", FILES)


def results():
    names = sorted(path.name for path in FILES.glob("*.foldlab"))
    shutil.copytree(FILES, ".", dirs_exist_ok=True)
    found = {line: observe.command(line) for line in (*cases.TABLE_COMMANDS, *cases.project_commands(names))}
    found |= {f"library {name}": observe.library_call(*call) for name, call in cases.LIBRARY_CALLS.items()}
    found |= {f"project {name}": observe.project_file(FILES / name, load_project, analyse) for name in names}
    for path in sorted(FILES.glob("*.lesson")):
        found[f"lesson {path.name}"] = observe.lesson_file(path, load_lesson, moment_of, COMMON_FACTS)
    return found


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        cases.write_tables(Path(folder), EXAMPLES)
        save_files()
        (HERE / "results.json.xz").write_bytes(lzma.compress(json.dumps(observe.stored(results())).encode()))
        os.chdir(HERE)
