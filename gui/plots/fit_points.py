"""The points of the fit plot: grouped by role, coloured by a category, and moved to where the curve can meet them."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from engine.analysis.analysis import Analysis
from engine.analysis.levels import MOST_COLOURS, MOST_NAMED, Level, colour_column, levels_of, slots_of, trend
from engine.base.arrays import Bools, Floats, Ints
from engine.base.wording import counted
from engine.data.sample import Sample
from engine.data.table import Column
from engine.project.project import Project
from engine.sections.search_words import closeness_sentence

from ..widgets.theme import SHAPES
from .frame import Layer, Zero, placed
from .layers import Lines
from .legend import Key
from .points import MOST_MARKERS, Group, Marker, Points, marker_for

_JITTER = 0.56  # of the distance between two levels
_MOST_UNJITTERED = 40

_LEAST_TREND = 0.1  # of the range of x


class Cloud(Struct, frozen=True, eq=False, dict=True):
    groups: Sequence[Group]
    keys: Sequence[Key] = ()
    guides: Sequence[Layer] = ()  # each level's own trend, and the marks of edits
    levels: Sequence[tuple[Level, str]] = ()  # with their colours, the commonest first
    by: str | None = None  # the input that has a curve for each of those levels
    adjusted: bool = False  # the points are partial residuals
    logs: tuple[bool, bool] = (False, False)
    notes: list[str] = field(default_factory=list)
    zero: Zero | None = None  # a zero dose has a place of its own on a log axis

    @cached_property
    def extent(self) -> tuple[Floats, Floats]:
        """The extremes of what the view should hold, along each axis."""
        used = [group.points for group in self.groups if group.title != "Excluded"]
        across = [_extremes(points.x, self.logs[0]) for points in used]
        up = [_extremes(points.y, self.logs[1]) for points in used]
        return np.concatenate([[self.zero.place] if self.zero else [], *across]), np.concatenate([[], *up])


def _zero(groups: Sequence[Group]) -> Zero | None:
    if not any((group.points.x == 0).any() for group in groups):
        return None
    ends = np.concatenate([_extremes(group.points.x, True) for group in groups])
    return Zero.before(float(ends.min()), float(ends.max()))


def _extremes(values: Floats, log: bool) -> Floats:
    drawn = values[np.isfinite(values) & (values > 0 if log else True)]
    return np.asarray(placed(np.array([drawn.min(), drawn.max()]), log)) if len(drawn) else drawn


def subject_of(analysis: Analysis) -> tuple[Hashable, Hashable]:
    """What the cloud depends on: which points it has, and the fit that moves them if they are partial residuals."""
    project, fold = analysis.project, analysis.fold and analysis.fold.index
    points = analysis.profile, fold, analysis.assessment is None, project.colour_by, project.log_x, project.log_y
    moved = len(project.inputs) > 1 + (_by(project, colour_column(project)) is not None)
    return points, (analysis.complexity, analysis.refitted) if moved else None


def _by(project: Project, colour: Column | None) -> str | None:
    return colour.name if colour and colour.name in project.inputs and colour.name != project.plotted_input else None


def cloud_of(analysis: Analysis, by_fold: bool = True, coloured: bool = True) -> Cloud:
    """`by_fold` marks the rows that a fold holds out, and `coloured` the levels of a category."""
    project, profile, colour = analysis.project, analysis.profile, colour_column(analysis.project)
    if (forecast := analysis.forecast) and not forecast.steps_are_rows:
        # Its steps are totals, or would be moved as partial residuals, so none stands for a row that could be dragged.
        return Cloud([], logs=(False, project.log_y and bool(np.nanmin(forecast.overall.past) > 0)))
    by, groups = _by(project, colour), _by_role(analysis, _by(project, colour), by_fold)
    adjusted = bool(profile.held(by))
    notes = [f"Points are partial residuals: rows moved to {profile.held_words(by)}."] if adjusted else []
    if analysis.response and analysis.response.yes and adjusted:  # a yes is still a yes
        adjusted, notes = False, [f"The curve is for {profile.held_words(by)}."]
    elif adjusted and (closeness := closeness_sentence(analysis)):
        notes = [f"Rows are moved to {profile.held_words(by)}. {closeness}"]
    logs, log_notes = _logs(project, groups)
    keys, zero = list(map(_key, groups)), _zero(groups) if logs[0] else None
    cloud = Cloud(groups, keys, by=by, adjusted=adjusted, logs=logs, notes=notes + log_notes, zero=zero)
    if gaps := int(np.isnan(profile.x).sum()):
        cloud.notes.append(f"Not drawn: {counted(gaps, 'row')} with no {profile.variable.name}.")
    return _coloured(cloud, analysis, colour) if colour and coloured else cloud


def sketch_of(project: Project) -> Cloud | None:
    """Points that are too few to fit, or drawn on a blank canvas. None where some might be test rows."""
    removed = project.deleted.union(project.excluded)
    if not project.inputs or (project.dealt_rows and project.table.row_count - len(removed) > 1):
        return None
    rows = removed.others(project.table.row_count)
    x, y = (project.table.column(name).values[rows] for name in (project.plotted_input, project.target))
    return Cloud([Group("Training", "training", rows, Points(x, y, marker_for("training", len(rows))))])


def _by_role(analysis: Analysis, by: str | None, by_fold: bool) -> list[Group]:
    study, project, profile = analysis.study, analysis.project, analysis.profile
    fit = (analysis.fold and analysis.fold.fit) or analysis.model.fit
    rows, folds = study.split.training_rows, study.split.folds

    def group(title: str, indices: Ints, sample: Sample, marker: Marker) -> Group:
        x = sample.x[:, profile.along]
        if profile.variable.kind == "category" and len(rows) > _MOST_UNJITTERED:
            x = x + _JITTER * ((indices * 0.6180339887) % 1 - 0.5)  # by the golden ratio, so a row keeps its place
        return Group(title, marker.role, indices, Points(x, profile.partial_residuals(fit, sample, by), marker))

    marker = marker_for("training", len(rows))
    groups = [everything := group("Training", rows, analysis.training, marker)]
    fold = analysis.fold.index if analysis.fold else 0 if folds.count == 1 else None
    if by_fold and fold is not None:
        fitting, held = folds.fitting(fold), folds.held_out(fold)
        groups = [
            replace(part_of(everything, chosen, look), title=title, role=look.role)
            for title, chosen, look in (
                ("Training", fitting, marker),
                ("Later", ~fitting & ~held, Marker("muted", marker.size, opacity=0.35)),
                ("Validation", held, Marker("validation", marker.size + 2)),
            )
        ]
    if test := analysis.assessment:
        groups.append(group("Test", test.rows, test.sample, Marker("test", marker.size + 1)))
    if len(excluded := study.split.excluded_rows):
        sample = Sample.of_table(project.table, project.inputs, project.target, excluded)
        groups.append(group("Excluded", excluded, sample, Marker("muted", 7, "cross")))
    return [group for group in groups if len(group.rows)]


def part_of(group: Group, chosen: Bools, marker: Marker | None = None) -> Group:
    """The parts of a group share its allowance of markers."""
    most = max(MOST_MARKERS // 20, int(np.ceil(MOST_MARKERS * chosen.mean())))
    points = Points(group.points.x[chosen], group.points.y[chosen], marker or group.points.marker, most)
    return replace(group, rows=group.rows[chosen], points=points)


def _key(group: Group) -> Key:
    return Key(group.title, group.role, group.points.marker.shape or "marker")


def _logs(project: Project, groups: list[Group]) -> tuple[tuple[bool, bool], list[str]]:
    """Which axes are logarithmic, and what that leaves out."""
    logs, notes = [], []
    for wanted, name, values, (off, words) in (
        (project.log_x, project.plotted_input, [group.points.x for group in groups], (np.less, "below 0")),
        (project.log_y, project.target, [group.points.y for group in groups], (np.less_equal, "of 0 or less")),
    ):
        wanted = wanted and project.table.column(name).kind == "number"
        logs.append(wanted and any((part > 0).any() for part in values))
        if wanted and not logs[-1]:
            notes.append(f"No {name} is above 0, so its axis cannot be logarithmic.")
        elif wanted and (lost := sum(int(off(part, 0).sum()) for part in values)):
            notes.append(f"Off the log axis: {counted(lost, 'row')} with {name} {words}.")
    return (logs[0], logs[1]), notes


def _coloured(cloud: Cloud, analysis: Analysis, colour: Column) -> Cloud:
    """The colour is then the level's, and the shape alone tells a point's role."""
    levels = levels_of(colour, analysis.study.split.training_rows, analysis.profile.x)
    named = sorted(levels if len(levels) <= MOST_NAMED else levels[:MOST_COLOURS], key=lambda level: level.slot)
    roles = [*(f"level{index}" for index in range(len(named))), "muted"]
    shades = np.full(len(colour.levels) + 1, len(named))
    shades[[level.slot for level in named]] = range(len(named))
    groups = [part for group in cloud.groups for part in _by_level(group, shades[slots_of(colour, group.rows)], roles)]
    trends = [] if colour.name in analysis.project.inputs else list(_trends(groups, analysis, cloud.logs))
    look = "series" if cloud.by else "marker"
    keys = [Key(colour.name + ":", "text", "heading")]
    keys += [Key(level.name, role, look) for level, role in zip(named, roles, strict=False)]
    if any(group.role != "muted" and group.points.marker.role == "muted" for group in groups):
        keys.append(
            Key(f"{len(levels) - len(named):,} others" if len(levels) > len(named) + 1 else "Other", "muted", look)
        )
    shaped = [Key(key.text, "model", SHAPES[key.role]) if key.role in SHAPES else key for key in cloud.keys]
    keys += shaped if sum(key.role in SHAPES for key in cloud.keys) > 1 else shaped[1:]
    keys += [Key("Own trend (not the model)", "model", "dashed")] * bool(trends)
    coloured = [(level, roles[shades[level.slot]]) for level in levels]
    return replace(cloud, groups=groups, keys=keys, guides=[*trends, *cloud.guides], levels=coloured)


def _by_level(group: Group, shades: Ints, roles: list[str]) -> list[Group]:
    if group.role not in SHAPES:
        return [group]
    marker = replace(group.points.marker, shape=SHAPES[group.role])
    return [
        part_of(group, shades == shade, replace(marker, role=roles[shade], opacity=marker.opacity / (1 + grey)))
        for grey, shade in [(True, len(roles) - 1), *((False, shade) for shade in range(len(roles) - 1))]
        if (shades == shade).any()
    ]


def _trends(groups: list[Group], analysis: Analysis, logs: tuple[bool, bool]) -> Iterator[Layer]:
    """Of the levels that spread along x. In a narrow cluster, a line would only hide the points."""
    trained = [group.points for group in groups if group.role == "training" and group.points.marker.role != "muted"]
    for points in trained if analysis.profile.variable.kind != "category" else ():
        ends, profile = trend(points.x, points.y, *logs), analysis.profile
        if ends and (logs[0] or np.ptp(ends[0]) > _LEAST_TREND * (profile.high - profile.low)):
            yield Lines(*ends, points.marker.role, 2.2, dashed=True, deep=True)
