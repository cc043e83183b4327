import numpy as np
import pytest

from engine.analysis.explain.what_if import Input
from engine.data.table import Column


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(("value", "typed"), [(-1e-9, "0"), (9.0, "2"), (-9.0, "-2")])
def test_a_slid_value_is_one_that_a_person_would_type(whole, value, typed):
    item = Input(0, Column("x", "number", np.array([-2.0, 2.0])), -2.0, 2.0, (), whole, has_gaps=False)
    assert item.text(item.tidy(value)) == typed
