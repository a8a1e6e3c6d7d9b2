"""One run of a program: its shapes, axes and values, which are drawn as they are first needed."""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, TypeVar, cast

import numpy as np
from elements import BOOL, DOUBLE, Array, Element, Shape, converted
from values import Value, exact

T = TypeVar("T")

SMALL = [0] + [1] * 5 + [2, 3, 4, 5] * 4 + [6, 7, 8, 8, 9, 12, 13, 16, 17]
# Around the packs, warps, tiles, blocks and longest fused rows of the tuning.hpp files.
LARGE = [edge + step for edge in (32, 64, 128, 256, 1024, 2048, 16384) for step in (-1, 0, 0, 1, 7)]
# The most elements that a shape may have, and how often each limit is drawn.
BUDGETS = {300: 88, 5000: 10, 70000: 2}
STYLES = {"whole": 3, "positive": 3, "fractions": 1, "noise": 2, "edges": 1}


class Unfit(Exception):
    """The program would rightly throw on these shapes, so others are drawn."""


def volume(extents: Sequence[int]) -> int:
    """An empty axis counts as 1, since a reduction or a margin around it is not empty."""
    return math.prod(max(1, each) for each in extents)


class Case:
    def __init__(self, seed: str) -> None:
        self.random = Random(seed)
        self.generator = np.random.default_rng(self.random.getrandbits(64))
        self.budget = self.pick(BUDGETS)
        self.style = self.pick(STYLES)
        self.numbers: dict[str, list[int]] = {}  # what the program reads on the host
        self.inputs: dict[str, Value] = {}
        self.drawn: dict[object, Any] = {}

    def pick(self, weights: dict[T, int]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def once(self, key: object, draw: Callable[[], T]) -> T:
        if key not in self.drawn:
            self.drawn[key] = draw()
        return cast(T, self.drawn[key])

    def extent(self, beside: Shape) -> int:
        room = max(2, self.budget // volume(beside))
        large = [each for each in LARGE if each <= room]
        if large and self.chance(0.05 if self.budget == min(BUDGETS) else 0.7):
            return self.random.choice(large)
        return self.random.choice([each for each in SMALL if each <= room])

    def shape(self) -> Shape:
        extents: list[int] = []
        for _ in range(self.pick({0: 1, 1: 6, 2: 14, 3: 7, 4: 2})):
            is_square = extents and extents[-1] * volume(extents) <= self.budget
            repeats = is_square and self.chance(0.25)
            extents.append(extents[-1] if repeats else self.extent(tuple(extents)))
        self.random.shuffle(extents)
        return tuple(extents)

    def input(self, name: str, element: Element, shape: Shape) -> Value:
        values = converted(self.values(element, math.prod(shape)), element).reshape(shape)
        self.inputs[name] = exact(element, values.copy())
        return exact(element, values)

    def values(self, element: Element, count: int) -> Array:
        draw = self.generator
        if element.is_complex:
            return self.values(DOUBLE, 2 * count).astype(float).view(complex)
        if element == BOOL:
            return draw.random(count) < self.random.choice([0.1, 0.5, 0.5, 0.9])
        if self.style == "whole":
            return draw.integers(0 if element.dtype.kind == "u" else -5, 6, count)
        if element.is_floating:
            if self.style == "positive":
                return draw.integers(1, 17, count) / 4
            values = draw.random(count) if self.style == "fractions" else draw.normal(0, 2, count)
            edges = np.array([0, -0.0, np.nan, np.inf, -np.inf, 1e-6, 300, -60000])
        else:
            if self.style != "edges":
                return draw.integers(1, 100 if self.style == "noise" else 8, count)
            low, high = np.iinfo(element.dtype).min, np.iinfo(element.dtype).max
            values = draw.integers(low, high, count, element.dtype, endpoint=True)
            edges = np.array([low, high, 0, 1, max(low, -1)], element.dtype)
        share = 0.1 if self.style == "edges" else 0
        return np.where(draw.random(count) < share, draw.choice(edges, count), values)
