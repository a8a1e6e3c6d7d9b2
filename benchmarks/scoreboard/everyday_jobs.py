"""The everyday statements, for `xp` any module with NumPy's names."""

from typing import Any

import numpy as np
from jobs import Array, Ids, Job, Work

PREFIX = "everyday_"
WINDOW = 16


def everyday_formulas(xp: Any) -> dict[str, Work]:
    is_torch = xp.__name__ == "torch"

    def cross_entropy(logits: Array, labels: Array) -> Array:
        if is_torch:
            return xp.nn.functional.cross_entropy(logits, labels, reduction="none")
        top = logits.max(1, keepdims=True)
        chosen = xp.take_along_axis(logits, labels[:, None], 1)
        return (xp.log(xp.exp(logits - top).sum(1, keepdims=True)) + top - chosen)[:, 0]

    def batch_norm(x: Array) -> Array:
        if is_torch:
            return xp.nn.functional.batch_norm(x, None, None, training=True)
        mean, variance = x.mean((0, 2, 3), keepdims=True), x.var((0, 2, 3), keepdims=True)
        return (x - mean) / xp.sqrt(variance + 1e-5)

    def swiglu(both: Array) -> Array:
        gate, up = both[:, : both.shape[1] // 2], both[:, both.shape[1] // 2 :]
        return (xp.nn.functional.silu(gate) if is_torch else gate / (1 + xp.exp(-gate))) * up

    def max_pool(x: Array) -> Array:
        if is_torch:
            return xp.nn.functional.max_pool2d(x[None], 2)[0]
        return x.reshape(len(x) // 2, 2, -1, 2).max((1, 3))

    def quantise_rows(x: Array) -> Array:
        steps = xp.round(x * (127 / xp.amax(abs(x), 1, keepdims=True)))
        return steps.to(xp.int8) if is_torch else steps.astype(xp.int8)

    def box_overlaps(boxes: Array) -> Array:
        def shared(low: Array, high: Array) -> Array:
            return (xp.minimum(high[:, None], high) + 0.5 - xp.maximum(low[:, None], low)).clip(0)

        return shared(boxes[:, 0], boxes[:, 2]) * shared(boxes[:, 1], boxes[:, 3])

    def table_lookup(table: Array, pixels: Array) -> Array:
        return table[pixels.int() if is_torch else pixels]  # PyTorch takes bytes for a mask

    def moving_mean(x: Array) -> Array:
        if is_torch:
            return x.unfold(0, WINDOW, 1).mean(-1)
        return sum(x[k : len(x) - WINDOW + 1 + k] for k in range(WINDOW)) / WINDOW

    def masked_mean(vectors: Array, is_word: Array) -> Array:
        return (vectors * is_word).sum(1) / is_word.sum(1, dtype=vectors.dtype)

    def luminance(pixels: Array, shares: Array) -> Array:
        return (pixels * shares).sum(-1)

    works: list[Work] = [cross_entropy, batch_norm, swiglu, max_pool, quantise_rows]
    works += [box_overlaps, table_lookup, moving_mean, masked_mean, luminance]
    return {PREFIX + work.__name__: work for work in works}


def everyday_jobs(on_gpu: bool) -> dict[str, Job]:
    """The sizes are those of the C++ jobs. Each is checked whole, on small ones."""

    def inputs(s: int, width: int, plane: int) -> dict[str, list[Any]]:
        texts = s * s // (width * width // 2)
        return {
            "cross_entropy": [(s, s), Ids((s,), s)],
            "batch_norm": [(s * s // 256 // plane**2, 256, plane, plane)],
            "swiglu": [(s, s)],
            "max_pool": [(s, s)],
            "quantise_rows": [(s, s)],
            "luminance": [Ids((s, s, 3), 256, "uint8"), (3,)],
            "box_overlaps": [(s, 4)],
            "table_lookup": [(256,), Ids((s * s,), 256, "uint8")],
            "moving_mean": [(s * s,)],
            "masked_mean": [(texts, width // 2, width), Ids((texts, width // 2, 1), 2, "uint8")],
        }

    references, small = everyday_formulas(np), inputs(64, 64, 2)
    return {
        PREFIX + name: Job(references[PREFIX + name], shapes, checked_on=small[name])
        for name, shapes in inputs(8192 if on_gpu else 4096, 1024, 64).items()
    }
