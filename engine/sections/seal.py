"""The test rows: their error once it is revealed, and how often they have been looked at."""

from collections.abc import Iterator

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.metrics import METRIC_TITLES, in_metric, margin_in_metric
from ..base.wording import counted, rounded
from ..data.phrases import size_text
from .findings import Findings
from .outcome_words import performance
from .parts import Part, Words
from .topic import Topic


class SealedRows(Topic):
    key = "test"
    name = "The test rows"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.project.goal == "predict" or len(analysis.study.split.test_rows) > 0

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis, held = findings.analysis, len(findings.analysis.study.split.test_rows)
        if analysis.assessment:
            said = tested_sentence(analysis)
        elif analysis.test_curve is not None:
            said = "Every candidate was scored on the test rows, so they no longer give a clean estimate."
        elif held:
            said = f"Sealed. This holds nothing from the {counted(held, 'test row')}."
        else:
            said = "No test rows were set aside. Having chosen the model, the validation error flatters it a little."
        yield Words(
            f"{said} Looks at test rows of this data: {findings.looks:,}. Each model scored on them is one look."
        )


def tested_sentence(analysis: Analysis) -> str:
    if (found := analysis.assessment) is None:
        return ""
    rows, metric, mse = len(found.rows), analysis.project.metric, analysis.study.sweep.without_rounding(found.mse)
    error, margin = float(in_metric(mse, metric, rows)), margin_in_metric(mse, found.se, metric, rows)
    spread = f", SE {rounded(margin, 2)}" if mse and np.isfinite(margin) else ""
    plain = f"On {counted(rows, 'test row')} that had no part in fitting, it was typically off by"
    proper = (
        f"{'weighted ' if analysis.project.is_weighted else ''}test {METRIC_TITLES[metric]} {rounded(error, 4)}{spread}"
    )
    if response := analysis.response:
        which = f"the {counted(rows, 'test row')} that had no part in fitting"
        said = performance(response, found.sample, found.predictions, analysis.project.threshold, which)
        return f"{said.removesuffix('.')} ({proper})."
    miss = np.hypot.reduce(found.sample.y - found.predictions) / np.sqrt(rows) if mse else 0.0
    return f"{plain} {size_text(float(miss), analysis.unit, 2)} ({proper})."
