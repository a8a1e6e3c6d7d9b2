"""Calls that take whole operands and give a new array. Other files hold their tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from cases import Case
from elements import Element, Shape
from expressions import Node
from values import Value, stored


@dataclass
class CallPlan:
    """One case of a call. Its source reads the lists of numbers as `{a}`, `{b}` and `{c}`."""

    shapes: list[Shape]
    model: Callable[..., Value]  # of the result's type and the operands' values
    numbers: dict[str, Sequence[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Call:
    source: str
    header: str
    plan: Callable[[Case, Shape], CallPlan]  # for a result of this shape
    result: Callable[[Sequence[Element]], Element]
    operands: int = 1
    takes_complex: bool = True
    # Which operand is a sparse matrix. The result then has one or two axes.
    sparse: int | None = None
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
