"""Histograms, `bincount` and `add_at`, which add up weights by their places."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from calls import Call, CallPlan
from cases import Case
from elements import (
    DOUBLE,
    ELEMENTS,
    FLOAT,
    FLOATS,
    INTEGERS,
    Array,
    Element,
    Shape,
    converted,
)
from expressions import Input
from statements import Write
from values import Value, bounded, exact, perhaps_stored, stored

COUNT = ELEMENTS["int64"]
# Around the most bins that a block of the GPU keeps in shared memory.
MANY_BINS = [6143, 6144, 6145, 12287, 12288, 12289]


def added(start: Value, places: Array, weights: Value) -> Value:
    """The bound holds in any order of adding, and if each step rounds to the type of `start`."""

    def total(first: Array, terms: Array) -> Array:
        result = np.array(first)
        np.add.at(result, places, terms)
        return result

    element = start.element
    expected, bound = total(start.expected, weights.expected), total(start.bound, weights.bound)
    if not element.is_rounded:
        return bounded(element, expected, bound)
    size = total(np.abs(start.expected), np.abs(weights.expected)) + bound
    terms = total(np.zeros(bound.shape), np.ones(weights.bound.shape))
    error = np.expm1(2 * terms * element.epsilon) * size + terms * element.tiny
    error = np.where(size + error < element.largest, error, np.inf)
    return bounded(element, expected, bound + np.where(terms > 0, error, 0))


def weighed(bins: int, places: Array, weights: Value | None) -> Value:
    """Places outside the bins are left out. Sums have 64 bits."""
    if weights is None:
        weights = exact(COUNT, np.ones(places.shape, int))
    wide = DOUBLE if weights.element.is_rounded else COUNT
    inside = (places >= 0) & (places < bins)
    terms = stored(stored(weights, weights.element), wide).viewed(lambda x: x[inside])
    return added(exact(wide, converted(np.zeros(bins), wide)), places[inside], terms)


def histogram(bins: int, low: float, high: float, given: Value, weights: Value | None) -> Value:
    samples = stored(given, given.element)
    real = FLOAT if samples.element.computed_as == FLOAT else DOUBLE
    edges, x = converted(np.linspace(low, high, bins + 1), real), converted(samples.expected, real)

    def places(values: Array) -> Array:
        return np.where(values == high, bins, np.searchsorted(edges, values, "right")) - 1

    totals = weighed(bins, places(x), weights)
    doubts = np.isinf(samples.bound) | (places(x - samples.bound) != places(x + samples.bound))
    return bounded(totals.element, totals.expected, totals.bound + (np.inf if doubts.any() else 0))


def some_bins(case: Case) -> Shape:
    return (case.random.choice(MANY_BINS) if case.chance(0.03) else max(1, case.extent(())),)


def for_histogram(case: Case, shape: Shape) -> CallPlan:
    """Many samples lie on an edge, since both are often multiples of a quarter."""
    low = case.random.choice([-20, -3, 0, 0, 1])
    high = low + case.random.choice([4, 7, 16, 40, 400, shape[0]])
    return CallPlan(
        [case.shape()] * 2,
        lambda _, x, weights=None: histogram(shape[0], low / 4, high / 4, x, weights),
        {"a": [shape[0], low, high]},
    )


@dataclass(eq=False)
class Labels(Input):
    """Integers from 0 to 126, of which often most are one number."""

    def draw(self, case: Case) -> Value:
        shape, draw = self.shape(case), case.generator
        labels = draw.integers(0, case.random.choice([1, 3, 40, 127]), shape)
        labels[draw.random(shape) < case.random.choice([0, 0.9])] = labels.max(initial=0)
        case.inputs[self.name] = exact(self.element, labels.astype(self.element.dtype))
        return case.inputs[self.name]


def for_bincount(case: Case, shape: Shape) -> CallPlan:
    def model(_: Element, x: Value, weights: Value | None = None) -> Value:
        doubles = weights and stored(stored(weights, weights.element), DOUBLE)
        return weighed(shape[0], x.expected.astype(int), doubles)

    return CallPlan([(case.extent(()),)] * 2, model, {"a": shape})


@dataclass
class AddAt(Write):
    """Its sides are the indices and the values."""

    def run(self, case: Case) -> None:
        target, (indices, values) = self.targets[0].value(case), (x.value(case) for x in self.sides)
        shape = indices.expected.shape + target.expected.shape[1:]
        # An expression of 16 bits may be added unrounded.
        terms = perhaps_stored(
            stored(values, target.element) if values.element != target.element else values
        )
        terms = terms.viewed(lambda x: np.broadcast_to(x, shape))
        target.overwrite(stored(added(target, indices.expected.astype(int), terms), target.element))


RANGE = "{a}[0], {a}[1] / 4.0, {a}[2] / 4.0"
HEADER = "ops/counting/weighted_histogram.hpp"
BINCOUNT = partial(
    Call,
    header=HEADER,
    plan=for_bincount,
    takes_complex=False,
    shape=lambda case: (127 + case.extent(()),),
    elements={0: INTEGERS},
    leaves={0: Labels.full},
    waits=True,
    weight=0.5,
)
BINS = [
    Call(
        f"ga::histogram({{0}}, {RANGE})",
        HEADER,
        for_histogram,
        lambda _: COUNT,
        takes_complex=False,
        shape=some_bins,
    ),
    Call(
        f"ga::histogram({{0}}, {{1}}, {RANGE})",
        HEADER,
        for_histogram,
        lambda types: types[1],
        2,
        takes_complex=False,
        shape=some_bins,
        elements={1: INTEGERS + FLOATS},
    ),
    BINCOUNT("ga::bincount({0}, {a}[0])", result=lambda _: COUNT),
    BINCOUNT("ga::bincount({0}, {1}, {a}[0])", result=lambda _: DOUBLE, operands=2),
]
