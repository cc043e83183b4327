"""The points of the fit plot, grouped by role."""

from dataclasses import dataclass
from functools import lru_cache

from engine.analysis.analysis import Analysis
from engine.base.arrays import Ints
from engine.project.project import Project

from .points import Marker, Points, marker_for


@dataclass(frozen=True, eq=False)
class Group:
    title: str
    role: str
    rows: Ints  # in the table
    points: Points


@lru_cache(maxsize=1)  # presenter mode draws the same analysis as the workbench behind it
def groups_of(analysis: Analysis) -> list[Group]:
    study, project = analysis.study, analysis.project
    rows, folds, x, y = study.split.training_rows, study.split.folds, analysis.profile.x, study.sample.y
    marker = marker_for("training", len(rows))
    fold = analysis.fold.index if analysis.fold else 0 if folds.count == 1 else None
    if fold is None:
        groups = [Group("Training", "training", rows, Points(x, y, marker))]
    else:
        fitting, held = folds.fitting(fold), folds.held_out(fold)
        groups = [
            Group(title, look.role, rows[chosen], Points(x[chosen], y[chosen], look))
            for title, chosen, look in (
                ("Training", fitting, marker),
                ("Later", ~fitting & ~held, Marker("muted", marker.size, opacity=0.35)),
                ("Validation", held, Marker("validation", marker.size + 2)),
            )
        ]
    if test := analysis.assessment:
        points = Points(test.sample.x[:, analysis.profile.along], test.sample.y, Marker("test", marker.size + 1))
        groups.append(Group("Test", "test", test.rows, points))
    groups.append(table_group(project, "Excluded", analysis.study.split.excluded_rows, Marker("muted", 7, "cross")))
    return [group for group in groups if len(group.rows)]


def table_group(project: Project, title: str, rows: Ints, marker: Marker) -> Group:
    x, y = (project.table.column(name).values[rows] for name in (project.plotted_input, project.target))
    return Group(title, marker.role, rows, Points(x, y, marker))


def sketch_of(project: Project) -> list[Group] | None:
    """Points that are too few to fit, or drawn on a blank canvas. None where some might be test rows."""
    removed = project.deleted.union(project.excluded)
    if not project.inputs or (project.dealt_rows and project.table.row_count - len(removed) > 1):
        return None
    rows = removed.others(project.table.row_count)
    return [table_group(project, "Training", rows, marker_for("training", len(rows)))]
