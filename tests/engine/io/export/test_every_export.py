"""What holds for every export: the seal, and that cancelling loses nothing."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.seal.assessment import assessed
from engine.base.progress import Cancelled, unreported
from engine.io.export.errors import write_errors
from engine.io.export.report import findings_of, write_report
from engine.io.export.rows import write_rows
from engine.io.export.script import write_script
from engine.project.edits import with_cells, with_excluded
from engine.validation.settings import Validation
from tests.engine.io.export.cases import project_of
from tests.engine.io.export.test_report import Press

EXPORTS = {
    "errors": write_errors,
    "rows": write_rows,
    "script": write_script,
    "report": lambda path, analysis, progress: write_report(
        path, [findings_of(analysis, 0)], Press(), progress=progress
    ),
}


def files_from(export, analysis, folder):
    folder.mkdir()
    EXPORTS[export](folder / "out.html", analysis, unreported)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("method", ["kfold", "time", "group"])
@pytest.mark.parametrize("export", EXPORTS)
def test_nothing_depends_on_the_test_rows_until_they_are_revealed(export, method, tmp_path):
    project = project_of("x", "kind", validation=Validation(method, 3, group_column="team", time_column="year"))
    test_rows = analyse(project).study.split.test_rows.tolist()
    project = changed = with_excluded(project, test_rows[:1])
    for row in test_rows:
        changed = with_cells(changed, row, {"x": 77.7, "y": 1234.5, "kind": 0, "flag": 0.5, "day": 0.5})
    assert not any(b"1234.5" in text for text in files_from(export, analyse(changed), tmp_path / "edited").values())
    first, second = analyse(project), analyse(replace(changed, changes=project.changes))  # the report lists the edits
    assert files_from(export, first, tmp_path / "a") == files_from(export, second, tmp_path / "b")
    assert files_from(export, assessed(first), tmp_path / "c") != files_from(export, assessed(second), tmp_path / "d")


def test_a_test_row_that_lacks_an_input_stays_sealed(tmp_path):
    project = project_of("x")
    row = int(analyse(project).study.split.test_rows[0])
    analysis = analyse(with_cells(project, row, {"x": np.nan, "y": 1234.5}))
    assert b"1234.5" not in files_from("rows", analysis, tmp_path / "rows")["out.html"]


@pytest.mark.parametrize("export", EXPORTS)
def test_cancelling_at_any_point_leaves_the_old_file_and_no_other(export, tmp_path):
    analysis, shares, path = analyse(project_of("x")), [], tmp_path / "kept" / "out.html"
    EXPORTS[export](tmp_path / "out.html", analysis, shares.append)
    assert shares == sorted(shares) and 0 <= shares[0] <= shares[-1] <= 1
    path.parent.mkdir()
    path.write_text("old")
    for last in set(shares):

        def cancel(share, last=last):
            if share >= last:
                raise Cancelled

        with pytest.raises(Cancelled):
            EXPORTS[export](path, analysis, cancel)
        assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
