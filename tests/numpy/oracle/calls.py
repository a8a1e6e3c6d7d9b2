"""Calls that take whole operands and give a new array. Other files hold their tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from cases import Case
from elements import Element, Shape
from expressions import Frame, Node
from values import Value, stored


@dataclass
class CallPlan:
    """One case of a call. Its source reads the lists of numbers as `{a}`, `{b}` and `{c}`."""

    shapes: list[Shape]
    model: Callable[..., Value]  # of the result's type and the operands' values
    numbers: dict[str, Sequence[int]] = field(default_factory=dict)


# Makes an operand with special values or a special layout, from its type, name and frame.
Leaf = Callable[[Element, str, Frame], Node]


@dataclass(frozen=True, eq=False)
class Call:
    source: str
    header: str
    plan: Callable[[Case, Shape], CallPlan]  # for a result of this shape
    result: Callable[[Sequence[Element]], Element]
    operands: int = 1
    takes_complex: bool = True
    # Draws the result's shape, for a call that cannot give every one.
    shape: Callable[[Case], Shape] | None = None
    # Both go by an operand's number. Any operand that they do not list may be any expression.
    elements: Mapping[int, Sequence[Element]] = field(default_factory=dict)
    leaves: Mapping[int, Leaf] = field(default_factory=dict)
    waits: bool = False  # A graph cannot record it then.
    weight: float = 1


@dataclass(eq=False)
class Called(Node):
    """It may not be in a part, which the model reads again at each use."""

    call: Call
    name: str
    plan: Callable[[Case], CallPlan]

    def headers(self) -> list[str]:
        return [self.call.header]

    def source(self) -> str:
        lists = {key: f'c.numbers("{self.name}{key}")' for key in "abc"}
        return self.call.source.format(*(each.source() for each in self.arguments), **lists)

    def value(self, case: Case) -> Value:
        plan = self.plan(case)
        case.numbers |= {self.name + key: list(each) for key, each in plan.numbers.items()}
        value = plan.model(self.element, *(each.value(case) for each in self.arguments))
        return stored(value.viewed(np.asarray), self.element)
