"""The products. A new one is an entry in PRODUCTS."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np
from elements import Array, Element, Function, Shape, converted
from values import Value, bounded, stored


@dataclass(frozen=True)
class Product:
    name: str
    numpy: Function
    # Draws the shapes of two factors, for a result's shape and the length of the sums.
    factors: Callable[[Random, Shape, int], tuple[Shape, Shape]]
    weight: float = 1

    def apply(self, result: Element, left: Value, right: Value) -> Value:
        a, b = stored(left, result), stored(right, result)

        def touched_by(test: Callable[[Value], Array]) -> Array:
            ones = [np.ones(each.bound.shape) for each in (a, b)]
            return np.asarray(self.numpy(test(a), ones[1]) + self.numpy(ones[0], test(b)) > 0)

        expected = np.asarray(self.numpy(a.expected, b.expected))
        if not result.is_rounded:
            return bounded(result, expected, np.where(touched_by(lambda x: x.bound > 0), np.inf, 0))

        computed, depth = result.computed_as, a.expected.shape[-1]
        limit = computed.largest ** (1 / 3)
        # A library may skip a zero, or not, so nothing is asked of infinities and NaN.
        unknown = touched_by(lambda x: ~(np.abs(x.expected) + x.bound < limit))
        sizes = [np.where(np.abs(x.expected) < limit, np.abs(x.expected), 0) for x in (a, b)]
        reaches = [np.where(x.bound < limit, x.bound, 0) for x in (a, b)]
        most = self.numpy(sizes[0] + reaches[0], sizes[1] + reaches[1])
        bound = most * (1 + 4 * (depth + 2) * computed.epsilon) - self.numpy(*sizes)
        # The result may be stored in its own type before it is used.
        bound += result.epsilon * (np.abs(expected) + bound + result.tiny * (most > 0))
        value = bounded(result, converted(expected, computed), np.where(unknown, np.inf, bound))
        value.roundings = depth + 1
        return value


def broadcast_from(random: Random, shape: Shape) -> Shape:
    """Some shape that broadcasts to this one."""
    kept = shape[random.choice([0, random.randint(0, len(shape))]) :]
    return tuple(1 if random.random() < 0.3 else extent for extent in kept)


def for_matmul(random: Random, shape: Shape, depth: int) -> tuple[Shape, Shape]:
    if len(shape) >= 2 and random.random() < 0.8:
        batches = [shape[:-2], broadcast_from(random, shape[:-2])]
        random.shuffle(batches)
        return (*batches[0], shape[-2], depth), (*batches[1], depth, shape[-1])
    if shape and random.random() < 0.5:
        return (depth,), (*shape[:-1], depth, shape[-1])
    return (*shape, depth), (depth,)


def for_dot(random: Random, shape: Shape, depth: int) -> tuple[Shape, Shape]:
    cut = random.randint(0, len(shape))
    return (*shape[:cut], depth), (*shape[cut:-1], depth, *shape[cut:][-1:])


MATMUL = Product("matmul", np.matmul, for_matmul, weight=3)
PRODUCTS = [MATMUL, Product("dot", np.dot, for_dot)]
