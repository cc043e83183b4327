"""From one set of a plot's layers to another, as plain layers at any share of the way."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace

from engine.base.arrays import Bools, Floats

from ...plots.frame import Frame, Layer
from ...plots.layers import Box, Label, Lines, Sticks
from ...plots.points import MOST_MARKERS, Points

Part = Callable[[float], Layer | None]  # of a transition: a layer, at a share of the time
_SHADES = 12  # each opacity of a marker is a sprite of its own
_STAGGER = 0.55  # the share of the time over which a crowd sets off


def eased(share: Any) -> Any:
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def staggered(share: float, count: int) -> Floats:
    """Each one's own share of the way, when they set off one after another."""
    spread = _STAGGER * (1 - 1 / max(count, 1))
    return np.clip((share - np.linspace(0, spread, count)) / (1 - spread), 0, 1)


def shaded(points: Points, share: float) -> Points | None:
    opacity = points.marker.opacity * round(share * _SHADES) / _SHADES
    return Points(points.x, points.y, replace(points.marker, opacity=opacity)) if opacity else None


class Transition:
    """A layer moves to the later one of its kind and colour. One that has no partner enters, or fades away."""

    def __init__(self, before: Sequence[Layer], after: Sequence[Layer], frame: Frame) -> None:
        self._frame, earlier = frame, dict(_named(before))
        self._known = _places(layer for layer in before if isinstance(layer, Points))
        arriving = list[Part]()
        for name, layer in _named(after):
            arriving += self._changing(earlier.pop(name), layer) if name in earlier else self._entering(layer)
        self._parts: list[Part] = [*(partial(_leaving, layer) for layer in earlier.values()), *arriving]

    def at(self, share: float) -> list[Layer]:
        return [layer for part in self._parts if (layer := part(share)) is not None]

    def _changing(self, old: Any, new: Any) -> list[Part]:
        if isinstance(new, Points):
            return self._points(old, new)
        if isinstance(new, Lines) and new.y.ndim == 1:
            return self._curve(old, new)
        if isinstance(new, Struct) and _alike(old, new) and (not isinstance(new, Sticks) or _same(old.x, new.x)):
            return [partial(_blended, self._bounded(old), self._bounded(new))]
        return [partial(_leaving, old), *self._entering(new)]

    def _points(self, old: Points, new: Points) -> list[Part]:
        """A row that only changes its role stays where it is."""
        if max(len(old.x), len(new.x)) > MOST_MARKERS:
            return [lambda _: new]
        places, was = _places([new]), _places([old])
        if len(was) == len(places) and (len(was) == 1 or not np.isin(places[places != was], self._known).any()):
            return [partial(_slid, old, new)]
        kept = np.isin(places, was)
        gone, come = _some(old, ~np.isin(was, places)), _some(new, ~kept)
        return [partial(_leaving, gone), lambda _: _some(new, kept), *self._entering(come)]

    def _curve(self, old: Lines, new: Lines) -> list[Part]:
        old, new = self._bounded(old), self._bounded(new)
        if _alike(old, new):
            return [partial(_blended, old, new)]
        if not (_runs_across(old) and _runs_across(new)):
            return [partial(_leaving, old), *self._entering(new)]
        resampled = replace(old, x=new.x, y=np.where(new.x > old.x[-1], new.y, np.interp(new.x, old.x, old.y)))
        return [lambda share: _drawn_to(_blended(resampled, new, share), old.x[-1], share)]

    def _entering(self, layer: Any) -> list[Part]:
        if isinstance(layer, Points) and len(layer.x) <= MOST_MARKERS:
            known = np.isin(_places([layer]), self._known) | (len(layer.x) == 1) | self._frame.log_y
            return [partial(_faded, _some(layer, known)), partial(_dropped, _some(layer, ~known), self._frame)]
        if isinstance(layer, Lines) and layer.y.ndim == 1 and _runs_across(layer):
            return [partial(_drawn_to, self._bounded(layer), layer.x[0])]
        if isinstance(layer, Sticks) and np.isfinite(layer.start).all():  # once their points have landed
            return [
                lambda share: (
                    _blended(replace(layer, end=layer.start), self._bounded(layer), 3 * share - 2)
                    if share > 2 / 3
                    else None
                )
            ]
        if isinstance(layer, Box) and 0 in (layer.bottom, layer.left):  # a bar
            flat = replace(layer, top=0.0) if layer.bottom == 0 else replace(layer, right=0.0)
            return [partial(_blended, flat, layer)]
        return [partial(_faded, layer)]

    def _bounded(self, layer: Any) -> Any:
        """A wild curve reaches 1e30, and would be out of view for all but the last instant of its journey."""
        frame = self._frame
        if frame.log_y or not isinstance(layer, Lines | Sticks):
            return layer
        reach = 2 * (frame.top - frame.bottom)
        names = ("y",) if isinstance(layer, Lines) else ("start", "end")
        return replace(layer, **{n: np.clip(getattr(layer, n), frame.bottom - reach, frame.top + reach) for n in names})


def _named(layers: Sequence[Layer]) -> Iterator[tuple[Hashable, Layer]]:
    seen = Counter[Hashable]()
    for layer in layers:
        look: Hashable = getattr(layer, "role", None)
        if isinstance(layer, Points):
            look = layer.marker.role, layer.marker.shape
        elif isinstance(layer, Lines):
            look = layer.role, layer.dashed, layer.y.ndim
        elif isinstance(layer, Label):
            look = None
        elif isinstance(layer, Box):
            look = layer.role, math.isinf(layer.top)
        seen[kind := (type(layer), look)] += 1
        yield (kind, seen[kind]), layer


def _places(crowds: Any) -> Any:
    return np.concatenate([[], *(each.x + 1j * each.y for each in crowds if len(each.x) <= MOST_MARKERS)])


def _some(points: Points, chosen: Bools) -> Points:
    return Points(points.x[chosen], points.y[chosen], points.marker)


def _same(old: Floats, new: Floats) -> bool:
    return len(new) == 1 or np.array_equal(old, new)


def _alike(old: Struct, new: Struct) -> bool:
    pairs = zip(asdict(old).values(), asdict(new).values(), strict=True)
    return all(np.shape(a) == np.shape(b) for a, b in pairs if isinstance(a, np.ndarray) or isinstance(b, np.ndarray))


def _runs_across(line: Lines) -> bool:
    return len(line.x) > 0 and bool((np.diff(line.x) > 0).all())


def _between(old: Any, new: Any, share: float) -> Any:
    with np.errstate(invalid="ignore"):
        mixed = old + (new - old) * eased(share)
    return np.where(np.isfinite(mixed), mixed, new)[()]


def _blended(old: Any, new: Any, share: float) -> Any:
    """Numbers go the share of the way. Words and flags change half way."""
    starts, fields = asdict(old), asdict(new)
    numbers = [
        n for n, value in fields.items() if isinstance(value, np.ndarray | int | float) and not isinstance(value, bool)
    ]
    return replace(new if share >= 0.5 else old, **{n: _between(starts[n], fields[n], share) for n in numbers})


def _slid(old: Points, new: Points, share: float) -> Points:
    return Points(_between(old.x, new.x, share), _between(old.y, new.y, share), new.marker)


def _dropped(points: Points, frame: Frame, share: float) -> Points:
    fallen = staggered(min(share / 0.75, 1), len(points.x)) ** 2
    above = frame.top + 0.05 * (frame.top - frame.bottom)
    return Points(points.x, points.y + (above - points.y) * (1 - fallen), points.marker)


def _drawn_to(line: Lines, start: float, share: float) -> Lines:
    """As by a pen that moves on from `start`."""
    reach = start + max(line.x[-1] - start, 0) * eased(share)
    return replace(
        line, x=np.minimum(line.x, reach), y=np.where(line.x <= reach, line.y, np.interp(reach, line.x, line.y))
    )


def _faded(layer: Any, share: float) -> Layer | None:
    if isinstance(layer, Points):
        return shaded(layer, float(eased(share))) if len(layer.x) <= MOST_MARKERS else layer
    if hasattr(layer, "opacity"):
        return replace(layer, opacity=layer.opacity * float(eased(share))) if share > 0 else None
    return layer if share >= 0.5 else None


def _leaving(layer: Layer, share: float) -> Layer | None:
    return _faded(layer, 1 - 1.5 * share)
