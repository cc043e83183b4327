"""A damaged project gives a result or a refusal: no other exception, and never other numbers."""

import json
import random
import re
import tracemalloc
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from engine.analysis.analyst import analyse
from engine.analysis.seal.looks import Looks
from engine.base.problems import InputError
from engine.data.synthetic import Synthetic
from engine.io.render.text import as_text
from engine.io.save.project_file import load_project, project_bytes, project_from_bytes
from engine.project.project import synthetic_project
from engine.sections.findings import Findings
from engine.sections.registry import printed_sections
from tests.engine.io.save.kept import assert_same, entries_of, with_setting, worked_project, zipped

PROJECT = worked_project()
RAW = project_bytes(PROJECT, Looks().after(PROJECT, ["a-1"]))
SIMULATED = project_bytes(synthetic_project(Synthetic(rows=30)), Looks())
VERSION_1 = Path(__file__).with_name("version-1.foldlab").read_bytes()
WRONG = [..., None, True, -1, 0, 1, 40, 2**31 - 1, 10**30, 0.999, 1e308, np.nan, "", "\ud800", [], {}, [[]]]
PLAUSIBLE = ["y", "kind", "day", ["y"], ["kind"], ["x", "x"], "date", "category", "number", "1/x", "exp(99*x)"]
PLAUSIBLE += ["spline", "ridge", "fourier", "features", "time", "group", "loo", "holdout", "duplicates"]


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else list(enumerate(value))[:2]:
            yield (*path, key)
            yield from paths_in(item, (*path, key))


def settings_of(raw):
    return list(paths_in(json.loads(entries_of(raw)["project.json"])))


def use(raw):
    """Whether it could be analysed."""
    with suppress(InputError):
        as_text(printed_sections(Findings(analyse(project_from_bytes(raw)[0]), ranks_inputs=False))).encode()
        return True
    return False


@pytest.mark.parametrize(
    ("raw", "paths"),
    [(RAW, settings_of(RAW)), (SIMULATED, [path for path in settings_of(SIMULATED) if "synthetic" in path])],
    ids=["worked", "simulated"],
)
def test_any_one_wrong_setting_is_analysed_or_refused(raw, paths):
    outcomes = {use(with_setting(raw, path, value)) for path in paths for value in WRONG + PLAUSIBLE[:11]}
    assert outcomes == {True, False}


def test_settings_that_load_are_analysed_or_refused_in_any_mix():
    chance, paths, outcomes = random.Random(0), settings_of(RAW), set()
    for _ in range(40):
        raw = RAW
        for _ in range(60):
            with suppress(InputError, LookupError, TypeError):  # an earlier change may have removed the path
                changed = with_setting(raw, chance.choice(paths), chance.choice([None, False, 0, 1, 3, *PLAUSIBLE]))
                project_from_bytes(changed)
                raw = changed
        outcomes.add(use(raw))
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("raw", "path", "value", "fault"),
    [
        (RAW, ["target"], ..., "“target” is missing"),
        (RAW, ["target"], "gone", "“target” is not a column's name"),
        (RAW, ["rule"], "worst", "“rule” is not one of auto, best, one-se"),
        (RAW, ["complexity"], 10**30, "“complexity” is not a whole number or null"),
        (RAW, ["validation", "time_column"], "gone", "“validation.time_column” is not a column's name"),
        (RAW, ["validation", "test_fraction"], np.nan, "“validation.test_fraction” is not a number or null"),
        (RAW, ["recipe", "family"], [], "“recipe.family” is not an object"),
        (RAW, ["recipe", "family", "type"], "cubic", "“recipe.family.type” is not a known choice"),
        (RAW, ["recipe", "family", "type"], ..., "“recipe.family.type” is missing"),
        (RAW, ["pins", 0, "recipe", "family", "period"], "1", "“pins[0].recipe.family.period” is not a number"),
        (RAW, ["remembered"], [["ridge_degree", "3"]], "“remembered.ridge_degree” is not a whole number from 0 to 40"),
        (RAW, ["remembered"], [["colour", 3]], "“remembered.colour” is not one of max_complexity"),
        (RAW, ["table", "columns", 1, "kind"], 1, "“table.columns[1].kind” is not one of category, date, number"),
        (VERSION_1, ["model", "family"], "cubic", "“model.family” is not one of features, fourier"),
        (VERSION_1, ["pins", 1, "model", "period"], ..., "“pins[1].model.period” is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_part_at_fault(raw, path, value, fault):
    with pytest.raises(InputError, match=re.escape(fault)):
        project_from_bytes(with_setting(raw, path, value))


def test_a_wrong_value_in_version_1_is_opened_or_refused():
    outcomes = set()
    for path in settings_of(VERSION_1):
        for value in (..., None, -1, "", [], {}):
            try:
                outcomes.add(bool(project_from_bytes(with_setting(VERSION_1, path, value))))
            except InputError as error:
                outcomes.add("cannot be unpacked" if "unpacked" in str(error) else False)
    assert outcomes == {True, False}


def test_a_changed_byte_is_refused_or_changes_nothing():
    chance, refused = random.Random(0), 0
    directory = range(RAW.index(b"PK\x01\x02"), len(RAW))
    for position in [*range(70), *directory, *chance.sample(range(len(RAW)), 300)]:
        for flip in (1, 0xFF):
            damaged = bytearray(RAW)
            damaged[position] ^= flip
            try:
                assert_same(project_from_bytes(bytes(damaged))[0], PROJECT)
            except InputError:
                refused += 1
    assert refused > 600


def test_a_file_that_is_cut_short_is_refused():
    for length in range(0, len(RAW), 37):
        with pytest.raises(InputError, match="damaged"):
            project_from_bytes(RAW[:length])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("project.json", b"[" * 100_000),
        ("project.json", b"[]"),
        ("project.json", b"\xff\xfe{"),
        ("project.json", b'{"format": "foldlab-project", "version": ' + b"9" * 5000 + b"}"),
        ("values.f64", b"\0" * 8),
        ("values.f64", np.full(12 * 61, np.inf).tobytes()),
        ("values.f64", np.full(12 * 61, 0.5).tobytes()),
        ("levels.jsonl", b"[]\n" * 100),
        ("levels.jsonl", b'["a"]\n' * 100),
        ("levels.jsonl", b"[1]\n"),
        ("marks.u8", b"\x04" * 61),
        ("marks.u8", None),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_wrong_entry_is_refused(name, content):
    entries = {key: value for key, value in (entries_of(RAW) | {name: content}).items() if value is not None}
    with pytest.raises(InputError, match=r"damaged.*Open another copy"):
        project_from_bytes(zipped(entries))


@pytest.mark.parametrize("path", [("table", "rows"), ("table", "columns", 7, "levels")])
def test_a_false_size_is_refused_before_it_takes_memory(path):
    raw = with_setting(RAW, path, 19_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError):
            project_from_bytes(raw)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_a_false_degree_is_refused_before_it_takes_memory():
    raw = with_setting(RAW, ("recipe", "family", "max_complexity"), 19_000_000)
    tracemalloc.start()
    try:
        assert not use(raw)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_a_newer_format_is_refused_whatever_else_it_holds():
    with pytest.raises(InputError, match=r"newer Foldlab, in format 99.*Update Foldlab"):
        project_from_bytes(zipped({"project.json": '{"format": "foldlab-project", "version": 99}'}))


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="could not be opened"):
        load_project(tmp_path / "gone.foldlab")
    with pytest.raises(InputError, match="is not a file"):
        load_project(tmp_path)
