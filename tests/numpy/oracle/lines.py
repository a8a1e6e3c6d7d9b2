"""Running totals, sorts and quantiles, which work on each line along an axis."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from calls import Call, CallPlan
from cases import Case
from elements import DOUBLE, ELEMENTS, Array, Element, Function, Shape, converted, result_of
from moves import any_axis, with_extent
from reductions import Prefixes, Reduction, Rows, of_product, of_sum
from values import Value, bounded, exact, perhaps_stored, stored

INDEX = ELEMENTS["int64"]


def running(name: str, numpy: Function, bound: Callable[[Rows, Array], Array]) -> Call:
    total = Reduction(name, lambda x, axis, keepdims: numpy(x, axis[0]), bound, rows=Prefixes)

    def plan(case: Case, shape: Shape) -> CallPlan:
        axis = any_axis(case, shape)
        return CallPlan(
            [shape],
            lambda result, x: total.apply(result, perhaps_stored(x), (axis,)),
            {"a": [axis]},
        )

    source = f"ga::{name}({{0}}, {{a}}[0])"
    return Call(source, "ops/counting/scan.hpp", plan, lambda types: total.result(types[0]))


def order_of(x: Array, axis: int, descends: bool) -> Array:
    """Equal elements keep their order, in either direction."""
    if not descends:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def in_order(given: Value, axis: int, descends: bool, gives_indices: bool) -> Value:
    """No rank moves further than the element that moves most. Indices need an exact line."""
    x = stored(given, given.element)
    order = order_of(x.expected, axis, descends)
    worst = np.broadcast_to(x.bound.max(axis, keepdims=True, initial=0), order.shape)
    if gives_indices:
        return bounded(INDEX, order, worst)
    return bounded(x.element, np.take_along_axis(x.expected, order, axis), worst)


def sorted_lines(descends: bool, gives_indices: bool, case: Case, shape: Shape) -> CallPlan:
    axis = any_axis(case, shape)
    return CallPlan([shape], lambda _, x: in_order(x, axis, descends, gives_indices), {"a": [axis]})


def top(gives_indices: bool, case: Case, shape: Shape) -> CallPlan:
    any_axis(case, shape)
    k = shape[-1]
    return CallPlan(
        [with_extent(shape, -1, k + case.extent(shape[:-1]))],
        lambda _, x: in_order(x, -1, True, gives_indices).viewed(lambda y: y[..., :k]),
        {"a": [k]},
    )


def quantile_of(result: Element, given: Value, q: float, axis: int, skips_nan: bool) -> Value:
    """A line with an infinity is left out, since NumPy's result often is NaN."""
    held = stored(given, given.element)
    x, element = converted(held.expected, DOUBLE), result.computed_as
    if x.size == 0:
        return exact(result, np.full(x.sum(axis).shape, np.nan))
    numpy: Function = np.nanquantile if skips_nan and np.isnan(x).any() else np.quantile
    expected = np.asarray(numpy(x, q, axis))
    size = (np.where(np.isnan(x), 0, np.abs(x)) + held.bound).max(axis)
    rounding = 8 * element.epsilon + 4 * x.shape[axis] * DOUBLE.epsilon
    error = np.where(np.isnan(expected), 0, rounding * size + element.tiny)
    bound = np.where(np.isinf(size), np.inf, held.bound.max(axis) + error)
    return bounded(result, expected, bound)


def quantiles(name: str) -> Call:
    is_median, skips_nan = name.endswith("median"), name.startswith("nan")

    def plan(case: Case, shape: Shape) -> CallPlan:
        place = case.random.randint(0, len(shape))
        axis = place - (len(shape) + 1) * case.chance(0.5)
        thousandths = case.random.choice([0, 250, 1000, *case.random.sample(range(1000), 5)])
        q = 0.5 if is_median else thousandths / 1000
        return CallPlan(
            [(*shape[:place], case.extent(shape), *shape[place:])],
            lambda result, x: quantile_of(result, x, q, axis, skips_nan),
            {"a": [axis], "b": [thousandths]},
        )

    source = f"ga::{name}({{0}}, {'' if is_median else '{b}[0] / 1000.0, '}{{a}}[0])"
    result = partial(result_of, np.mean)
    return Call(source, "ops/sorting/quantile.hpp", plan, result, takes_complex=False, weight=0.5)


def ordering(source: str, plan: Callable[..., CallPlan], gives_indices: bool) -> Call:
    def result(types: Sequence[Element]) -> Element:
        return INDEX if gives_indices else types[0]

    header = "ops/sorting/sort.hpp"
    return Call(
        source, header, partial(plan, gives_indices), result, takes_complex=False, weight=0.5
    )


ALONG_LINES = [
    running("cumsum", np.cumsum, of_sum),
    running("cumprod", np.cumprod, of_product),
    ordering("ga::sort({0}, {a}[0])", partial(sorted_lines, False), False),
    ordering("ga::argsort({0}, {a}[0], ga::descending)", partial(sorted_lines, True), True),
    ordering("ga::top_k({0}, {a}[0]).values", top, False),
    ordering("ga::top_k({0}, {a}[0]).indices", top, True),
    *map(quantiles, ["median", "quantile", "nanmedian", "nanquantile"]),
]
