"""The Fourier transforms. A case draws their axes, lengths and scaling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from calls import Call, CallPlan
from cases import Case, Unfit
from elements import COMPLEX64, COMPLEX128, DOUBLE, FLOAT, Element, Shape, converted, for_library
from moves import any_axis, with_extent
from values import Value, bounded, perhaps_stored

NORMS = ["backward", "ortho", "forward"]  # in the order of ga::fft::norm


@dataclass(frozen=True)
class Transform:
    name: str
    takes_real: bool = False
    gives_real: bool = False

    @property
    def has_one_axis(self) -> bool:
        return not self.name.endswith("n")

    def result(self, types: Sequence[Element]) -> Element:
        if for_library(types[0]) in (FLOAT, COMPLEX64):
            return FLOAT if self.gives_real else COMPLEX64
        return DOUBLE if self.gives_real else COMPLEX128

    def apply(self, result: Element, x: Value, lengths: Shape, axes: Shape, norm: str) -> Value:
        """Each result is a sum of the whole signal, with weights of one size."""
        signal = converted(x.expected, DOUBLE if self.takes_real else COMPLEX128)
        where = (lengths[0], axes[0]) if self.has_one_axis else (lengths, axes)
        expected = getattr(np.fft, self.name)(signal, *where, norm)
        points = math.prod(lengths)
        divides = "backward" if self.name.startswith("i") else "forward"
        scale = 1 / math.sqrt(points) if norm == "ortho" else 1 / points if norm == divides else 1
        weight = scale * (2 if self.gives_real else 1)  # Half a spectrum counts twice.
        rounding = 4 * (math.log2(points) + 2) * result.epsilon
        errors = x.bound + rounding * (np.abs(signal) + x.bound)
        bound = weight * errors.sum(axes, keepdims=True) + points * result.tiny
        return bounded(result, expected, np.broadcast_to(bound, expected.shape))

    def plan(self, case: Case, shape: Shape) -> CallPlan:
        random, rank = case.random, len(shape)
        any_axis(case, shape)
        chosen = random.sample(range(rank), 1 if self.has_one_axis else random.randint(1, rank))
        axes = tuple(axis - rank * case.chance(0.5) for axis in chosen)
        lengths = [shape[axis] for axis in axes]
        if self.takes_real:
            lengths[-1] = 2 * lengths[-1] - random.choice([1, 2])
        if min(lengths) < 1:
            raise Unfit
        needed = [*lengths[:-1], lengths[-1] // 2 + 1 if self.gives_real else lengths[-1]]
        for axis, extent in zip(axes, needed, strict=True):  # Some are cut, and some padded.
            shape = with_extent(shape, axis, max(1, extent + case.pick({0: 8, 2: 1, -3: 1})))
        norm = random.randrange(len(NORMS))
        return CallPlan(
            [shape],
            lambda result, x: self.apply(
                result, perhaps_stored(x), tuple(lengths), axes, NORMS[norm]
            ),
            {"a": lengths, "b": axes, "c": [norm]},
        )

    def call(self) -> Call:
        where = ".s = oracle::dims({a}), .axes = oracle::dims({b})"
        if self.has_one_axis:
            where = ".n = {a}[0], .axis = {b}[0]"
        options = where + ", .norm = static_cast<ga::fft::norm>({c}[0])"
        source = "ga::fft::" + self.name + "({0}, {{" + options + "}})"
        return Call(source, "fft.hpp", self.plan, self.result, takes_complex=not self.takes_real)


TRANSFORMS = [
    *(Transform(name).call() for name in ("fft", "ifft", "fftn", "ifftn")),
    *(Transform(name, takes_real=True).call() for name in ("rfft", "ihfft", "rfftn")),
    *(Transform(name, gives_real=True).call() for name in ("irfft", "hfft", "irfftn")),
]
