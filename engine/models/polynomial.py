"""Powers of each numeric input, indicators for categories, and optionally their products."""

from ..base.progress import pulse
from ..base.settings import Model
from ..data.sample import Sample
from .categories import learn_indicators
from .design import assemble
from .family import Family, Learned, Stage, check_size
from .layout import count_terms
from .orthogonal import learn_powers, possible_degree


def polynomial_family(model: Model, sample: Sample) -> Family:
    degrees = range(model.max_complexity + 1)
    single = len(sample.variables) == 1 and bool(sample.numeric()) and model.intercept

    def learn(rows: Sample, inputs: list[int]) -> Learned:
        indicators = learn_indicators(rows, 1, model.intercept)
        top = _highest_buildable(model, rows, inputs, [len(part.levels) for part in indicators])
        powers = [learn_powers(rows.x, index, top, model.intercept) for index in inputs] if top else []
        indicators = indicators if top else []
        design = assemble([*powers, *indicators], top, model.intercept, model.interactions)
        return design, design.matrix(rows.x)

    names = tuple(f"degree {degree}" for degree in degrees)
    stages = (Stage(len(degrees), learn),)
    return Family("Degree", tuple(map(str, degrees)), names, stages, model.keep_top, single)


def _highest_buildable(model: Model, rows: Sample, inputs: list[int], levels: list[int]) -> int:
    """Degrees with more terms than rows are never built; one that the rows allow but memory does not is refused."""
    top = model.max_complexity
    if not top:
        return 0
    widths: list[list[int]] = []
    terms_so_far = sum(levels)
    for index in inputs:
        pulse()
        widths.append([1] * possible_degree(rows.x[:, index], top, model.intercept))
        terms_so_far += bool(widths[-1])
        if terms_so_far > len(rows):
            return 0
    terms = count_terms([*widths, *([count] for count in levels)], top, model.interactions)
    buildable = [count + model.intercept for count in terms if count + model.intercept <= len(rows)]
    for degree, count in enumerate(buildable):
        lower = f"Lower the highest degree to {degree - 1}, or use" if degree > 1 else "Use"
        check_size(len(rows), count, f"{lower} fewer inputs or categories.")
    return len(buildable) - 1
