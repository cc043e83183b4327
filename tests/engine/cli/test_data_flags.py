import json

import pytest

from engine.cli.commands import run_command
from resources import LESSONS

LINE = ["--test-fraction", "0", "--degree", "1", "--json"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{n % 7 + 1},{n % 4 + 1},{'AB'[n % 2]},{2 * (n % 7 + 1) * (n % 4 + 1) + 100 * (n % 2)}" for n in range(28)]
    (tmp_path / "plots.csv").write_text("\n".join(["length,width,soil,crop", *rows]))
    (tmp_path / "new.csv").write_text("length,width\n5,3\n")

    def run(*arguments):
        code = run_command(["analyze", "plots.csv", *arguments], LESSONS)
        printed, errors = capsys.readouterr()
        return errors if code else json.loads(printed)

    return run


def test_a_filter_and_a_computed_column_reach_the_prediction(run):
    prepared = ["--add", "plot area = length * width", "--where", "soil == 'a'", "--where", "plot area > 1 or soil = B"]
    found = run(*prepared, "--x", "plot area", "--y", "crop", "--predict", "new.csv", *LINE)
    assert (found["rows"]["used"], found["rows"]["dropped"]) == (13, 15)
    assert found["predictions"][0]["value"] == pytest.approx(30)


def test_all_x_leaves_out_what_would_give_y_away(run):
    added = ["--add", "half = crop / 2", "--add", "root = sqrt(crop)", "--all-x"]
    for target in ("crop", "root"):
        terms = " ".join(run(*added, "--y", target, *LINE)["model"]["terms"])
        assert "length" in terms and not any(name in terms for name in ("half", "root", "crop"))
    assert "computed from y" in run(*added[:2], "--y", "crop", "--x", "half")


def test_a_mistake_is_pointed_at(run):
    roles = ["--x", "length", "--y", "crop"]
    assert run(*roles, "--where", "soil = A and widht > 1").splitlines()[-2:] == [
        "  soil = A and widht > 1",
        "               ^^^^^",
    ]
    assert "names no column" in run(*roles, "--add", "length >= width")


def test_a_table_that_holds_y_is_scored(run, tmp_path):
    (tmp_path / "later.csv").write_text("length,width,crop\n9,1,21\n9,2,32\n9,3,\n")
    prepared = ["--add", "area = length * width", "--where", "soil = A", "--x", "area", "--y", "crop"]
    score = run(*prepared, "--score", "later.csv", *LINE)["score"]
    assert (score["rows"], score["unscored_rows"]) == (2, 1)
    assert (score["mse"], score["bias"]) == pytest.approx((12.5, 0.5))
