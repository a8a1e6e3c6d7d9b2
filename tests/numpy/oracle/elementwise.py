"""The elementwise operations. A new one is an entry in OPERATIONS."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from elements import BOOL, FLOAT, Array, Element, Function, converted, floating, promoted, result_of
from values import WIDEST, Value, as_argument, bounded, spread

# Covers the math functions of CUDA or glibc, and NumPy's own, in units of epsilon.
LIBRARY = 10


@dataclass(frozen=True)
class Operation:
    source: str
    numpy: Function
    # 0 if the result is never rounded, 0.5 if it is correctly rounded, or else the allowed error.
    error: float = 0
    # Where floating arguments may lie across a jump that the ends of their bounds do not show.
    jumps: Callable[..., Array] | None = None
    # How many leading arguments count only as true or false.
    conditions: int = 0
    # Whether it is a product, which a multiply-add leaves unrounded.
    fuses: bool = False
    # Whether the error goes by the size of the argument, since the formula cancels.
    cancels: bool = False
    # A smaller result has the error of one this large, since it comes from terms that are.
    least_size: float = 0
    # Whether it gives a view of an array or view.
    views: bool = False
    weight: float = 1

    @property
    def arity(self) -> int:
        return self.source.count("{}")

    def types(self, arguments: Sequence[Element]) -> tuple[Element, list[Element]]:
        """The result's type, and what the arguments become. Raises TypeError if there is none."""
        conditions, numbers = [BOOL] * self.conditions, arguments[self.conditions :]
        # Promotion comes first, as in the library. NumPy's hypot of int16 and uint16 skips it.
        common = promoted(numbers) if numbers else BOOL
        result = result_of(self.numpy, conditions + [common] * len(numbers))
        if common.is_complex:
            return result, conditions + [common] * len(numbers)
        if result == BOOL and not any(each.is_floating for each in numbers):
            return result, conditions + list(numbers)  # Integers are compared as they are.
        return result, conditions + [common if result == BOOL else result] * len(numbers)

    def apply(self, result: Element, types: Sequence[Element], given: Sequence[Value]) -> Value:
        arguments = [as_argument(*pair) for pair in zip(given, types, strict=True)]
        expected, bound = spread(self.numpy, arguments)
        if self.jumps and types[-1].is_rounded:
            bound = np.where(self.jumps(*arguments), np.inf, bound)
        if self.error and result.is_rounded:
            expected, bound = self.rounded(result.computed_as, arguments, expected, bound)
        if self.error and types[-1].is_complex:  # Formulas differ in which part an infinity spoils.
            for numbers in (expected, *(each.expected for each in arguments)):
                bound = np.where(np.isfinite(numbers), bound, np.inf)
        return bounded(result, expected, bound)

    def rounded(
        self, element: Element, arguments: Sequence[Value], precise: Array, bound: Array
    ) -> tuple[Array, Array]:
        def all_are(test: Callable[[Value], Array]) -> Array:
            return np.asarray(reduce(np.logical_and, map(test, arguments)))

        expected = converted(precise, element)
        settled = all_are(lambda x: x.bound == 0) & (self.error <= 0.5)
        if self.fuses:  # Two floats have an exact product in float64.
            settled &= all_are(lambda x: x.expected == converted(x.expected, FLOAT))
            settled &= expected == precise
        size = np.abs(arguments[0].expected if self.cancels else expected)
        size = np.maximum(size, self.least_size) + bound
        units = max(2 * self.error, *(each.roundings for each in arguments))
        error = units * (element.epsilon * size + element.tiny)
        bound = bound + np.where(settled | ~np.isfinite(expected), 0, error)
        ordinary = all_are(lambda x: np.isfinite(x.expected) & (x.expected != 0))
        return expected, np.where(np.isinf(expected) & ordinary, np.inf, bound)  # an overflow


def at_zero(*arguments: Value) -> Array:
    """Of the last argument. The sign of a zero is not followed, so even an exact one counts."""
    return arguments[-1].may_be_zero()


def at_unknown_sign(*arguments: Value) -> Array:
    """Of the last argument. The sign of a NaN is not followed either."""
    return np.asarray(at_zero(*arguments) | np.isnan(arguments[-1].expected))


def below_zero(x: Value) -> Array:
    return np.asarray((x.expected <= x.bound) | at_turns(x))


def at_equality(x: Value, y: Value) -> Array:
    reach = x.bound + y.bound
    return np.asarray((reach > 0) & (np.abs(x.expected - y.expected) <= 2 * reach))


def at_tolerance(x: Value, y: Value) -> Array:
    tolerance = 1e-8 + 1e-5 * np.abs(y.expected)
    margin = np.abs(np.abs(x.expected - y.expected) - tolerance)
    return np.asarray(margin < 2 * (x.bound + y.bound) + 1e-3 * tolerance)


def at_multiples(x: Value, y: Value) -> Array:
    is_huge = np.abs(x.expected) > 2**20 * np.abs(y.expected)
    return np.asarray((x.bound + y.bound > 0) | is_huge | y.may_be_zero())


def at_turns(x: Value) -> Array:
    return x.bound > WIDEST


def at_poles(x: Value) -> Array:
    return np.asarray(np.abs(np.cos(x.expected)) <= 2 * x.bound)


def at_odd_powers(x: Value, y: Value) -> Array:
    is_negative = x.expected < 0
    return np.asarray(x.may_be_zero() | (is_negative & ((y.bound > 0) | np.isinf(x.expected))))


def power(x: Array, y: Array) -> Array:
    """A negative power of an integer truncates."""
    if x.dtype.kind != "i":
        return np.asarray(np.power(x, y))
    return np.asarray(np.where(y < 0, np.power(x, y & 1) * (np.abs(x) == 1), x ** np.maximum(y, 0)))


def reciprocal(x: Array) -> Array:
    """That of the integer 0 is 0."""
    return np.asarray(np.reciprocal(x) * (x.dtype.kind == "f" or x != 0))


def lgamma(x: float) -> float:
    """Python raises at a pole, and on overflow."""
    return math.inf if x <= 0 or x > 1e300 else math.lgamma(x)


def whole(x: Array) -> Array:
    return x if x.dtype == bool else np.asarray(np.round(x))


def from_math(function: Callable[[float], float]) -> Function:
    return lambda x: np.vectorize(function, [float])(x).astype(floating(x).dtype)


def gelu(given: Array) -> Array:
    """At minus infinity it has its limit, 0, where the formula gives NaN."""
    x = floating(given)
    formula = x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    return np.where(x == -np.inf, 0, formula)


def library(name: str, numpy: Function, jumps: Callable[..., Array] | None = None) -> Operation:
    return Operation(f"ga::{name}({{}})", numpy, LIBRARY / 2, jumps, weight=0.5)


OPERATIONS = [
    Operation("({} + {})", np.add, 0.5, weight=12),
    Operation("({} - {})", np.subtract, 0.5, weight=8),
    Operation("({} * {})", np.multiply, 0.5, fuses=True, weight=10),
    Operation("({} / {})", np.divide, 0.5, at_zero, weight=3),
    Operation("({} % {})", np.remainder, 0.5, at_multiples),
    Operation("(-{})", np.negative),
    Operation("(+{})", np.positive, weight=0.2),
    Operation("({} == {})", np.equal, jumps=at_equality, weight=0.5),
    Operation("({} != {})", np.not_equal, jumps=at_equality, weight=0.5),
    Operation("({} < {})", np.less, weight=0.5),
    Operation("({} <= {})", np.less_equal, weight=0.5),
    Operation("({} > {})", np.greater, weight=0.5),
    Operation("({} >= {})", np.greater_equal, weight=0.5),
    Operation("({} && {})", np.logical_and, conditions=2, weight=0.3),
    Operation("({} || {})", np.logical_or, conditions=2, weight=0.3),
    Operation("(!{})", np.logical_not, conditions=1, weight=0.3),
    Operation("({} & {})", np.bitwise_and, weight=2),
    Operation("({} | {})", np.bitwise_or, weight=2),
    Operation("({} ^ {})", np.bitwise_xor, weight=2),
    Operation("(~{})", np.invert, weight=2),
    Operation("({} << {})", np.left_shift, weight=2),
    Operation("({} >> {})", np.right_shift, weight=2),
    Operation("ga::abs({})", np.abs, weight=2),
    Operation("ga::sign({})", np.sign),
    Operation("ga::square({})", np.square, 0.5, fuses=True, weight=2),
    Operation("ga::pow({}, {})", power, LIBRARY, at_odd_powers),
    Operation("ga::floor_divide({}, {})", np.floor_divide, 0, at_multiples),
    Operation("ga::maximum({}, {})", np.maximum, weight=2),
    Operation("ga::minimum({}, {})", np.minimum, weight=2),
    Operation("ga::fmax({}, {})", np.fmax, weight=0.5),
    Operation("ga::fmin({}, {})", np.fmin, weight=0.5),
    Operation("ga::fmod({}, {})", np.fmod, 0, at_multiples, weight=0.5),
    Operation("ga::copysign({}, {})", np.copysign, jumps=at_unknown_sign, weight=0.5),
    Operation("ga::positive({})", np.positive, weight=0.2),
    Operation("ga::reciprocal({})", reciprocal, 0.5, at_zero, weight=0.5),
    Operation("ga::clip({}, {}, {})", np.clip, weight=2),
    Operation("ga::where({}, {}, {})", np.where, conditions=1, weight=4),
    Operation("ga::floor({})", np.floor, weight=0.5),
    Operation("ga::ceil({})", np.ceil, weight=0.5),
    Operation("ga::trunc({})", np.trunc, weight=0.5),
    Operation("ga::round({})", whole, weight=0.5),
    Operation("ga::isnan({})", np.isnan, weight=0.2),
    Operation("ga::isinf({})", np.isinf, weight=0.2),
    Operation("ga::isfinite({})", np.isfinite, weight=0.2),
    Operation("ga::isclose({}, {})", np.isclose, jumps=at_tolerance, weight=0.2),
    Operation("ga::signbit({})", np.signbit, jumps=at_unknown_sign, weight=0.2),
    Operation("ga::relu({})", lambda x: np.maximum(x, np.zeros_like(x))),
    Operation("ga::gelu({})", gelu, LIBRARY, at_turns, cancels=True),
    Operation("ga::sqrt({})", np.sqrt, 0.5, weight=2),
    Operation("ga::hypot({}, {})", np.hypot, LIBRARY / 2),
    Operation("ga::atan2({}, {})", np.arctan2, LIBRARY / 2, lambda y, x: at_zero(y)),
    Operation("ga::logaddexp({}, {})", np.logaddexp, LIBRARY, least_size=1, weight=0.5),
    Operation("ga::sinc({})", np.sinc, LIBRARY, at_turns, least_size=1, weight=0.5),
    Operation("ga::lgamma({})", from_math(lgamma), LIBRARY, below_zero, least_size=1, weight=0.5),
    library("deg2rad", np.deg2rad),
    library("rad2deg", np.rad2deg),
    library("rsqrt", lambda x: 1 / np.sqrt(x), at_zero),
    library("cbrt", np.cbrt),
    library("exp", np.exp),
    library("exp2", np.exp2),
    library("expm1", np.expm1),
    library("log", np.log),
    library("log2", np.log2),
    library("log10", np.log10),
    library("log1p", np.log1p),
    library("erf", from_math(math.erf)),
    library("erfc", from_math(math.erfc)),
    library("sin", np.sin, at_turns),
    library("cos", np.cos, at_turns),
    library("tan", np.tan, at_poles),
    library("asin", np.arcsin),
    library("acos", np.arccos),
    library("atan", np.arctan),
    library("sinh", np.sinh),
    library("cosh", np.cosh),
    library("tanh", np.tanh),
    library("asinh", np.arcsinh),
    library("acosh", np.arccosh),
    library("atanh", np.arctanh),
    library("sigmoid", lambda x: 1 / (1 + np.exp(-floating(x)))),
]


def spelled(source: str) -> Operation:
    return next(each for each in OPERATIONS if each.source == source)
