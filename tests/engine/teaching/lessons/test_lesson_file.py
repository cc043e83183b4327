import base64
import json
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict, replace

from engine.analysis.analyst import analyse
from engine.base.problems import InputError
from engine.data.synthetic import Synthetic
from engine.project import edits
from engine.project.project import synthetic_project
from engine.teaching.lessons import data_entries
from engine.teaching.lessons.authoring import step_showing
from engine.teaching.lessons.captions import Writer
from engine.teaching.lessons.catalogue import list_lectures, list_lessons
from engine.teaching.lessons.controls import CONTROLS
from engine.teaching.lessons.experiments import VIEWS
from engine.teaching.lessons.lesson import SHOWABLE, Lesson
from engine.teaching.lessons.lesson_file import lesson_bytes, lesson_from_bytes, load_lesson, save_lesson
from engine.teaching.lessons.playlists import load_any
from resources import LESSONS
from tests.engine.teaching.lessons.stage import moment_of

VERSION_1 = Path(__file__).parent / "samples" / "version-1.lesson"


def changed(change):
    root = json.loads(VERSION_1.read_bytes())
    change(root)
    return json.dumps(root).encode()


def test_a_version_1_file_still_says_the_same():
    lesson = load_lesson(VERSION_1)
    assert [Writer(step, moment_of(step)).plain(step.caption) for step in lesson.steps] == [
        "20 rows; degree 3: 0.0849, fold 2: 0.184",
        "offset 3.00",
        "250 days",
        "12 months of nonfarm, about 136,000",
        "effect & cost from dose <mg>: 0.803",
    ]


def test_the_manual_names_everything_and_its_example_plays():
    manual = "".join(
        (LESSONS.parents[1] / "docs" / name).read_text("utf-8") for name in ("teaching.md", "lesson-format.md")
    )
    names = [*(entry.name for entry in list_lessons(LESSONS)), *VIEWS, *CONTROLS, *SHOWABLE]
    assert [name for name in names if f"`{name}`" not in manual] == []
    (step,) = lesson_from_bytes(manual.split("```json")[1].split("```")[0].encode()).steps
    assert "typically off by 0." in Writer(step, moment_of(step)).plain(step.caption)


@pytest.mark.parametrize("entry", list_lessons(LESSONS) + list_lectures(LESSONS), ids=lambda entry: entry.name)
def test_a_lesson_survives_saving(entry):
    lesson = load_any(entry.path, LESSONS)
    again = lesson_from_bytes(lesson_bytes(lesson))
    assert again.title == lesson.title
    for before, after in zip(lesson.steps, again.steps, strict=True):
        assert asdict(after.data) == asdict(before.data)
        assert replace(after, data=before.data) == before


def test_steps_keep_their_own_settings_and_share_one_table(tmp_path):
    first = edits.with_excluded(synthetic_project(Synthetic(rows=40)), [3])
    second = edits.with_validation(edits.with_model(replace(first, complexity=2), intercept=False), folds=4, seed=9)
    third = edits.with_cells(first, 0, {"y": 5.0})
    steps = []
    for project in (first, second, third):
        steps.append(step_showing(project, None, ["curve"], steps))
    save_lesson(tmp_path / "mine.lesson", Lesson("Mine", tuple(steps)))
    assert len(json.loads((tmp_path / "mine.lesson").read_bytes())["data"]) == 2
    for project, step in zip((first, second, third), load_lesson(tmp_path / "mine.lesson").steps, strict=True):
        before, after = analyse(project), moment_of(step).analysis
        assert after.complexity == before.complexity
        assert np.array_equal(after.study.sweep.cv_mse, before.study.sweep.cv_mse)


def test_a_step_keeps_its_interactions():
    houses = moment_of(load_lesson(next(LESSONS.glob("13-*"))).steps[0]).analysis.project
    project = edits.with_model(houses, products=(("Living area", "Year built"),))
    lesson = lesson_from_bytes(lesson_bytes(Lesson("Mine", (step_showing(project, None, ["curve"], []),))))
    assert moment_of(lesson.steps[0]).analysis.project.recipe.products == (("Living area", "Year built"),)


def test_a_lesson_that_could_not_be_read_back_leaves_the_old_file(tmp_path):
    lesson, path = load_lesson(VERSION_1), tmp_path / "mine.lesson"
    save_lesson(path, lesson)
    with pytest.raises(InputError, match=r"cannot be saved.*up to 1,000 characters"):
        save_lesson(path, replace(lesson, steps=(replace(lesson.steps[0], caption="x" * 1001),)))
    assert len(load_lesson(path).steps) == len(lesson.steps)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda root: root.update(version=5), "newer Foldlab"),
        (lambda root: root.update(format="foldlab-project"), "not a Foldlab lesson"),
        (lambda root: root.update(steps=[]), "1 to 200 items"),
        (lambda root: root.update(steps=root["steps"] * 100), "1 to 200 items"),
        (lambda root: root["steps"][0].update(capton="x"), r"steps\[0\].capton.*caption"),
        (lambda root: root["steps"][0].update(views=["os.system"]), r"views\[0\].*fit"),
        (lambda root: root["steps"][0].update(views=["timing", "shaken"]), "one experiment"),
        (lambda root: root["steps"][0].update(data="missing"), "a name under “data”"),
        (lambda root: root["steps"][0].update(knobs={"columns": 10**9}), "knobs.columns"),
        (lambda root: root["steps"][0].update(knobs={"sigma": float("nan")}), "knobs.sigma"),
        (lambda root: root["steps"][0].update(settings={"max_complexity": 10**6}), "0 to 40"),
        (lambda root: root["steps"][0].update(beats=[{"set": {"columns": 10**9}}]), r"beats\[0\].set.columns"),
        (lambda root: root["steps"][0].update(beats=[{"claims": ["it is so"]}]), "list of comparisons"),
        (lambda root: root["steps"][0].update(picture="PHN2Zz4="), "a PNG or JPEG"),
        (lambda root: root["steps"][0].pop("data"), "a name under “data”"),
        (
            lambda root: [s.update(ask={"kind": "number", "answer": "1", "id": "a"}) for s in root["steps"]],
            "ids differ",
        ),
        (lambda root: root["data"]["sine"]["sample"].update(rows=10**9), "2 to 5000"),
        (lambda root: root["data"]["sine"].update(prices={}), "exactly one"),
        (lambda root: root["data"].update(x={"points": {"x": [1, 2], "y": [1, 2, 3]}}), "as many x as y"),
        (lambda root: root["data"].update(x={"project": "not base64!"}), "not base64"),
        (lambda root: root["data"].update(x={"project": "AAAA"}), "cannot be unpacked"),
    ],
)
def test_a_wrong_file_is_refused_with_the_place_and_a_remedy(change, message):
    with pytest.raises(InputError, match=message):
        lesson_from_bytes(changed(change))


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"", "line 1 is not JSON"),
        (b'{"format": 1, "format": 2}', "same name twice"),
        (b"[" * 100_000, "not JSON"),
        (b"[" + b"0," * 300_000 + b"0]", "larger than the limit"),
        (b"9" * 100_000, "not JSON"),
    ],
    ids=range(5),
)
def test_hostile_json_is_refused(raw, message):
    with pytest.raises(InputError, match=message):
        lesson_from_bytes(raw)


def test_a_huge_file_and_a_missing_one_are_refused(tmp_path):
    with (tmp_path / "huge.lesson").open("wb") as file:
        file.truncate(8 * 1024**3)  # sparse: reading it all would exhaust the memory
    with pytest.raises(InputError, match="larger than the limit of 64 MB"):
        load_lesson(tmp_path / "huge.lesson")
    with pytest.raises(InputError, match="could not be opened"):
        load_lesson(tmp_path / "absent.lesson")


@pytest.mark.parametrize(("parts", "size", "message"), [(1, 2**21, "unpack to more than"), (101, 0, "too many parts")])
def test_packed_tables_are_measured_before_any_is_unpacked(monkeypatch, parts, size, message):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for part in range(parts):
            archive.writestr(str(part), bytes(size))
    bombs = {f"bomb{n}": {"project": base64.b64encode(packed.getvalue()).decode()} for n in range(150)}
    monkeypatch.setattr(data_entries, "project_from_bytes", pytest.fail)
    with pytest.raises(InputError, match=message):
        lesson_from_bytes(changed(lambda root: root["data"].update(bombs)))


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


_JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.sampled_from(["fit", "x", 3]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def _plays_or_refuses(raw):
    try:
        for step in lesson_from_bytes(raw).steps:
            assert isinstance(Writer(step, moment_of(step)).plain(step.caption), str)
    except InputError as error:
        assert str(error).count(". ") >= 1, "a cause, then a remedy"


@settings(max_examples=150)
@given(st.integers(0, 10**6), _JUNK, st.booleans())
def test_any_changed_value_plays_or_is_refused(where, junk, remove):
    def change(root):
        places = list(_places(root))
        holder, key = places[where % len(places)]
        holder.pop(key) if remove else holder.__setitem__(key, junk)

    _plays_or_refuses(changed(change))


@settings(max_examples=150)
@given(st.floats(0, 1), st.integers(0, 8), st.binary(max_size=4) | st.sampled_from([b"A", b"7", b"AAAA"]))
def test_any_changed_bytes_play_or_are_refused(where, cut, inserted):
    raw = VERSION_1.read_bytes()
    at = int(where * len(raw))
    _plays_or_refuses(raw[:at] + inserted + raw[at + (cut or len(inserted)) :])
