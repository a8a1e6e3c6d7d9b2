"""einsum and tensordot. A case draws their subscripts and axes."""

import math
import string
from functools import partial

import numpy as np
from calls import Call, CallPlan
from cases import Case
from elements import Array, Element, Function, Shape, converted, promoted
from values import Value, bounded, exact, stored


def contracted(numpy: Function, terms: int, result: Element, *given: Value) -> Value:
    """Holds for any order of the pairs, each of which is rounded to the result's type."""
    operands = [stored(each, result) for each in given]

    def of(arrays: list[Array]) -> Array:
        return np.asarray(numpy(*arrays))

    expected = of([x.expected for x in operands])
    if terms == 0:  # In some layouts NumPy multiplies an empty sum by a NaN.
        return exact(result, np.zeros_like(expected))
    if not result.is_rounded:
        doubt = of([1 + x.bound for x in operands])
        return bounded(result, expected, np.where(np.isinf(doubt), np.inf, 0))
    sizes = [np.abs(x.expected) for x in operands]
    reaches = [size + x.bound for size, x in zip(sizes, operands, strict=True)]
    # No partial result is larger, and no underflow in one grows by more.
    ceiling = of([np.maximum(each, 1) for each in reaches])
    roundings = 2 * len(operands) * result.epsilon
    relative = 4 * (terms + 2) * result.computed_as.epsilon + roundings
    bound = of(reaches) * (1 + relative) - of(sizes) + roundings * result.tiny * ceiling
    known = ceiling < result.largest / 4
    return bounded(result, converted(expected, result.computed_as), np.where(known, bound, np.inf))


def summed_extents(case: Case, shape: Shape) -> Shape:
    extents: Shape = ()
    for _ in range(case.pick({0: 1, 1: 5, 2: 4})):
        extents += (
            case.extent((*sorted(shape)[1:], *extents) if len(shape) > 1 else (*shape, *extents)),
        )
    return extents


def for_einsum(count: int, case: Case, shape: Shape) -> CallPlan:
    random, summed = case.random, summed_extents(case, shape)
    letters = random.sample(string.ascii_letters, len(shape) + len(summed))
    extents = dict(zip(letters, (*shape, *summed), strict=True))
    terms: list[list[str]] = [[] for _ in range(count)]
    lengths = [dict(extents) for _ in terms]
    for letter in letters:
        owner, *others = random.sample(range(count), count)
        terms[owner].append(letter)
        for other in others:
            if case.chance(0.25 if letter in letters[: len(shape)] else 0.8):
                terms[other].append(letter)
                if case.chance(0.1):  # It broadcasts.
                    lengths[other][letter] = 1
    for term in terms:
        if term and case.chance(0.1) and extents[twice := random.choice(term)] < 10:
            term.append(twice)  # a diagonal
        random.shuffle(term)
    subscripts = ",".join(map("".join, terms)) + "->" + "".join(letters[: len(shape)])
    return CallPlan(
        [tuple(own[letter] for letter in term) for own, term in zip(lengths, terms, strict=True)],
        partial(contracted, partial(np.einsum, subscripts), math.prod(summed)),
        {"a": subscripts.encode()},
    )


def for_tensordot(case: Case, shape: Shape) -> CallPlan:
    summed, cut = summed_extents(case, shape), case.random.randint(0, len(shape))
    shapes, axes = [], []
    for kept in (shape[:cut], shape[cut:]):
        extents, rank = list(kept), len(kept) + len(summed)
        places = case.random.sample(range(rank), len(summed))
        for place, extent in sorted(zip(places, summed, strict=True)):
            extents.insert(place, extent)
        shapes.append(tuple(extents))
        axes.append([place - rank * case.chance(0.5) for place in places])
    numpy: Function = np.tensordot
    model = partial(contracted, partial(numpy, axes=axes), math.prod(summed))
    return CallPlan(shapes, model, {"a": axes[0], "b": axes[1]})


def einsum(count: int, weight: float) -> Call:
    source = f"ga::einsum(oracle::text({{a}}), {', '.join(['{}'] * count)})"
    return Call(source, HEADER, partial(for_einsum, count), promoted, count, weight=weight)


HEADER = "ops/products/einsum.hpp"
TENSORDOT = "ga::tensordot({0}, {1}, oracle::dims({a}), oracle::dims({b}))"
CONTRACTIONS = [
    einsum(1, weight=0.5),
    einsum(2, weight=2),
    einsum(3, weight=1),
    Call(TENSORDOT, HEADER, for_tensordot, promoted, 2),
]
