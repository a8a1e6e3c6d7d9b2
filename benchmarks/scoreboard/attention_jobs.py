"""Attention, beside PyTorch's fused kernels."""

from typing import Any

import numpy as np
from jobs import Array, Job, Whole, Work

# The shape of the queries, and the number of keys.
SIZES = {
    "attention_causal": ((8, 12, 1024, 64), 1024),
    "attention_full_128": ((4, 16, 2048, 128), 2048),
    "attention_causal_256": ((2, 8, 2048, 256), 2048),
    "attention_causal_f32": ((8, 12, 1024, 64), 1024),
    "attention_one_query": ((1, 12, 1, 64), 512),
    "attention_long_cache": ((1, 8, 1, 128), 65536),
    "attention_batch_64": ((64, 12, 1, 64), 512),
}


def by_definition(is_causal: bool) -> Work:
    def attention(q: Array, k: Array, v: Array) -> Array:
        weights = np.exp(q @ k.mT / q.shape[-1] ** 0.5)
        weights = np.tril(weights) if is_causal else weights
        return weights @ v / weights.sum(-1, keepdims=True)

    return attention


def attention_jobs() -> dict[str, Job]:
    return {
        name: Job(
            by_definition("causal" in name),
            [(batch, heads, Whole(rows), Whole(size)) for rows in (queries, keys, keys)],
            "float32" if name.endswith("f32") else "bfloat16",
            tolerance=2e-2,
        )
        for name, ((batch, heads, queries, size), keys) in SIZES.items()
    }


def torch_attention(torch: Any, choosing: Any) -> dict[str, Work]:
    """`choosing` is torch.nn.attention. The target is set by the flash back end, not by cuDNN's."""
    kinds = choosing.SDPBackend

    def work(is_causal: bool) -> Work:
        def attention(q: Array, k: Array, v: Array) -> Array:
            is_float = q.dtype == torch.float32
            with choosing.sdpa_kernel(
                kinds.EFFICIENT_ATTENTION if is_float else kinds.FLASH_ATTENTION
            ):
                return torch.nn.functional.scaled_dot_product_attention(
                    q, k, v, is_causal=is_causal
                )

        return attention

    return {name: work("causal" in name) for name in SIZES}
