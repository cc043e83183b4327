"""Programs written against the release keep working, and its projects and lessons open whole."""

import pytest

from engine.cli import analyze
from engine.io.save.project_file import load_project, save_project
from engine.teaching.lessons.lesson_file import load_lesson, save_lesson
from tests.released.results import CORRECTED, RELEASED, differences, expected, lay_out


@pytest.fixture(scope="module")
def as_released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    lay_out(folder)
    return folder


@pytest.fixture(scope="module")
def saved_again(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved-again")
    lay_out(folder)
    for path in list(folder.glob("*.foldlab")):
        save_project(path, *load_project(path))
    for path in list(folder.glob("*.lesson")):
        save_lesson(path, load_lesson(path))
    return folder


@pytest.fixture(scope="module")
def read_once():
    """Hundreds of the commands read the same few tables in the same way."""
    known, read = {}, analyze.read_table

    def read_table(path, options):
        if (key := (path, repr(options))) not in known:
            known[key] = read(path, options)
        return known[key]

    return read_table


def check(case):
    found = differences(case)
    assert not found, f"expected { {key: expected(case).get(key) for key in found} }, found {found}"


@pytest.mark.parametrize("case", RELEASED)
def test_it_gives_what_the_release_gave(case, as_released, read_once, monkeypatch):
    monkeypatch.chdir(as_released)
    monkeypatch.setattr(analyze, "read_table", read_once)
    check(case)


@pytest.mark.parametrize("case", [case for case in RELEASED if ".foldlab" in case or ".lesson" in case])
def test_a_released_file_loses_nothing_by_being_saved_again(case, saved_again, monkeypatch):
    monkeypatch.chdir(saved_again)
    check(case)


def test_every_correction_changes_a_recorded_result():
    idle = [
        case
        for corrections in CORRECTED.values()
        for case, values in corrections.items()
        if values.items() <= RELEASED[case].items()
    ]
    assert idle == []
