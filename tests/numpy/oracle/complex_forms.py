"""The elementwise operations on complex numbers. Errors go by the magnitude, not by each part."""

import numpy as np
from elements import Array
from elementwise import LIBRARY, Operation, at_turns, spelled
from values import Value


def near_zero(*arguments: Value) -> Array:
    """Of the last argument. Beside a pole, the corners of a bound say too little."""
    return np.asarray(np.abs(arguments[-1].expected) <= 8 * arguments[-1].bound)


def at_cut(z: Value) -> Array:
    """Along the negative reals, where the sign of a zero would choose the side."""
    return np.asarray(near_zero(z) | ((z.expected.real < 0) & (np.abs(z.expected.imag) <= z.bound)))


AS_FOR_REALS = [
    "({} + {})",
    "({} - {})",
    "(-{})",
    "({} == {})",
    "({} != {})",
    "({} && {})",
    "(!{})",
    "ga::where({}, {}, {})",
    "ga::round({})",
    "ga::isnan({})",
    "ga::isinf({})",
    "ga::isfinite({})",
]
COMPLEX_OPERATIONS = [
    *map(spelled, AS_FOR_REALS),
    Operation("({} * {})", np.multiply, 2, weight=14),
    Operation("({} / {})", np.divide, LIBRARY / 2, near_zero, weight=6),
    Operation("ga::square({})", np.square, 2, weight=2),
    Operation("ga::reciprocal({})", np.reciprocal, LIBRARY / 2, near_zero),
    Operation("ga::real({})", np.real, views=True, weight=2),
    Operation("ga::imag({})", np.imag, views=True, weight=2),
    Operation("ga::conj({})", np.conj, weight=4),
    Operation("ga::abs({})", np.abs, LIBRARY / 2, weight=3),
    Operation("ga::angle({})", np.angle, LIBRARY / 2, at_cut),
    Operation("ga::sign({})", np.sign, LIBRARY / 2, near_zero),
    Operation("ga::sqrt({})", np.sqrt, LIBRARY / 2, at_cut, weight=2),
    Operation("ga::log({})", np.log, LIBRARY, at_cut, least_size=1),
    Operation("ga::exp({})", np.exp, LIBRARY, at_turns, weight=2),
    Operation("ga::sin({})", np.sin, LIBRARY, at_turns, weight=0.5),
    Operation("ga::cos({})", np.cos, LIBRARY, at_turns, weight=0.5),
    Operation("ga::sinh({})", np.sinh, LIBRARY, at_turns, weight=0.5),
    Operation("ga::cosh({})", np.cosh, LIBRARY, at_turns, weight=0.5),
]


def complex_form(source: str) -> Operation:
    """Raises TypeError if there is none."""
    for each in COMPLEX_OPERATIONS:
        if each.source == source:
            return each
    raise TypeError(f"{source} takes no complex numbers")
