"""The reductions, with bounds that hold in any order of adding. A new one is an entry below."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from elements import BOOL, DOUBLE, Array, Element, Function, Shape, converted, floating, result_of
from values import Value, as_argument, bounded


@dataclass
class Rows:
    """A floating or complex operand. What is computed from it keeps the reduced axes."""

    x: Array
    bound: Array
    axes: Shape
    element: Element

    @property
    def count(self) -> int:
        return math.prod(self.x.shape[axis] for axis in self.axes)

    @property
    def size(self) -> Array:
        return np.asarray(np.where(np.isfinite(self.x), np.abs(self.x), 0) + self.bound)

    @property
    def rounding(self) -> float:
        """The relative error of one operation for each element, and a few to finish."""
        return (self.count + 8) * self.element.epsilon

    def sum(self, values: Array) -> Array:
        return np.asarray(np.sum(values, self.axes, keepdims=True))

    def prod(self, values: Array) -> Array:
        return np.asarray(np.prod(values, self.axes, keepdims=True))

    def max(self, values: Array) -> Array:
        return np.asarray(np.max(values, self.axes, keepdims=True, initial=0))


class Prefixes(Rows):
    """Each result has the elements up to its own place, along one axis."""

    def sum(self, values: Array) -> Array:
        return np.cumsum(values, self.axes[0])

    def prod(self, values: Array) -> Array:
        return np.cumprod(values, self.axes[0])

    def max(self, values: Array) -> Array:
        return np.maximum.accumulate(values, self.axes[0])


def of_sum(rows: Rows, result: Array) -> Array:
    """Multiples of one unit add exactly, while their total has few enough digits."""
    total = rows.sum(rows.size)
    error = rows.rounding * total
    if not rows.bound.any():
        finite = np.where(np.isfinite(rows.x), rows.x, 0)
        parts = [finite.real, finite.imag] if rows.element.is_complex else [finite]
        for unit in (1, 2.0**-8):
            on_grid = sum(rows.sum(np.abs(each) % unit) for each in parts) == 0
            error = np.where(on_grid & (total * rows.element.epsilon < unit), 0, error)
    return np.asarray(rows.sum(rows.bound) + error)


def of_mean(rows: Rows, result: Array) -> Array:
    """It counts only the numbers, which serves nanmean too."""
    division = rows.element.epsilon * np.abs(result) + rows.element.tiny * (result != 0)
    return np.asarray(of_sum(rows, result) / np.maximum(rows.sum(~np.isnan(rows.x)), 1) + division)


def of_product(rows: Rows, result: Array) -> Array:
    size, element = rows.size, rows.element
    overflows = rows.prod(np.maximum(size, 1)) > element.largest / 4
    underflows = rows.prod(np.where(size > 0, np.minimum(size, 1), 1)) < 4 * element.tiny
    bound = rows.prod(size) * (1 + 2 * rows.rounding) - np.abs(result)
    return np.where(overflows | underflows, np.inf, bound)


def of_extreme(rows: Rows, result: Array) -> Array:
    return rows.max(rows.bound)


def of_position(sign: int, rows: Rows, result: Array) -> Array:
    """Known if all values are exact, or if only one can be the best."""
    x = sign * rows.x
    least_best = np.max(x - rows.bound, rows.axes, keepdims=True)
    rivals = x + rows.bound >= least_best
    return np.where((rows.sum(rivals) > 1) & (rows.sum(rivals * rows.bound) > 0), np.inf, 0)


def of_norm(rows: Rows, result: Array) -> Array:
    underflow = math.sqrt(rows.count * rows.element.tiny) * (rows.max(rows.size) > 0)
    return np.asarray(2 * np.sqrt(rows.sum(rows.bound**2)) + rows.rounding * result + underflow)


def of_variance(rows: Rows, result: Array) -> Array:
    """The library's error goes by the range of the values. NumPy's also goes by their mean."""
    shift = 2 * (rows.max(rows.bound) + rows.count * DOUBLE.epsilon * rows.max(rows.size))
    mean = rows.sum(rows.x) / max(rows.count, 1)
    radius = rows.max(np.abs(rows.x - mean)) + shift
    rounding = 8 * rows.rounding * radius**2 + rows.element.tiny
    return np.asarray(shift * (2 * np.sqrt(result) + shift) + rounding)


def of_deviation(rows: Rows, result: Array) -> Array:
    bound = of_variance(rows, result**2)
    return np.asarray(np.fmin(np.sqrt(bound), bound / result) + rows.element.epsilon * result)


def of_logarithm(rows: Rows, result: Array) -> Array:
    """Of a log of a sum of exponentials, with or without the operand subtracted from it."""
    rounding = 4 * rows.rounding + 8 * rows.element.epsilon * rows.max(rows.size)
    is_finite = rows.sum(~np.isfinite(rows.x)) == 0
    return np.where(is_finite, 2 * rows.max(rows.bound) + rounding, np.inf)


def of_softmax(rows: Rows, result: Array) -> Array:
    relative = np.expm1(of_logarithm(rows, result))
    return np.where(np.isinf(relative), np.inf, result * relative + 4 * rows.element.tiny)


def of_numbers(bound: Callable[[Rows, Array], Array], rows: Rows, result: Array) -> Array:
    """Of a spread that passes over NaN. The mean in its place widens nothing."""
    mean = np.nanmean(rows.x, rows.axes, keepdims=True)
    return bound(replace(rows, x=np.where(np.isnan(rows.x), mean, rows.x)), result)


def of_nanprod(rows: Rows, result: Array) -> Array:
    return of_product(replace(rows, x=np.where(np.isnan(rows.x), 1, rows.x)), result)


def norm(x: Array, axis: Shape, keepdims: bool) -> Array:
    return np.asarray(np.sqrt(np.sum(np.square(np.abs(x / 1)), axis, keepdims=keepdims)))


def logsumexp(given: Array, axis: Shape, keepdims: bool) -> Array:
    x = floating(given)
    top = np.max(x, axis, keepdims=True, initial=-np.inf)
    return np.asarray(top + np.log(np.sum(np.exp(x - top), axis, keepdims=keepdims)))


def log_softmax(x: Array, axis: Shape, keepdims: bool) -> Array:
    return np.asarray(floating(x) - logsumexp(x, axis, keepdims))


def softmax(x: Array, axis: Shape, keepdims: bool) -> Array:
    return np.asarray(np.exp(log_softmax(x, axis, keepdims)))


def along_one(function: Function) -> Function:
    return lambda x, axis, keepdims: function(x, axis[0] if len(axis) == 1 else None, keepdims=True)


FOR_REALS = "min max argmin argmax nanmin nanmax logsumexp softmax log_softmax".split()


@dataclass(frozen=True)
class Reduction:
    name: str
    numpy: Function
    # Of a floating operand. Without one, the operand counts only as true or false.
    bound: Callable[[Rows, Array], Array] | None = None
    options: str = ""
    needs_elements: bool = False
    one_axis: bool = False
    keeps_shape: bool = False
    rows: type[Rows] = Rows
    weight: float = 1

    @property
    def takes_complex(self) -> bool:
        return self.name not in FOR_REALS

    def result(self, operand: Element) -> Element:
        return result_of(partial(self.numpy, axis=(0,), keepdims=True), [operand])

    def apply(self, result: Element, operand: Value, axes: Shape) -> Value:
        """Keeps the reduced axes."""
        if self.bound is None or (result.is_floating and not operand.element.is_complex):
            operand = as_argument(operand, result if self.bound else BOOL)
        expected = np.asarray(self.numpy(operand.expected, axis=axes, keepdims=True))
        rows = self.rows(operand.expected, operand.bound, axes, operand.element.computed_as)
        worst = rows.max(rows.bound)
        if self.bound is None or not operand.element.is_rounded:
            return bounded(result, expected, worst)
        bound = self.bound(rows, expected)
        if result.is_rounded:
            # Infinities and NaN come out the same in any order, from exact operands.
            is_special = ~np.isfinite(expected) & ~np.isinf(bound) & (worst == 0)
            bound = np.where(is_special, 0, bound)
            rounded = converted(expected, result.computed_as)
            bound = bound + np.where(is_special, 0, np.abs(rounded - expected))
            expected = rounded
        if operand.element.is_complex:  # Formulas differ in which part an infinity spoils.
            bound = np.where(np.isfinite(expected), bound, np.inf)
        may_overflow = rows.max(rows.size) > rows.element.largest ** (1 / 3)
        return bounded(result, expected, np.where(may_overflow, np.inf, bound))


REDUCTIONS = [
    Reduction("sum", np.sum, of_sum, weight=6),
    Reduction("prod", np.prod, of_product),
    Reduction("min", np.min, of_extreme, needs_elements=True),
    Reduction("max", np.max, of_extreme, needs_elements=True, weight=2),
    Reduction("mean", np.mean, of_mean, weight=2),
    Reduction("var", np.var, of_variance),
    Reduction("var", partial(np.var, ddof=1), of_variance, ", ga::ddof(1)", weight=0.5),
    Reduction("stddev", np.std, of_deviation),
    Reduction("norm", norm, of_norm),
    Reduction("all", np.all, weight=0.5),
    Reduction("any", np.any, weight=0.5),
    Reduction("count_nonzero", np.count_nonzero, weight=0.5),
    Reduction(
        "argmin", along_one(np.argmin), partial(of_position, -1), needs_elements=True, one_axis=True
    ),
    Reduction(
        "argmax", along_one(np.argmax), partial(of_position, 1), needs_elements=True, one_axis=True
    ),
    Reduction("logsumexp", logsumexp, of_logarithm),
    Reduction("softmax", softmax, of_softmax, keeps_shape=True),
    Reduction("log_softmax", log_softmax, of_logarithm, keeps_shape=True, weight=0.5),
    Reduction("nansum", np.nansum, of_sum, weight=0.5),
    Reduction("nanprod", np.nanprod, of_nanprod, weight=0.5),
    Reduction("nanmin", np.nanmin, of_extreme, needs_elements=True, weight=0.5),
    Reduction("nanmax", np.nanmax, of_extreme, needs_elements=True, weight=0.5),
    Reduction("nanmean", np.nanmean, of_mean, weight=0.5),
    Reduction(
        "nanvar",
        partial(np.nanvar, ddof=1),
        partial(of_numbers, of_variance),
        ", ga::ddof(1)",
        weight=0.5,
    ),
    Reduction("nanstd", np.nanstd, partial(of_numbers, of_deviation), weight=0.5),
]
