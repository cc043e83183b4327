import numpy as np
import pytest

from engine.analysis.analyst import analyse
from engine.analysis.explain.penalty_path import has_penalty_path, penalty_path
from engine.project import edits
from tests.engine.projects import project_of


@pytest.mark.parametrize("settings", [{"family": "lasso"}, {"family": "ridge", "ridge_degree": 1}])
def test_terms_grow_from_nothing_to_their_standardised_slopes(settings):
    idle, small, large = np.random.default_rng(0).normal(size=(3, 100))
    project = project_of(idle=idle, small=1000 * small, large=large, y=small - 4 * large)
    assert not has_penalty_path(analyse(project).model)
    path = penalty_path(analyse(edits.with_model(project, **settings)).model)
    assert path.terms == ["large", "small", "idle"]
    np.testing.assert_allclose(path.sizes[:, 0], 0, atol=0.01)
    np.testing.assert_allclose(path.sizes[:, -1], [-4 * large.std(), small.std(), 0], atol=0.01)
