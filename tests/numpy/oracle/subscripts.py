"""Subscripts by arrays and masks. NumPy's own indexing says what they pick."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from cases import Case, Unfit
from elements import BOOL, Shape
from expressions import Input, Node
from moves import Indices
from statements import Statement
from values import Value, exact, stored

# The subscripts that are not arrays, in C++ and in Python.
PLAIN: dict[str, Any] = {
    "0": 0,
    "-1": -1,
    "ga::_": slice(None),
    "ga::slice(1, ga::_)": slice(1, None),
    "ga::slice(ga::_, ga::_, -2)": slice(None, None, -2),
    "ga::newaxis": None,
    "ga::ellipsis": ...,
}
RULES: dict[str, Callable[..., Any]] = {
    "{}": lambda index, length: index,
    "ga::clipped({})": lambda index, length: np.clip(index, 0, length - 1),
    "ga::wrapped({})": lambda index, length: index % length,
}


@dataclass(eq=False)
class Mask(Input):
    def draw(self, case: Case) -> Value:
        # Beside other arrays it must broadcast, which one true element always does.
        values = case.values(BOOL, int(np.prod(self.frame.shape(case))))
        if values.size and case.chance(0.3):
            values = np.arange(values.size) == case.random.randrange(values.size)
        case.inputs[self.name] = exact(BOOL, values.reshape(self.frame.shape(case)))
        return case.inputs[self.name]


@dataclass(eq=False)
class Item:
    source: str  # a key of PLAIN, or else of RULES
    array: Indices | Mask | None = None


def axes_of(case: Case, items: list[Item], shape: Shape) -> list[Shape]:
    """The part of the shape that each subscript names."""

    def draw() -> list[Shape]:
        counts = [
            case.pick({0: 1, 1: 8, 2: 5})
            if isinstance(item.array, Mask)
            else int(item.source not in ("ga::newaxis", "ga::ellipsis"))
            for item in items
        ]
        if (left := len(shape) - sum(counts)) < 0:
            raise Unfit
        counts = [
            left if i.source == "ga::ellipsis" else n for i, n in zip(items, counts, strict=True)
        ]
        return [shape[sum(counts[:k]) :][:count] for k, count in enumerate(counts)]

    return case.once(id(items), draw)


def key_of(case: Case, items: list[Item], shape: Shape) -> tuple[Any, ...]:
    def subscript(item: Item, axes: Shape) -> Any:
        if item.array is None:
            return PLAIN[item.source]
        values = item.array.value(case).expected
        return (
            values
            if isinstance(item.array, Mask)
            else RULES[item.source](values.astype(int), *axes)
        )

    key = tuple(map(subscript, items, axes_of(case, items, shape)))
    try:
        picked = np.broadcast_to(0, shape)[key]
    except IndexError as error:
        raise Unfit from error
    if np.ndim(picked) > 6 or np.size(picked) > 4 * case.budget:
        raise Unfit
    return key


@dataclass(eq=False)
class Subscripted(Node):
    """Its arguments are the source, and then the arrays among the subscripts."""

    items: list[Item]
    key: Callable[[Case], tuple[Any, ...]]

    def source(self) -> str:
        texts = (each.source.format(each.array.name if each.array else "") for each in self.items)
        return f"{self.arguments[0].source()}({', '.join(texts)})"

    def value(self, case: Case) -> Value:
        key = self.key(case)
        picked = self.arguments[0].value(case).viewed(lambda x: np.asarray(x[key]))
        # A read by a mask is a copy, which rounds an expression of 16 bits.
        is_copy = any(isinstance(item.array, Mask) for item in self.items)
        return stored(picked, picked.element) if is_copy else picked


@dataclass
class WriteThrough(Statement):
    """Its first side is what it writes through, and its second the new values."""

    source: str

    def lines(self) -> list[str]:
        return [self.source]

    def run(self, case: Case) -> None:
        picked, side = self.sides
        assert isinstance(picked, Subscripted)
        target, key = self.targets[0].value(case), picked.key(case)
        shape = picked.value(case).expected.shape
        # NumPy lets the last of repeated indices win only if the values run forwards.
        new = stored(side.value(case), picked.element).viewed(
            lambda x: np.broadcast_to(x, shape).copy()
        )
        target.expected[key], target.bound[key] = new.expected, new.bound
