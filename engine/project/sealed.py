"""Which rows must stay hidden, even where no folds or model can be made."""

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Ints
from ..base.problems import InputError
from ..validation.shuffled import random_test_rows
from .changes import NO_ROWS
from .defaults.settling import with_rows_settled
from .project import Project
from .split import sealed_mask, test_share
from .usable import usable_rows


def sealed_rows_of(project: Project) -> Ints:
    # Neither the filter nor an exclusion moves a test row, even where it leaves no rows to fit.
    whole = replace(project, filter="", excluded=NO_ROWS, deleted=NO_ROWS)
    for attempt in (project, whole):
        try:
            whole = replace(whole, validation=with_rows_settled(attempt)[0].validation)
            return np.flatnonzero(sealed_mask(whole, usable_rows(whole)))
        except InputError:
            continue
    if project.test_rows is not None:
        return project.test_rows.array
    rows = project.dealt_rows  # the shuffled test rows do not depend on the columns
    return np.flatnonzero(random_test_rows(rows, rows, test_share(project, rows), project.validation.seed))
