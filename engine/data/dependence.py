"""How rows may depend on each other, so that they count for less than as many independent ones."""

from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Bools, Floats, Ints


class Dependence(Struct, frozen=True, eq=False):
    """Each array has a value for each row."""

    clusters: Ints | None = None  # rows of one cluster may be alike
    cluster_column: str = ""  # empty where a cluster is the rows with identical inputs
    is_declared: bool = False  # the user named the clusters, so they need no test
    steps: Floats | None = None  # whole numbers: each row's place in an evenly stepped series
    step_column: str = ""
    is_surveyed: bool = False  # the weights say how many others a row stands for, and not how sure it is

    def take(self, rows: Ints | Bools) -> "Dependence":
        clusters, steps = self.clusters, self.steps
        return replace(
            self, clusters=None if clusters is None else clusters[rows], steps=None if steps is None else steps[rows]
        )


INDEPENDENT = Dependence()
