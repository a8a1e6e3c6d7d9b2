"""Views, as steps that both NumPy and harness.hpp can take."""

import math
from enum import IntEnum

import numpy as np
from cases import Case, volume
from elements import Array, Shape

MAX_RANK = 8


class Move(IntEnum):
    SLICE = 0  # axis, start, stop, step
    INDEX = 1  # of the first axis
    NEW_AXIS = 2  # in front
    RESHAPE = 3
    TRANSPOSE = 4


Steps = list[tuple[Move, Shape]]


def follow(steps: Steps, x: Array) -> Array:
    for move, numbers in steps:
        if move == Move.SLICE:
            x = x[(slice(None),) * numbers[0] + (slice(*numbers[1:]),)]
        elif move == Move.INDEX:
            x = x[numbers[0], ...]
        elif move == Move.NEW_AXIS:
            x = x[np.newaxis]
        else:
            x = x.reshape(numbers) if move == Move.RESHAPE else x.transpose(numbers)
    return x


def as_numbers(steps: Steps) -> list[int]:
    return [each for move, numbers in steps for each in (int(move), len(numbers), *numbers)]


def reach(steps: Steps) -> int:
    """How long a buffer the view needs."""
    return steps[0][1][2]


def moved(case: Case, steps: Steps) -> Steps:
    """The same layout at the same place, or nearby."""
    _, start, stop, _ = steps[0][1]
    shift = case.random.choice([0, 0, 1, 2, steps[1][1][-1] if steps[1][1] else 1, stop - start])
    return [(Move.SLICE, (0, start + shift, stop + shift, 1)), *steps[1:]]


def mirrored(case: Case, shape: Shape) -> Steps:
    """Keeps the shape: reverses some axes, and swaps some of equal length."""
    axes = list(range(len(shape)))
    steps: Steps = [(Move.SLICE, (k, -1, -shape[k] - 1, -1)) for k in axes if case.chance(0.3)]
    order = case.random.sample(axes, len(axes))
    if tuple(shape[k] for k in order) == shape:
        steps.append((Move.TRANSPOSE, tuple(order)))
    return steps


def carved(case: Case, shape: Shape) -> Steps:
    """A view of this shape in a flat buffer."""
    random, rank = case.random, len(shape)
    order = random.sample(range(rank), rank) if case.chance(0.4) else list(range(rank))
    extents = [shape[axis] for axis in order]
    last: Steps = [(Move.TRANSPOSE, tuple(order.index(axis) for axis in range(rank)))]
    if extents[:1] == [1] and case.chance(0.5):
        del extents[0]
        last.insert(0, (Move.NEW_AXIS, ()))
    slices: Steps = []
    for axis, count in enumerate(extents):
        if case.chance(0.4) and volume(extents) <= 2 * case.budget:
            step = random.choice([1, 1, -1, -1, 2, -2, 3])
            before, span = random.choice([0, 1, 4]), max(0, (count - 1) * abs(step) + 1)
            extents[axis] = before + span + random.choice([0, 1, 3])
            start = before if step > 0 else before + span - 1 - extents[axis]
            slices.append((Move.SLICE, (axis, start, start + (span if step > 0 else -span), step)))
    if len(extents) < MAX_RANK and case.chance(0.1):
        extents.insert(0, 2)
        slices.insert(0, (Move.INDEX, (random.randrange(-2, 2),)))
    offset = random.choice([0, 0, 0, 1, 3, 16])
    window = (Move.SLICE, (0, offset, offset + math.prod(extents), 1))
    return [window, (Move.RESHAPE, tuple(extents)), *slices, *last]
