"""The solvers. Each bound is what a small change of the operands can do, in the 2-norm.

A case is drawn again if a matrix is nearly singular or not finite, for which a call may throw.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from calls import Call, CallPlan
from cases import Case, Unfit
from elements import ELEMENTS, FLOATS, Array, Element, Shape, converted, for_library, promoted
from expressions import Buffer, Frame, View
from moves import with_extent
from products import broadcast_from
from values import Value, bounded, perhaps_stored, stored

# The second list is around the largest matrices that the GPU's own kernels take.
SIDES = (
    [0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17],
    [21, 32, 33, 48, 49, 64, 75, 77, 100, 111, 130],
)
DOMINANT = [*FLOATS, *(ELEMENTS[name] for name in ("int32", "complex64", "complex128"))]


def norms(x: Array) -> Array:
    return np.asarray(np.sqrt(np.sum(np.abs(x) ** 2, (-2, -1), keepdims=True)))


def adjoint(x: Array) -> Array:
    return np.asarray(x.mT.conj())


@dataclass
class Matrices:
    """A stable method is exact for some matrices within `noise` of `x`."""

    x: Array
    noise: Array

    def singular_values(self) -> Array:
        return np.asarray(np.linalg.svd(self.x, compute_uv=False))

    def inverse_norms(self) -> Array:
        """It bounds those of all such matrices."""
        least = np.min(self.singular_values(), -1, initial=np.inf)[..., None, None]
        if np.any(least <= 4 * self.noise):
            raise Unfit
        return np.asarray(1 / (least - self.noise))

    def triangle(self, is_upper: int) -> "Matrices":
        return Matrices(np.triu(self.x) if is_upper else np.tril(self.x), self.noise)

    def hermitian(self, is_upper: int) -> "Matrices":
        strict = np.triu(self.x, 1) if is_upper else np.tril(self.x, -1)
        diagonal = self.x.real * np.eye(self.x.shape[-1])
        return Matrices(strict + adjoint(strict) + diagonal, 2 * self.noise)


def matrices(element: Element, given: Value) -> Matrices:
    value = stored(perhaps_stored(given), element)
    if not np.all(np.abs(value.expected) + value.bound < 1e9):
        raise Unfit
    rounding = 2 * (max(value.expected.shape[-2:]) + 8) * element.epsilon
    return Matrices(value.expected, norms(value.bound) + rounding * norms(value.expected) + 1e-30)


# Each model gives the values and their bound. `half` says which triangle a call is told to read.
Solution = tuple[Array, Array]


def solve(half: int, a: Matrices, b: Matrices) -> Solution:
    gain = a.inverse_norms()
    x = np.linalg.solve(a.x, b.x)
    return x, gain * (a.noise * np.linalg.norm(x, axis=-2, keepdims=True) + b.noise)


def solve_triangular(half: int, a: Matrices, b: Matrices) -> Solution:
    return solve(half, a.triangle(half), b)


def cho_solve(half: int, a: Matrices, b: Matrices) -> Solution:
    lower = adjoint(a.triangle(half).x) if half else a.triangle(half).x
    return solve(half, Matrices(lower @ adjoint(lower), 3 * a.noise * norms(lower)), b)


def pinv(half: int, a: Matrices) -> Solution:
    return np.linalg.pinv(a.x), 2 * a.inverse_norms() ** 2 * a.noise


def lstsq(half: int, a: Matrices, b: Matrices) -> Solution:
    inverse, bound = pinv(half, a)
    return inverse @ b.x, bound * (norms(b.x) + b.noise) + a.inverse_norms() * b.noise


def det(half: int, a: Matrices) -> Solution:
    relative = np.expm1(2 * a.x.shape[-1] * a.inverse_norms() * a.noise)[..., 0, 0]
    return np.linalg.det(a.x), np.abs(np.linalg.det(a.x)) * relative


def cholesky(half: int, a: Matrices) -> Solution:
    whole = a.hermitian(half)
    lower = np.linalg.cholesky(whole.x)
    return adjoint(lower) if half else lower, whole.inverse_norms() * norms(lower) * whole.noise


def itself(half: int, a: Matrices) -> Solution:
    return a.x, 4 * a.noise


def svdvals(half: int, a: Matrices) -> Solution:
    return a.singular_values(), 2 * a.noise[..., 0]


def eigvalsh(half: int, a: Matrices) -> Solution:
    return np.linalg.eigvalsh(a.hermitian(half).x), 4 * a.noise[..., 0]


def absolute(half: int, a: Matrices) -> Solution:
    """Unlike the vectors it is unique, and it needs them to be orthogonal."""
    values, vectors = np.linalg.eigh(a.hermitian(half).x)
    return vectors * np.abs(values)[..., None, :] @ adjoint(vectors), 8 * a.noise


def trace_of_square(half: int, a: Matrices) -> Solution:
    """It is the sum of the eigenvalues' squares, even where each alone is ill-conditioned."""
    return np.sum(a.x * a.x.mT, (-2, -1)), (8 * a.noise * (norms(a.x) + a.noise))[..., 0, 0]


@dataclass(eq=False)
class Dominant(View):
    """Its diagonal is so large that either triangle stands for a positive definite matrix."""

    def value(self, case: Case) -> Value:
        value = super().value(case)
        case.once((self, "diagonal"), lambda: self.raise_diagonal(case, value.expected))
        return value

    def raise_diagonal(self, case: Case, x: Array) -> None:
        size, places = np.abs(x / 1), np.arange(x.shape[-1])
        sums = 1.5 * (size.sum(-1) + size.sum(-2)) + 1
        x[..., places, places] = converted(sums, self.element)
        case.inputs[self.owner.name] = self.owner.value(case).viewed(np.array)


def dominant(element: Element, name: str, frame: Frame) -> Dominant:
    buffer = Buffer(element, True, (), f"{name}_buffer", frame)
    view = Dominant(element, True, (buffer,), name, frame)
    buffer.views.append(view)
    return view


def side(case: Case) -> int:
    return case.random.choice(SIDES[case.budget > 300 and case.chance(0.8)])


def stack(case: Case) -> Shape:
    return case.random.choice([(), (), (), (1,), (2,), (3,), (2, 3), (9,), (0,)])


def square(case: Case) -> Shape:
    return (*stack(case), *[side(case)] * 2)


def oblong(case: Case) -> Shape:
    return (*stack(case), side(case), side(case))


def a_list(case: Case) -> Shape:
    return (*stack(case), side(case))


def system(case: Case, shape: Shape) -> list[Shape]:
    stacks = case.random.sample([shape[:-2], broadcast_from(case.random, shape[:-2])], 2)
    return [(*stacks[0], shape[-2], shape[-2]), (*stacks[1], *shape[-2:])]


def fitting(case: Case, shape: Shape) -> list[Shape]:
    rows = side(case)
    return [(rows, shape[0]), (rows, shape[1])]


def with_a_longer_side(case: Case, shape: Shape) -> list[Shape]:
    return [with_extent((*shape, shape[-1]), case.random.choice([-1, -2]), shape[-1] + side(case))]


def alike(case: Case, shape: Shape) -> list[Shape]:
    return [shape]


def any_square(case: Case, shape: Shape) -> list[Shape]:
    return [(*shape, *[side(case)] * 2)]


def solved_as(types: Sequence[Element]) -> Element:
    return promoted([for_library(each) for each in types])


def part_of(types: Sequence[Element]) -> Element:
    return ELEMENTS[np.finfo(solved_as(types).dtype).dtype.name]


def complex_of(types: Sequence[Element]) -> Element:
    return promoted([solved_as(types), ELEMENTS["complex64"]])


def solver(
    source: str,
    model: Callable[..., Solution],
    shape: Callable[[Case], Shape],
    shapes: Callable[[Case, Shape], list[Shape]] = alike,
    result: Callable[[Sequence[Element]], Element] = solved_as,
    **options: Any,
) -> Call:
    def apply(half: int, element: Element, *given: Value) -> Value:
        common = solved_as([each.element for each in given])
        expected, bound = model(half, *(matrices(common, each) for each in given))
        rounding = element.epsilon * np.abs(expected) + element.tiny
        return bounded(element, expected, bound + rounding)

    def plan(case: Case, wanted: Shape) -> CallPlan:
        half = case.random.randrange(2)
        return CallPlan(shapes(case, wanted), partial(apply, half), {"a": [half]})

    spelled = source.replace("HALF", "{a}[0] != 0 ? ga::linalg::upper : ga::linalg::lower")
    operands = 2 if "{1}" in source else 1
    return Call(spelled, "linalg.hpp", plan, result, operands, shape=shape, waits=True, **options)


def product_of(factors: str, left: str, right: str) -> str:
    body = f"return ga::matmul({left}, {right}).eval();"
    return "[](const auto& f) {{ " + body + " }}(ga::linalg::" + factors + ")"


DEFINITE: dict[str, Any] = {"elements": {0: DOMINANT}, "leaves": {0: dominant}}
SOLVERS = [
    solver("ga::linalg::solve({0}, {1})", solve, oblong, system),
    solver("ga::linalg::solve({0}, {1})", solve, oblong, system, **DEFINITE),
    solver(
        "ga::linalg::solve_triangular({0}, {1}, HALF)", solve_triangular, oblong, system, **DEFINITE
    ),
    solver("ga::linalg::cho_solve({0}, {1}, HALF)", cho_solve, oblong, system, **DEFINITE),
    solver("ga::linalg::cholesky({0}, HALF)", cholesky, square, **DEFINITE),
    solver("ga::linalg::inv({0})", pinv, square),
    solver("ga::linalg::det({0})", det, stack, any_square),
    solver("ga::linalg::pinv({0})", pinv, oblong, lambda _, s: [(*s[:-2], s[-1], s[-2])]),
    solver("ga::linalg::lstsq({0}, {1}).solution", lstsq, lambda case: oblong(case)[-2:], fitting),
    solver("ga::linalg::svdvals({0})", svdvals, a_list, with_a_longer_side, part_of),
    solver(
        "ga::linalg::eigvalsh({0}, HALF)", eigvalsh, a_list, lambda _, s: [(*s, s[-1])], part_of
    ),
    solver(
        "ga::sum(ga::square(ga::linalg::eigvals({0})), -1)",
        trace_of_square,
        stack,
        any_square,
        complex_of,
    ),
    solver(product_of("qr({0})", "f.q", "f.r"), itself, oblong),
    solver(
        product_of("svd({0}, ga::linalg::reduced)", "f.u * ga::expand_dims(f.s, -2)", "f.vh"),
        itself,
        oblong,
    ),
    solver(
        product_of(
            "eigh({0}, HALF)",
            "f.eigenvectors * ga::abs(ga::expand_dims(f.eigenvalues, -2))",
            "ga::conj(f.eigenvectors.mT())",
        ),
        absolute,
        square,
    ),
]
