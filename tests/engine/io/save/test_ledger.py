import numpy as np
import pytest

from engine.analysis.seal.looks import Looks, Opening
from engine.base.problems import InputError
from engine.data.table import Table
from engine.io.save.ledger import Ledger
from engine.project.project import new_project


def project_of(seed=0, **more):
    x, y = np.random.default_rng(seed).normal(size=(2, 80))
    return new_project(Table.of_numbers({**more, "x": x, "y": y}), "private name", "y", ("x",))


PROJECT, WIDER, OTHER = project_of(), project_of(day=np.arange(80)), project_of(1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "looks.jsonl"


def enter(path, project, *names):
    return Ledger(path).merged(project, Looks().after(project, names)).at(project)


def test_looks_follow_the_rows_and_no_others(path):
    opening = Opening(2, (4, 9))
    Ledger(path).merged(PROJECT, Looks().after(PROJECT, "ab").after_redealing(PROJECT, [opening]))
    assert Ledger(path).merged(WIDER, Looks()) == Looks().after(WIDER, "ab").after_redealing(WIDER, [opening])
    assert enter(path, WIDER, "c") == enter(path, PROJECT) == set("abc")
    assert Ledger(path).merged(OTHER, Looks()) == Looks()


def test_only_news_is_written_and_never_a_name_or_a_value(path):
    enter(path, PROJECT)
    assert not path.exists()
    enter(path, PROJECT, "a")
    written = path.read_text()
    for project, names in ((PROJECT, "a"), (OTHER, ""), (WIDER, "")):
        enter(path, project, *names)
    assert path.read_text() == written
    assert "private" not in written and f"{PROJECT.table.column('y').values[0]:.4f}"[:-1] not in written
    enter(path, PROJECT, "b")
    assert len(path.read_text()) < len(written) + 100


def test_a_line_that_was_cut_short_spoils_no_other(path):
    enter(path, PROJECT, "a")
    path.write_bytes(path.read_bytes() + b'\n{"identity": "\xff\n[]\n{"identity":"x","sketch":["AAAA"]}\n{"ident')
    enter(path, PROJECT, "b")
    assert enter(path, WIDER) == set("ab")


def test_a_ledger_that_cannot_be_written_says_so(path):
    path.mkdir(parents=True)
    assert not enter(path, PROJECT)
    with pytest.raises(InputError, match="Save the project"):
        enter(path, PROJECT, "a")
