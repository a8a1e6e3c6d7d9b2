"""Convolutions, direct and by transforms. A case draws their modes and lengths."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from calls import Call, CallPlan
from cases import Case, Unfit
from contractions import contracted
from elements import Array, Element, Function, Shape, converted, for_library, promoted
from values import Value, bounded, perhaps_stored

MODES = ["full", "same", "valid"]  # in the order of ga::convolve_mode
MOST_PRODUCTS = 3_000_000  # The model forms each, several times.


def any_extents(rank: int, case: Case) -> Shape:
    extents: Shape = ()
    for _ in range(rank):
        extents += (max(1, case.extent(extents)),)
    return tuple(case.random.sample(extents, rank))


def lengths(case: Case, mode: str, result: Shape) -> tuple[Shape, Shape]:
    """Of a signal and a window. In mode `same` the result has the signal's."""
    window = tuple(case.random.choice([1, 2, 3, 3, 5, 8, 9]) for _ in result)
    if case.chance(0.3):
        window = any_extents(len(result), case)
    if mode == "full":
        window = tuple(map(min, window, result))
    sign = MODES.index(mode) - 1
    return tuple(n + sign * (m - 1) for n, m in zip(result, window, strict=True)), window


def along_a_line(numpy: Function, case: Case, shape: Shape) -> CallPlan:
    mode = case.random.choice(MODES)
    signal, window = lengths(case, mode, shape)
    if mode == "same":  # NumPy gives the longer one's length.
        window = min(window, signal)
    if window[0] * shape[0] > MOST_PRODUCTS:
        raise Unfit
    shapes = case.random.sample([signal, window], 2)
    model = partial(contracted, partial(numpy, mode=mode), window[0])
    return CallPlan(shapes, model, {"a": [MODES.index(mode)]})


def convolved(shape: Shape, signal: Array, window: Array) -> Array:
    """The middle of the full convolution. Like SciPy's, it multiplies the padding too."""
    padded = np.pad(signal, [(m - 1, m - 1) for m in window.shape])
    windows = np.lib.stride_tricks.sliding_window_view(padded, window.shape)
    starts = [(full - n) // 2 for full, n in zip(windows.shape, shape, strict=False)]
    middle = windows[tuple(slice(k, k + n) for k, n in zip(starts, shape, strict=True))]
    taps = "ijk"[: window.ndim]
    return np.asarray(np.einsum(f"...{taps},{taps}", middle, np.flip(window)))


def by_transforms(shape: Shape, result: Element, *given: Value) -> Value:
    """Any element may spoil any result, by a share of the largest product."""
    a, b = map(perhaps_stored, given)
    x, y = (converted(each.expected, result) for each in (a, b))
    reach = np.sum(np.abs(x) + a.bound) * np.sum(np.abs(y) + b.bound)
    rounding = 12 * (math.log2(x.size * y.size) + 4) * result.epsilon
    bound = reach * (1 + rounding) - np.sum(np.abs(x)) * np.sum(np.abs(y)) + result.tiny
    return bounded(result, convolved(shape, x, y), np.full(shape, bound))


def over_all_axes(transforms: bool, case: Case, shape: Shape) -> CallPlan:
    mode = case.random.choice(MODES)
    shapes = list(lengths(case, mode, shape))
    if mode != "same":
        case.random.shuffle(shapes)
    direct = partial(contracted, partial(convolved, shape), math.prod(shapes[1]))
    if math.prod(shapes[1]) * math.prod(shape) > MOST_PRODUCTS:
        raise Unfit
    return CallPlan(
        shapes, partial(by_transforms, shape) if transforms else direct, {"a": [MODES.index(mode)]}
    )


def transformed(types: Sequence[Element]) -> Element:
    return for_library(promoted(types))


def source(name: str) -> str:
    return f"ga::{name}({{0}}, {{1}}, static_cast<ga::convolve_mode>({{a}}[0]))"


HEADER = "ops/signals/convolve.hpp"
SIGNALS = [
    *(
        Call(
            source(name),
            HEADER,
            partial(along_a_line, numpy),
            promoted,
            2,
            shape=partial(any_extents, 1),
        )
        for name, numpy in (("convolve", np.convolve), ("correlate", np.correlate))
    ),
    Call(
        source("convolve2d"),
        HEADER,
        partial(over_all_axes, False),
        promoted,
        2,
        shape=partial(any_extents, 2),
        weight=2,
    ),
    Call(
        source("fft::convolve"),
        "fft.hpp",
        partial(over_all_axes, True),
        transformed,
        2,
        shape=lambda case: any_extents(case.random.randint(1, 3), case),
    ),
]
