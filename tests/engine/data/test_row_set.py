from hypothesis import given
from hypothesis import strategies as st

from engine.data.row_set import RowSet

ROWS = st.lists(st.integers(0, 30))


@given(ROWS, ROWS, st.integers(0, 31))
def test_it_behaves_as_a_set(first, second, row):
    rows = RowSet(first)
    assert list(rows.union(second)) == sorted({*first, *second})
    assert list(rows.difference(second)) == sorted(set(first) - set(second))
    assert (row in rows, rows == RowSet(second)) == (row in first, set(first) == set(second))
    assert sorted([*rows, *rows.others(31)]) == list(range(31))
