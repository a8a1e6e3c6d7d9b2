"""The element types, and the types of results. NumPy decides those, but for docs/numpy.md."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Function = Callable[..., Any]
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Element:
    name: str
    source: str
    dtype: np.dtype[Any]  # NumPy has no bfloat16, so float16 stands in for it in promotion.
    is_scalar: bool = False

    @property
    def kind(self) -> int:
        """Assignment may not go down this order: bools, integers, floats, complex numbers."""
        return {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}[self.dtype.kind]

    @property
    def is_floating(self) -> bool:
        return self.dtype.kind == "f"

    @property
    def is_complex(self) -> bool:
        return self.dtype.kind == "c"

    @property
    def is_rounded(self) -> bool:
        return self.is_floating or self.is_complex

    @property
    def computed_as(self) -> "Element":
        return FLOAT if self.dtype == np.float16 else self

    @property
    def epsilon(self) -> float:
        return 2.0**-7 if self == BFLOAT16 else float(np.finfo(self.dtype).eps)

    @property
    def tiny(self) -> float:
        return float(np.finfo(self.dtype).tiny)

    @property
    def largest(self) -> float:
        return float(np.finfo(self.dtype).max)


def known_to_numpy(name: str, source: str) -> Element:
    return Element(name, source, np.dtype(name))


BOOL = known_to_numpy("bool", "bool")
INTEGERS = [
    known_to_numpy(f"{sign}int{bits}", f"std::{sign}int{bits}_t")
    for sign in ("", "u")
    for bits in (8, 16, 32, 64)
]
HALF = known_to_numpy("float16", "ga::half")
BFLOAT16 = Element("bfloat16", "ga::bfloat16", np.dtype("float16"))
FLOAT = known_to_numpy("float32", "float")
DOUBLE = known_to_numpy("float64", "double")
COMPLEX64 = known_to_numpy("complex64", "ga::complex64")
COMPLEX128 = known_to_numpy("complex128", "ga::complex128")
FLOATS = [HALF, BFLOAT16, FLOAT, DOUBLE]
REALS = [BOOL, *INTEGERS, *FLOATS]
ELEMENTS = {each.name: each for each in [*REALS, COMPLEX64, COMPLEX128]}


def from_numpy(dtype: np.dtype[Any], arguments: Sequence[Element]) -> Element:
    """NumPy's float16 means the one 16-bit float among the arguments, or else float."""
    if dtype != np.float16:
        return ELEMENTS[dtype.name]
    short = {each for each in arguments if each.dtype == np.float16}
    return short.pop() if len(short) == 1 else FLOAT


def promoted(arguments: Sequence[Element]) -> Element:
    scalars = [each for each in arguments if each.is_scalar]
    common = np.result_type(*(each.dtype for each in arguments if not each.is_scalar))
    floating = [each.dtype for each in scalars if each.is_rounded]
    if floating and common.kind not in "fc":  # A floating scalar beside integers keeps its type.
        return ELEMENTS[np.result_type(*floating).name]
    numbers = (1j if each.is_complex else 1.0 if each.is_floating else 1 for each in scalars)
    return from_numpy(np.result_type(common, *numbers), arguments)


def result_of(function: Function, arguments: Sequence[Element]) -> Element:
    """Raises TypeError if NumPy does not apply the function to these types."""
    samples = (np.ones((1, 1), each.dtype) for each in arguments)
    return from_numpy(np.asarray(function(*samples)).dtype, arguments)


def for_library(element: Element) -> Element:
    """The type in which transforms and solvers take it."""
    return element.computed_as if element.is_rounded else DOUBLE


def floating(x: Array) -> Array:
    """In the type that exp gives."""
    return x.astype(np.result_type(x, np.float16))


def converted(x: Array, to: Element) -> Array:
    """As astype does it. Floating values are held as float64, whatever they are rounded to."""
    if to.is_complex:
        return x.astype(to.dtype).astype(complex)
    if x.dtype.kind == "c" and to != BOOL:
        x = x.real
    if to == BFLOAT16:
        unit = np.ldexp(1.0, np.maximum(np.frexp(x.astype(float))[1], -125) - 8)
        return converted(np.asarray(np.rint(x / unit) * unit), FLOAT)
    if to.is_floating:
        return x.astype(to.dtype).astype(float)
    if to != BOOL and x.dtype.kind == "f":
        limits = np.iinfo(to.dtype)
        inside = np.where((x > limits.min) & (x < limits.max), x, 0).astype(to.dtype)
        return np.where(x >= limits.max, limits.max, np.where(x <= limits.min, limits.min, inside))
    return x.astype(to.dtype)
