"""What the answer does not say, and every warning."""

from collections.abc import Iterator

from ..analysis.checks.influence import STRONG_PULL, most_influential
from ..analysis.checks.replicates import replicates_of
from ..base.wording import quoted, rounded
from ..project.discovery import discovery_of
from .check_words import lack_of_fit_sentence, without_row_sentence
from .findings import Findings
from .interval_words import interval_basis
from .parts import Bullets, Part
from .topic import Topic


class Limits(Topic):
    key = "limits"
    name = "Limits"

    def parts(self, findings: Findings) -> Iterator[Part]:
        yield Bullets([*_limits(findings), *(notice.message for notice in findings.notices)])


def _limits(findings: Findings) -> Iterator[str]:
    analysis = findings.analysis
    if analysis.forecast:
        yield "A forecast holds only while the future goes on like the past."
        return
    if analysis.project.goal == "predict" and not analysis.chances:
        basis = interval_basis(analysis.model)
        yield f"The typical error is no bound: some rows are missed by several times as much. {basis}"
    is_a_law = analysis.model.predictor.typical.expression or analysis.project.y_error
    if (effect := analysis.project.effect) and analysis.project.randomised:
        yield f"Only {quoted(effect)} was assigned at random, so no other coefficient shows a cause."
    elif (decided := analysis.project.decided) and "design" in decided.codes:
        yield "The surface is an approximation, and only over the settings that were tried. Confirm it with a new run."
    elif discovery_of(analysis.project):
        yield "The formula was chosen from these rows, so it may fail beyond them, and its constants have no intervals."
    elif analysis.project.goal == "estimate" and is_a_law:
        yield "The values and their intervals hold only if this is the right shape for the rows."
    else:
        yield "The model describes what goes together in rows like these. It does not show what causes what."
    if (replicates := replicates_of(analysis)) and replicates.lack_of_fit >= 0:
        yield lack_of_fit_sentence(replicates)
    for each in most_influential(analysis, 3):
        if each.cooks_distance > STRONG_PULL:
            pull = f"Row {each.row + 1:,} pulls the fit, with a Cook's distance of {rounded(each.cooks_distance, 2)}."
            yield f"{pull} {without_row_sentence(analysis, each.row)}"
