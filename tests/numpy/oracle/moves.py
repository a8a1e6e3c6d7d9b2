"""The calls that move data, on marked operands. A new one is an entry in MOVES."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from cases import Case, Unfit
from elements import Array, Shape
from expressions import Input, Node
from values import Value, as_argument, exact


@dataclass
class Plan:
    """One case of a move. Its source reads the lists of numbers as `{a}` and `{b}`."""

    shapes: list[Shape]
    numpy: Callable[..., Array]
    a: Shape = ()
    b: Shape = ()


@dataclass(frozen=True)
class Move:
    source: str
    plan: Callable[[Case, Shape], Plan]  # for a result of this shape
    keeps_shape: bool = False
    operands: int = 1
    border: int | None = None  # what the source puts where the operand has nothing
    weight: float = 1


def any_axis(case: Case, shape: Shape) -> int:
    if not shape:
        raise Unfit
    return case.random.randrange(-len(shape), len(shape))


def with_extent(shape: Shape, axis: int, extent: int) -> Shape:
    return tuple(extent if k == axis % len(shape) else each for k, each in enumerate(shape))


def some_axes(case: Case, shape: Shape) -> Shape:
    return tuple(axis for axis in range(len(shape)) if case.chance(0.6))


def a_divisor(case: Case, number: int) -> int:
    return case.random.choice([k for k in range(1, 9) if number % k == 0])


def a_shift(case: Case, length: int) -> int:
    return case.random.choice([1, -1, case.random.randint(-2 * length, 2 * length)])


def window(case: Case, shape: Shape, axis: int, whole: Shape) -> Plan:
    count, room = shape[axis], whole[axis]
    step = case.random.choice([s for s in (1, 1, -1, 2, -3) if (count - 1) * abs(s) < max(room, 1)])
    span = max(0, (count - 1) * abs(step) + 1)
    low = case.random.choice([0, case.random.randint(0, room - span)])
    start = low if step > 0 else low + span - 1 - room
    part = (start, start + (span if step > 0 else -span), step)
    return Plan([whole], lambda x: x[(slice(None),) * axis + (slice(*part),)], (axis, *part))


def widened(case: Case, shape: Shape) -> tuple[int, Shape]:
    axis = any_axis(case, shape) % len(shape)
    more = case.random.choice([1, 1, 2, shape[axis], 2 * shape[axis]])
    return axis, with_extent(shape, axis, shape[axis] + more)


def sliced(case: Case, shape: Shape) -> Plan:
    return window(case, shape, *widened(case, shape))


def transposed(case: Case, shape: Shape) -> Plan:
    order = tuple(case.random.sample(range(len(shape)), len(shape)))
    whole = tuple(shape[order.index(axis)] for axis in range(len(shape)))
    return Plan([whole], lambda x: x.transpose(order), order)


def flipped(case: Case, shape: Shape) -> Plan:
    axes = some_axes(case, shape)
    return Plan([shape], lambda x: np.flip(x, axes), axes)


def reshaped(case: Case, shape: Shape) -> Plan:
    size = math.prod(shape)
    rows = a_divisor(case, size)
    whole = case.random.choice([(size,), (rows, size // rows), shape[::-1]])
    return Plan([whole], lambda x: x.reshape(shape), shape)


def rolled(case: Case, shape: Shape) -> Plan:
    axis = any_axis(case, shape)
    shift = a_shift(case, shape[axis])
    return Plan([shape], lambda x: np.roll(x, shift, axis), (shift,), (axis,))


def rolled_along_several(case: Case, shape: Shape) -> Plan:
    axes = tuple(any_axis(case, shape) for _ in range(case.random.randint(1, 3)))
    shifts = tuple(a_shift(case, shape[axis]) for axis in axes)
    return Plan([shape], lambda x: np.roll(x, shifts, axes), shifts, axes)


def rolled_flat(case: Case, shape: Shape) -> Plan:
    shift = a_shift(case, math.prod(shape))
    return Plan([shape], lambda x: np.roll(x, shift), (shift,))


def padded(modes: list[str]) -> Callable[[Case, Shape], Plan]:
    def plan(case: Case, shape: Shape) -> Plan:
        mode = case.random.choice(modes)
        if not shape or (room := min(shape) - (mode != "constant")) < 0:
            raise Unfit
        before = case.random.choice([min(room, 1), case.random.randint(0, room)])
        width = (before, case.random.randint(0, room - before))
        whole = tuple(extent - sum(width) for extent in shape)
        pad: Callable[..., Array] = np.pad
        return Plan([whole], lambda x: pad(x, width, mode), width, (modes.index(mode),))

    return plan


def tiled(case: Case, shape: Shape) -> Plan:
    reps = tuple(a_divisor(case, extent) for extent in shape)
    whole = tuple(extent // count for extent, count in zip(shape, reps, strict=True))
    whole = whole[1:] if whole[:1] == (1,) else whole
    return Plan([whole], lambda x: np.tile(x, reps), reps)


def repeated(case: Case, shape: Shape) -> Plan:
    axis = any_axis(case, shape)
    count = a_divisor(case, shape[axis])
    whole = with_extent(shape, axis, shape[axis] // count)
    return Plan([whole], lambda x: np.repeat(x, count, axis), (count,), (axis,))


def triangle(function: Callable[..., Array]) -> Callable[[Case, Shape], Plan]:
    def plan(case: Case, shape: Shape) -> Plan:
        if len(shape) < 2:
            raise Unfit
        offset = case.random.randint(-shape[-2] - 1, shape[-1] + 1)
        return Plan([shape], lambda x: function(x, offset), (offset,))

    return plan


def joined(case: Case, shape: Shape) -> Plan:
    axis = any_axis(case, shape)
    cut = case.random.randint(0, shape[axis])
    parts = [with_extent(shape, axis, extent) for extent in (cut, shape[axis] - cut)]
    return Plan(parts, lambda *xs: np.concatenate(xs, axis), (axis,))


SLICE = Move("oracle::sliced({0}, {a})", sliced, weight=2)
PAD_MODES = ["edge", "reflect", "symmetric", "wrap"]
SHIFTS = [
    Move("ga::roll({0}, {a}[0], {b}[0])", rolled, True, weight=2),
    Move("ga::roll({0}, {a}, {b})", rolled_along_several, True),
    Move("ga::roll({0}, {a}[0])", rolled_flat, True, weight=0.5),
    Move("ga::pad({0}, {a}, 1)", padded(["constant"]), border=1),
    Move("ga::pad({0}, {a}, static_cast<ga::pad_mode>({b}[0]))", padded(PAD_MODES)),
]
MOVES = [
    SLICE,
    Move("ga::transpose({0}, {a})", transposed),
    Move("ga::flip({0}, {a})", flipped, True),
    Move("ga::reshape({0}, {a})", reshaped),
    *SHIFTS,
    Move("ga::tile({0}, {a})", tiled, weight=0.5),
    Move("ga::repeat({0}, {a}[0], {b}[0])", repeated, weight=0.5),
    Move("ga::tril({0}, {a}[0])", triangle(np.tril), True, weight=0.3),
    Move("ga::triu({0}, {a}[0])", triangle(np.triu), True, weight=0.3),
    Move("ga::concatenate(ga::parts({0}, {1}), {a}[0])", joined, operands=2, weight=1.5),
]


@dataclass(eq=False)
class Moved(Node):
    move: Move
    name: str
    plan: Callable[[Case], Plan]

    def source(self) -> str:
        operands = (f"ga::lazy({each.source()})" for each in self.arguments)
        lists = {key: f'c.axes("{self.name}{key}")' for key in "ab"}
        return self.move.source.format(*operands, **lists)

    def value(self, case: Case) -> Value:
        plan = self.plan(case)
        case.numbers |= {f"{self.name}a": list(plan.a), f"{self.name}b": list(plan.b)}
        values = [as_argument(each.value(case), self.element) for each in self.arguments]
        expected = np.asarray(plan.numpy(*(each.expected for each in values)))
        if self.move.border is not None:
            inside = plan.numpy(np.ones(plan.shapes[0], bool))
            expected = np.where(inside, expected, expected.dtype.type(self.move.border))
        return Value(self.element, expected, np.asarray(plan.numpy(*(v.bound for v in values))))


@dataclass(eq=False)
class Indices(Input):
    """Integers in the frame's shape, for an axis whose length `length` gives."""

    length: Callable[[Case], int]
    reach: int = 1  # How many times as far as the axis they may go.

    def draw(self, case: Case) -> Value:
        shape, length = self.shape(case), self.length(case)
        if length == 0:
            raise Unfit
        limits = np.iinfo(self.element.dtype)
        low, high = max(-length * self.reach, limits.min), min(length * self.reach - 1, limits.max)
        values = case.generator.integers(low, high, shape, self.element.dtype, endpoint=True)
        case.inputs[self.name] = exact(self.element, np.asarray(values))
        return case.inputs[self.name]
