"""A standard curve and its unknowns, for one plate and for a folder of them."""

import csv
import io

import numpy as np
import pytest
from msgspec.structs import replace

from engine import InputError, analyze
from engine.analysis.analyst import analyse
from engine.analysis.measure.unknowns import measured, unknowns_of
from engine.analysis.seal.looks import Looks
from engine.cli.commands import run_command
from engine.io.read.reading import read_text
from engine.io.read.unknowns import parse_readings, readings_text
from engine.io.save.project_file import load_project, save_project
from engine.project import edits
from engine.project.opening import as_it_lies
from engine.project.project import Unknown
from engine.sections.interval_words import interval_basis
from tests.engine.projects import column, project_of, untouched

STANDARDS = np.repeat([0.0, 5, 10, 20, 40, 80], 2)


def absorbances(x, random):
    return 0.05 + 0.02 * np.asarray(x) + random.normal(0, 0.01, np.shape(x))


def plate_text(seed):
    random = np.random.default_rng(seed)
    rows = [(f"Std {at}", f"{x:g}", x, "") for at, x in enumerate(STANDARDS[::2])] + [
        ("P1", "", 30, 10),
        ("P2", "", 12, 1),
    ]
    lines = [
        f"{name},{typed},{','.join(map('{:.4f}'.format, absorbances([x, x], random)))},{dilution}"
        for name, typed, x, dilution in rows
    ]
    return "\n".join(["sample,conc,OD 1,OD 2,dilution", *lines])


def plate_project():
    return replace(as_it_lies(edits.opened_table(read_text(plate_text(0)).table, "plate")), complexity=1)


@pytest.mark.parametrize(
    "text",
    [
        "Patient 1\t0.52\t0.55\t1:10",
        "Patient 1 0.52 0.55 x10",
        "Patient 1 0,52 0,55 x10",
        "Patient 1,0.52,0.55,1:10",
        "Patient 1; 0,52; 0,55; 10x",
        "Patient 1, 0.52, 1/10\nPatient 1, 0.55, 1/10",
        "Name\tDilution\tOD 1\tOD 2\nPatient 1\t10\t0.52\t0.55",
    ],
)
def test_a_sample_is_read_however_it_is_typed(text):
    assert parse_readings(text) == ((), (Unknown("Patient 1", (0.52, 0.55), 10),))


def test_readings_read_back_as_they_were_and_a_slip_is_named():
    both = (1.5, 2.0), (Unknown("7", (3.0,)), Unknown("A b", (1.0, 2.0), 2.5))
    assert parse_readings(readings_text(column("y", [1]), *both)) == both
    for text, cause in (("A", "has no reading"), ("A, 1, 1:0", "above zero"), ("12 mg", "is not a number")):
        with pytest.raises(InputError, match=cause):
            parse_readings(text)


def test_the_mean_the_cv_and_the_limits_are_the_textbooks():
    y = absorbances(STANDARDS, np.random.default_rng(0))
    (found,) = analyze(
        {"x": STANDARDS, "y": y}, "y", "x", degree=1, errors="classical", unknown=["P, 0.6, 0.64, 1:10"]
    ).unknowns
    (slope, intercept), (sse,), *_ = np.polyfit(STANDARDS, y, 1, full=True)
    each = (np.array([0.6, 0.64]) - intercept) / slope
    assert (found.value, found.cv) == pytest.approx((10 * each.mean(), 100 * each.std(ddof=1) / each.mean()))
    for limit in (found.low / 10, found.high / 10):
        spread = 1 / 2 + 1 / 12 + (limit - STANDARDS.mean()) ** 2 / (12 * STANDARDS.var())
        assert abs(intercept + slope * limit - 0.62) == pytest.approx(2.228139 * np.sqrt(sse / 10 * spread), rel=1e-5)


def test_a_plate_holds_its_own_unknowns_and_an_ordinary_gap_is_none():
    analysis = analyse(plate_project())
    first, second = measured(analysis, unknowns_of(analysis))
    assert [(each.name, len(each.readings)) for each in (first, second)] == [("P1", 2), ("P2", 2)]
    assert (first.value, second.value) == pytest.approx((300, 12), rel=0.06)
    gappy = project_of(("x",), x=[1, 2, 3, 4, np.nan], kind=list("ababa"), y=[1, 2, 3, 4.5, 5])
    assert not unknowns_of(analyse(replace(gappy, goal="estimate")))


def test_the_command_reads_a_plate_as_it_lies(tmp_path):
    (path := tmp_path / "plate.csv").write_text(plate_text(0))
    assert [each.name for each in analyze(path, stack=True).unknowns] == ["P1", "P2"]
    with pytest.raises(InputError, match="Leave --stack out"):
        analyze({"x": STANDARDS, "y": STANDARDS}, stack=True)


def test_a_folder_gives_a_row_for_each_file_and_a_bad_one_stops_nothing(tmp_path, capsys):
    project = replace(plate_project(), unknowns=(Unknown("typed", (0.5,)),))
    save_project(saved := tmp_path / "assay.foldlab", project, Looks())
    assert load_project(saved)[0].unknowns == project.unknowns
    for seed in (1, 2, 10):
        (tmp_path / f"plate {seed}.csv").write_text(plate_text(seed))
    (tmp_path / "plate 3.csv").write_text("")
    (tmp_path / "plate 4.csv").write_text(plate_text(4).replace("conc", "level"))
    (tmp_path / "~$plate 1.xlsx").write_text("lock")

    def rows(*flags):
        assert run_command(["batch", str(saved), str(tmp_path), *flags], tmp_path) == 0
        return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    wide = rows()
    assert [(row["file"][6:-4], bool(row["problem"])) for row in wide] == [
        (name, name in "34") for name in ("1", "2", "3", "4", "10")
    ]
    assert "conc" in wide[3]["problem"] and not any("typed" in name for name in wide[0])
    own = analyse(replace(as_it_lies(edits.opened_table(read_text(plate_text(2)).table, "2")), complexity=1))
    assert float(wide[1]["P1 (1:10)"]) == pytest.approx(measured(own, unknowns_of(own))[0].value)
    assert [row["of"] for row in rows("--long")][:2] == ["P1 (1:10)", "P2"]
    assert run_command(["batch", str(saved), str(tmp_path / "nowhere")], tmp_path) == 2


def test_limits_follow_scatter_that_grows_with_the_signal():
    random, x, truths = np.random.default_rng(0), np.repeat([0.0, 2, 5, 10, 20, 40, 80, 160], 2), (4, 130) * 10
    covered, widths = [], []

    def read(x):
        return (0.05 + 0.02 * np.asarray(x)) * random.normal(1, 0.05, len(x))

    for _ in range(40):
        analysis = analyse(replace(untouched(x=x, y=read(x)), goal="estimate", auto_family=False, complexity=1))
        found = measured(analysis, [Unknown("", tuple(read([each] * 2)), 1) for each in truths])
        covered.append([own.low < each < own.high for own, each in zip(found, truths, strict=True)])
        widths.append([own.high - own.low for own in found])
    low, high = np.nanmedian(np.reshape(widths, (-1, 2)), axis=0)
    assert np.reshape(covered, (-1, 2)).mean(axis=0).min() >= 0.88 and high > 4 * low
    assert "grows with the signal" in interval_basis(analysis.model)


def test_an_unknown_between_the_blank_and_the_lowest_standard_is_marked():
    low, usual = measured(analyse(plate_project()), [Unknown("", (0.1, 0.1), 10), Unknown("", (0.3, 0.3), 1)])
    assert low.remark == "below the lowest standard" and not usual.remark
