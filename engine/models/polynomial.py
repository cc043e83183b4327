"""Powers of each numeric input, indicators for categories, and optionally their products."""

from collections.abc import Sequence
from typing import ClassVar

from ..base.progress import pulse
from ..base.settings import Settings
from ..data.sample import Sample, Variable
from .categories import learn_indicators
from .design import Design, assemble
from .family import Axis, Highest, Interactions, Intercept
from .layout import count_terms
from .linear import LinearFamily, check_size
from .orthogonal import learn_powers, possible_degree

_SCRIPT = """
def terms(X, fitted, complexity):
    return by_degree(X, fitted, complexity, powers)


def estimator(complexity):
    return least_squares(complexity)
"""


class Polynomial(LinearFamily, Settings, frozen=True, tag="polynomial"):
    max_complexity: Highest = 10
    intercept: Intercept = True
    interactions: Interactions = False

    title: ClassVar[str] = "Polynomial"
    knob: ClassVar[str] = "Degree"
    script: ClassVar[str] = _SCRIPT
    method: ClassVar[str] = "Polynomials of rising degree were fitted by least squares."

    @property
    def starts_at_mean(self) -> bool:
        return self.intercept

    def axis(self, variables: Sequence[Variable]) -> Axis:
        return Axis.counting("Degree", [f"degree {degree}" for degree in range(self.max_complexity + 1)])

    def design(self, sample: Sample) -> Design:
        indicators = learn_indicators(sample, 1, self.intercept)
        if not (top := self._highest_buildable(sample, [len(part.levels) for part in indicators])):
            return assemble([], 0, self.intercept)
        powers = [learn_powers(sample.x, index, top, self.intercept) for index in sample.numeric()]
        return assemble([*powers, *indicators], top, self.intercept, self.interactions)

    def _highest_buildable(self, sample: Sample, levels: list[int]) -> int:
        """Degrees with more terms than rows are never built; one that the rows allow but memory does not is refused."""
        top, rows = self.max_complexity, len(sample)
        if not top:
            return 0
        widths: list[list[int]] = []
        terms_so_far = sum(levels)
        for index in sample.numeric():
            pulse()
            widths.append([1] * possible_degree(sample.x[:, index], top, self.intercept))
            terms_so_far += bool(widths[-1])
            if terms_so_far > rows:
                return 0
        if widths and len(sample.variables) == 1:  # with nothing else to go on, a missing power is a missing model
            top = len(widths[0])
        terms = count_terms([*widths, *([count] for count in levels)], top, self.interactions)
        buildable = [count + self.intercept for count in terms if count + self.intercept <= rows]
        for degree, count in enumerate(buildable):
            lower = f"Lower the highest degree to {degree - 1}, or use" if degree > 1 else "Use"
            check_size(rows, count, f"{lower} fewer inputs or categories.")
        return len(buildable) - 1
