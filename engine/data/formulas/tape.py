"""Several trees as one list of steps, so that a branch they share is evaluated once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...base.arrays import Floats
from .syntax import FUNCTIONS, OPERATORS, Call, Input, Negation, Node, Number, Operation

_Step = tuple[int, Callable[..., Floats], int, int | None]


class Tape:
    """Stages run in order over one list of slots, which starts with the inputs. Those may be set between stages."""

    def __init__(self, inputs: int, *stages: Sequence[Node]) -> None:
        self._slots: list[Any] = [None] * inputs
        self._known: dict[object, int] = {}
        self._steps: list[list[_Step]] = []
        self._results: list[list[int]] = []
        for stage in stages:
            self._steps.append([])
            self._results.append([self._place(node) for node in stage])

    def slots(self, inputs: Sequence[Any]) -> list[Any]:
        return [*inputs, *self._slots[len(inputs) :]]

    def run(self, slots: list[Any], stage: int = 0) -> list[Floats]:
        for slot, function, first, second in self._steps[stage]:
            slots[slot] = function(slots[first]) if second is None else function(slots[first], slots[second])
        return [slots[slot] for slot in self._results[stage]]

    def _place(self, node: Node) -> int:
        match node:
            case Input(index):
                return index
            case Number(value):
                return self._slot(node, np.array(value))
            case Negation(operand):
                return self._step(np.negative, self._place(operand))
            case Call(function, argument):
                return self._step(FUNCTIONS[function], self._place(argument))
            case Operation("^", left, Number(2.0)):
                return self._step(np.square, self._place(left))
            case Operation(operator, left, right):
                return self._step(OPERATORS[operator], self._place(left), self._place(right))

    def _step(self, function: Callable[..., Floats], first: int, second: int | None = None) -> int:
        if (key := (function, first, second)) not in self._known:
            self._steps[-1].append((self._slot(key, None), *key))
        return self._known[key]

    def _slot(self, key: object, value: Floats | None) -> int:
        if key not in self._known:
            self._known[key] = len(self._slots)
            self._slots.append(value)
        return self._known[key]
