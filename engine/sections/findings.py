"""An analysis, with whatever more its sections ask of it. Each thing is worked out once, when it is first wanted."""

from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from ..analysis.analysis import Analysis
from ..analysis.effects.anova import TermTest, anova_of
from ..analysis.effects.rivals import Rival, rivals_of
from ..analysis.explain.importance import Importance, importance_of
from ..analysis.explain.what_if import WhatIf
from ..analysis.inference.prediction import TablePredictions
from ..analysis.measure.groups import Groups, groups_of
from ..analysis.measure.inverse import Solution, can_solve, solutions_of
from ..analysis.measure.unknowns import Measured, measured, unknowns_of
from ..analysis.seal.looks import looks_notice
from ..analysis.seal.scoring import Score
from ..base.problems import InputError, Notice, merged
from ..base.progress import pulsed


class Findings(Struct, frozen=True, eq=False, dict=True):
    analysis: Analysis
    looks: int = 0  # the models that were scored on this data's test rows
    predicted: TablePredictions | None = None
    score: Score | None = None
    other_notices: tuple[Notice, ...] = ()  # from outside the analysis, such as from reading its file
    ranks_inputs: bool = True  # which takes a fit for each

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        own = [*self.analysis.notices, *(self.predicted.notices if self.predicted else ())]
        return merged([*self.other_notices, *own, *filter(None, [looks_notice(self.looks)])])

    @cached_property
    def what_if(self) -> WhatIf:
        return WhatIf(self.analysis)

    @cached_property
    def groups(self) -> Groups | None:
        return groups_of(self.analysis, pulsed())

    @cached_property
    def anova(self) -> list[TermTest]:
        return anova_of(self.analysis.model)

    @cached_property
    def rivals(self) -> list[Rival]:
        return rivals_of(self.analysis)

    @cached_property
    def importance(self) -> Importance | None:
        if self.ranks_inputs:
            with suppress(InputError):  # the model cannot be scored
                return importance_of(self.analysis.study, self.analysis.complexity, pulsed())
        return None

    @cached_property
    def unknowns(self) -> list[Measured]:
        return measured(self.analysis, unknowns_of(self.analysis))

    @cached_property
    def solutions(self) -> list[Solution]:
        """A project's readings may be left from another model."""
        readings = self.analysis.project.readings
        return solutions_of(self.analysis, readings) if readings and can_solve(self.analysis) else []
