import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analysis import Request
from engine.analysis.analyst import Analyst, analyse
from engine.analysis.preview import preview_of
from engine.io.examples import list_examples
from engine.project.edits import with_added_row, with_cells, with_model
from resources import EXAMPLES


def worked(key):
    return next(example for example in list_examples(EXAMPLES) if example.key == key).worked()


def moved(analysis):
    project, row = analysis.asked, int(analysis.study.split.training_rows[3])
    name = project.plotted_input if analysis.response else project.target
    return with_cells(project, row, {name: 1.2 * project.table.column(name).values[row]})


@pytest.mark.parametrize("key", ["origins", "cars", "american", "dose-response"])
def test_a_preview_has_the_curves_of_a_whole_analysis_at_the_same_complexity(key):
    earlier = Analyst().analyse(Request(worked(key), fold=2))
    project = moved(earlier)
    preview = preview_of(earlier, Request(project, fold=2))
    whole = Analyst().analyse(Request(replace(project, complexity=earlier.complexity), fold=2))
    x = whole.study.sample.x
    assert np.array_equal(preview.training.x, x) and np.array_equal(preview.training.y, whole.training.y)
    assert preview.model.fit.predict(x) == pytest.approx(whole.model.fit.predict(x), rel=1e-6)
    assert preview.fold.fit.predict(x) == pytest.approx(whole.fold.fit.predict(x), rel=1e-6)
    assert not np.allclose(preview.model.fit.predict(x), earlier.model.fit.predict(x), rtol=1e-6)


def test_there_is_no_preview_of_any_other_change_or_beside_revealed_test_rows():
    earlier = analyse(project := worked("auto-mpg"))
    assert preview_of(earlier, Request(moved(earlier)))
    assert not preview_of(earlier, Request(with_model(moved(earlier), loss="huber")))
    assert not preview_of(earlier, Request(with_added_row(project, {"horsepower": 99, "mpg": 20})))
    revealed = Analyst().analyse(Request(project, reveal=earlier.fingerprint))
    assert not preview_of(revealed, Request(moved(earlier)))
