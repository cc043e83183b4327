"""A frozen set of row indices. It is an array, since a Python set of a million rows takes seconds to handle."""

from collections.abc import Iterable, Iterator, Set

import numpy as np

from ..base.arrays import Ints


class RowSet(Set[int]):
    def __init__(self, rows: Iterable[int] = ()) -> None:
        given = rows.array if isinstance(rows, RowSet) else rows if isinstance(rows, np.ndarray) else list(rows)
        self.array: Ints = np.flatnonzero(np.bincount(np.asarray(given, int)))  # ascending

    def __contains__(self, row: object) -> bool:
        return isinstance(row, int | np.integer) and position_in(self.array, int(row)) is not None

    def __iter__(self) -> Iterator[int]:
        return map(int, self.array)

    def __len__(self) -> int:
        return len(self.array)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, RowSet):
            return self is other or np.array_equal(self.array, other.array)
        return super().__eq__(other)

    def __hash__(self) -> int:
        return hash(self.array.tobytes())

    def __repr__(self) -> str:
        return f"RowSet({self.array!r})"

    def union(self, rows: Iterable[int]) -> "RowSet":
        return RowSet(np.concatenate([self.array, RowSet(rows).array]))

    def difference(self, rows: Iterable[int]) -> "RowSet":
        return RowSet(self.array[~np.isin(self.array, RowSet(rows).array, kind="table")])

    def others(self, row_count: int) -> Ints:
        """The rows of a table that are not in it."""
        return np.delete(np.arange(row_count), self.array)


def position_in(ascending: Ints, row: int) -> int | None:
    position = int(ascending.searchsorted(row))
    return position if position < len(ascending) and ascending[position] == row else None
