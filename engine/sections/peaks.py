"""Each peak's place, width, height and area."""

from collections.abc import Iterator

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.inference.model import FittedModel
from ..analysis.measure.peaks import peaks_of
from ..base.wording import counted, listed
from .findings import Findings
from .parts import Field, Grid, Part, Words, filled, numbers, texts
from .terms import STANDINGS, estimate_fields, unit_of, value_with_unit
from .topic import Topic

_TITLES = {"centre": "Centre", "fwhm": "FWHM", "height": "Height"}


class Peaks(Topic):
    key = "peaks"
    name = "The peaks"

    def applies(self, analysis: Analysis) -> bool:
        model = analysis.model
        return any(map(peaks_of, model.described_levels.values() or [model]))

    def parts(self, findings: Findings) -> Iterator[Part]:
        yield peaks_grid(findings.analysis)
        about = "FWHM is the full width at half of the height. Heights and areas are above the baseline."
        yield Words(f"{about} Low and high are 95% limits, which take the number of peaks as known.", "note")


def peaks_grid(analysis: Analysis) -> Grid:
    models = analysis.model.described_levels or {"": analysis.model}
    listed_peaks = [(level, at, peak) for level, own in models.items() for at, peak in enumerate(peaks_of(own), 1)]
    levels, places, peaks = zip(*listed_peaks, strict=True)
    model, areas = (
        next(iter(models.values())),
        np.array([peak["area"].value if "area" in peak else np.nan for peak in peaks]),
    )
    totals = {level: areas[np.array(levels) == level].sum() for level in models}

    def fields(key: str, title: str) -> list[Field]:
        return estimate_fields(model, [peak.get(key) for peak in peaks], title, analysis.unit)

    remarks = (
        listed(sorted({STANDINGS[row.standing] for row in peak.values() if row.standing in STANDINGS} or {""}))
        for peak in peaks
    )
    shares = numbers("% of area", 100 * areas / [totals[level] for level in levels], decimals=1)
    shapes = [fields(key, title)[0] for key, title in _TITLES.items()]
    labels = texts("Group", levels), numbers("Peak", places, decimals=0)
    return Grid("Peaks", filled([*labels, *shapes, *fields("area", "Area"), shares, texts("Remark", remarks)]))


def peak_sentences(model: FittedModel, unit: str) -> list[str]:
    if not (peaks := peaks_of(model)):
        return []

    def each(key: str) -> str:
        rows = [peak[key] for peak in peaks if key in peak and peak[key].standing != "undetermined"]
        return listed([value_with_unit(model, row, unit_of(model, row, unit)) for row in rows] or ["unknown"], 6)

    is_one = len(peaks) == 1
    headline = f"There {'is' if is_one else 'are'} {counted(len(peaks), 'peak')}, at {each('centre')}."
    return [headline, f"{'Its area is' if is_one else 'Their areas are'} {each('area')}."]
