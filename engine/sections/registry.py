"""Every section, in a report's order. Listing one here puts it in the window, the text, the JSON and every report."""

from collections.abc import Collection

from ..analysis.analysis import Analysis
from ..base.progress import Progress, pulsing, unreported
from .anova import Anova
from .answer import Answer
from .calls import Calls
from .data import Data
from .discovery import Formulas
from .drivers import WhatDrives
from .each_group import EachGroup
from .effect import EffectSize
from .equation import WrittenOut
from .findings import Findings
from .forecast.topics import ForecastRecord, ForecastSteps, InputsWorth
from .groups import GroupsCompared
from .interactions import Interactions
from .limits import Limits
from .means import Means
from .method import Method
from .optimum import BestSettings
from .parts import Section
from .peaks import Peaks
from .predictions import NewRows
from .readings import Readings
from .seal import SealedRows
from .side_by_side import SideBySide
from .terms import Terms
from .topic import Topic
from .unknowns import Unknowns

TOPICS: list[Topic] = [
    Answer(),
    Formulas(),
    BestSettings(),
    EffectSize(),
    SideBySide(),
    Means(),
    Interactions(),
    Anova(),
    Calls(),
    ForecastSteps(),
    Peaks(),
    EachGroup(),
    InputsWorth(),
    ForecastRecord(),
    GroupsCompared(),
    Unknowns(),
    Readings(),
    WhatDrives(),
    Terms(),
    WrittenOut(),
    NewRows(),
    Limits(),
    Data(),
    Method(),
    SealedRows(),
]


def topics_for(analysis: Analysis) -> list[Topic]:
    return [topic for topic in TOPICS if topic.applies(analysis)]


def sections_of(
    findings: Findings, keys: Collection[str] | None = None, progress: Progress = unreported
) -> list[Section]:
    """Those that have something to say, of all that apply or of these."""
    topics, sections = [topic for topic in topics_for(findings.analysis) if keys is None or topic.key in keys], []
    with pulsing(progress) as report:
        for position, topic in enumerate(topics):
            report(position / len(topics))
            sections.append(topic.section(findings))
    return [section for section in sections if section.parts]


def printed_sections(findings: Findings) -> list[Section]:
    return sections_of(findings, [topic.key for topic in TOPICS if topic.is_printed])
