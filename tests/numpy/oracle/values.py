"""NumPy's values, each with a bound on how far a correct back end may be from it.

A bound of 0 asks for equality. An infinite one says that nothing is known, as when a comparison
falls inside its operands' bounds. Integers and bools have only those two. The bound of a complex
number is a distance in the plane.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from elements import BOOL, Array, Element, Function, converted

# A wider bound would check little, and could hide a function's turns between its ends.
WIDEST = 0.1
# The corners around a disc of radius 1.
SQUARE = (1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j)


@dataclass
class Value:
    element: Element
    expected: Array
    bound: Array
    # A product may start from what is added to it, which is then rounded with each term.
    roundings: int = 1

    def viewed(self, view: Callable[[Array], Array]) -> "Value":
        return Value(self.element, view(self.expected), view(self.bound))

    def overwrite(self, source: "Value") -> None:
        self.expected[...] = source.expected
        self.bound[...] = source.bound

    def may_be_zero(self) -> Array:
        return np.asarray(np.abs(self.expected) <= self.bound)


def exact(element: Element, expected: Array) -> Value:
    return Value(element, expected, np.zeros(expected.shape))


def bounded(element: Element, expected: Array, bound: Array) -> Value:
    """Gives up on the elements whose bound is NaN, too wide, or of a kind that cannot be near."""
    expected = np.asarray(expected)
    useful = bound == 0
    if element.is_rounded and not useful.all():
        size = np.abs(expected)
        in_range = size + bound < element.computed_as.largest
        useful = useful | (in_range & (bound <= WIDEST * np.maximum(size, 1)))
    return Value(element, expected, np.where(useful, bound, np.full(expected.shape, np.inf)))


def differs(a: Array, b: Array) -> Array:
    return np.asarray((a != b) & ((a == a) | (b == b)))


def spread(function: Function, arguments: Sequence[Value]) -> tuple[Array, Array]:
    """The function's value, and how far it moves at the corners of its arguments' bounds."""
    middle = np.asarray(function(*(each.expected for each in arguments)))
    reach = np.zeros(middle.shape)
    ends = []
    for each in arguments:
        ends.append([each.expected])
        if each.bound.any():
            unknown = np.isinf(each.bound)
            reach = np.where(unknown, np.inf, reach)
            if each.element.is_rounded:
                radius = np.where(unknown, 0, each.bound)
                sides = SQUARE if each.element.is_complex else (-1, 1)
                ends[-1] = [np.asarray(each.expected + side * radius) for side in sides]
    if any(len(each) > 1 for each in ends):
        for corner in itertools.product(*ends):
            moved = function(*corner)
            distance = np.abs(moved - middle) if middle.dtype.kind in "fc" else np.inf
            reach = np.maximum(reach, np.where(differs(moved, middle), distance, 0))
    # The factor covers the rounding of the distances themselves.
    return middle, reach * (1 + 2.0**-20)


def stored(value: Value, element: Element) -> Value:
    """What astype gives, or an array of that type holds."""
    if value.element == element == element.computed_as:
        return value
    expected, bound = spread(lambda x: converted(x, element), [value])
    if element == BOOL:
        bound = np.where(value.may_be_zero() & (value.bound > 0), np.inf, bound)
    return bounded(element, expected, bound)


def perhaps_stored(value: Value) -> Value:
    """An expression of 16-bit floats, for a call that may read it rounded or not."""
    if value.element == value.element.computed_as:
        return value
    held = stored(value, value.element)
    step = np.where(differs(held.expected, value.expected), abs(held.expected - value.expected), 0)
    return bounded(value.element, value.expected, np.maximum(value.bound, held.bound + step))


def as_argument(value: Value, element: Element) -> Value:
    """Operands of 16-bit floats stay in float, but a scalar is rounded to the type it adopts."""
    if value.element == element:
        return value
    return stored(value, element if value.element.is_scalar else element.computed_as)
