"""`scan`, with the functions of harness.hpp. None is associative, so each step must be in order."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from calls import Call, CallPlan
from cases import Case
from elements import (
    BFLOAT16,
    DOUBLE,
    ELEMENTS,
    FLOAT,
    HALF,
    INTEGERS,
    REALS,
    Array,
    Element,
    Shape,
    converted,
)
from moves import any_axis
from products import broadcast_from
from values import Value, bounded, perhaps_stored, stored

WORD = ELEMENTS["uint32"]


def halving(state: Array, x: Array) -> Array:
    return np.asarray(state / 2 + x)


def reflecting(state: Array, x: Array, y: Array) -> Array:
    return np.asarray(np.abs(state - x) + y)


def hashing(state: Array, x: Array) -> Array:
    return np.asarray(state * np.uint32(31) + x)


def scanned(step: Callable[..., Array], axis: int, result: Element, *given: Value) -> Value:
    """No step enlarges a floating error, and exact operands give exact results."""
    initial, *operands = (stored(perhaps_stored(each), result) for each in given)
    shape = np.broadcast_shapes(*(each.expected.shape for each in operands))

    def by_step(x: Array) -> Array:
        return np.moveaxis(np.broadcast_to(x, shape), axis, 0)

    values = [by_step(each.expected).astype(result.dtype) for each in operands]
    states = np.zeros(values[0].shape, result.dtype)
    state = initial.expected.astype(result.dtype)
    for k, inputs in enumerate(zip(*values, strict=True)):
        states[k] = state = step(state, *inputs)
    bound = initial.bound + np.cumsum(sum(by_step(each.bound) for each in operands), 0)
    if result.is_rounded:
        sizes = np.abs(initial.expected) + sum(map(np.abs, (states, *values))) + bound
        bound = bound + np.where(bound > 0, 4 * result.epsilon * np.cumsum(sizes, 0), 0)
    value = bounded(result, converted(states, result), bound)
    return value.viewed(lambda x: np.moveaxis(x, 0, axis))


def plan(step: Callable[..., Array], operands: int, case: Case, shape: Shape) -> CallPlan:
    axis = any_axis(case, shape)
    shapes = [shape, *(broadcast_from(case.random, shape) for _ in range(operands - 1))]
    case.random.shuffle(shapes)
    initial = broadcast_from(case.random, tuple(np.delete(shape, axis).tolist()))
    return CallPlan([initial, *shapes], partial(scanned, step, axis), {"a": [axis]})


def recurrence(
    step: Callable[..., Array], result: Element, operands: int, takes: Sequence[Element]
) -> Call:
    inputs = ", ".join(f"{{{k + 1}}}" for k in range(operands))
    return Call(
        f"ga::scan(oracle::{step.__name__}{{{{}}}}, {{0}}, {{a}}[0], {inputs})",
        "ops/counting/recurrence.hpp",
        partial(plan, step, operands),
        lambda _: result,
        1 + operands,
        elements=dict.fromkeys(range(1 + operands), takes),
    )


RECURRENCES = [
    recurrence(halving, DOUBLE, 1, REALS),
    recurrence(reflecting, FLOAT, 2, [HALF, BFLOAT16, FLOAT]),
    recurrence(hashing, WORD, 1, INTEGERS),
]
