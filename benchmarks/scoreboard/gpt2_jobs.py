"""GPT-2 and one of its products, beside PyTorch. Whatever is small runs as a CUDA graph."""

from functools import cache, partial
from typing import Any

import numpy as np
from gpt2_torch import HEAD_SIZE, Model, count_layers, drawn_weights
from jobs import Array, HostJob, Job, Work

# The number of texts, and their length with the token that is timed.
TEXTS = {
    "gpt2_token": (1, 513),
    "gpt2_token_8": (8, 513),
    "gpt2_token_64": (64, 513),
    "gpt2_prefill": (8, 1024),
}
# A server keeps a graph for each multiple of this, so that attention skips the empty cache.
REACH_STEP = 64
shared_weights = cache(drawn_weights)


def last_logits(weights: dict[str, Array], texts: Array) -> Array:
    """By the definition, for the last text."""

    def norm(name: str, x: Array) -> Array:
        standard = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return standard * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def linear(name: str, x: Array) -> Array:
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    length = texts.shape[1]
    x = weights["wte.weight"][texts[-1]] + weights["wpe.weight"][:length]
    for name in (f"h.{k}" for k in range(count_layers(weights))):
        mixed = linear(f"{name}.attn.c_attn", norm(f"{name}.ln_1", x))
        q, k, v = mixed.reshape(length, 3, -1, HEAD_SIZE).transpose(1, 2, 0, 3)
        shares = np.tril(np.exp(q @ k.mT / HEAD_SIZE**0.5))
        heard = shares @ v / shares.sum(-1, keepdims=True)
        x = x + linear(f"{name}.attn.c_proj", heard.swapaxes(0, 1).reshape(x.shape))
        wide = linear(f"{name}.mlp.c_fc", norm(f"{name}.ln_2", x))
        gate = np.tanh((2 / np.pi) ** 0.5 * (wide + 0.044715 * wide * wide * wide))
        x = x + linear(f"{name}.mlp.c_proj", 0.5 * wide * (1 + gate))
    return weights["wte.weight"] @ norm("ln_f", x[-1])


def drawn_texts(batch: int, length: int) -> tuple[dict[str, Array], Array]:
    weights = shared_weights()
    return weights, np.random.default_rng(1).integers(
        len(weights["wte.weight"]), size=(batch, length)
    )


def rows_and_weights(count: int, inputs: int, outputs: int) -> tuple[Array, Array]:
    normal = partial(np.random.default_rng(0).standard_normal, dtype=np.float32)
    return normal((count, 1, inputs)), normal((count, inputs, outputs))


def gpt2_jobs() -> dict[str, Job]:
    """The sizes are those of the C++ jobs. Each is checked at them."""
    rows = HostJob(
        lambda x, w: tuple(x @ w), [32, 3072, 768], tolerance=2e-2, problem=rows_and_weights
    )
    jobs: dict[str, Job] = {"cold_rows": rows, "cold_rows_transposed": rows}
    return jobs | {
        name: HostJob(last_logits, list(shape), tolerance=5e-2, problem=drawn_texts)
        for name, shape in TEXTS.items()
    }


def as_graph(torch: Any, work: Work) -> Work:
    """The first calls compile and tune, which a recording forbids."""
    aside = torch.cuda.Stream()
    aside.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(aside):
        for _ in range(3):
            work()
    torch.cuda.current_stream().wait_stream(aside)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = work()

    def replay(_keeps_inputs_alive: Work = work) -> Any:
        graph.replay()
        return result

    return replay


def torch_gpt2(torch: Any, for_compiler: bool = False, device: str = "cuda") -> dict[str, Work]:
    placed = {"device": device, "dtype": torch.bfloat16}
    compiled = partial(torch.compile, dynamic=False, fullgraph=True, disable=not for_compiler)
    # With this option the compiler writes and tunes its own products of one row.
    tuned = partial(compiled, options={"coordinate_descent_tuning": True})

    def prefill(weights: dict[str, Array], texts: Array) -> Work:
        ids = torch.from_numpy(texts).to(device)
        read = compiled(Model(torch, weights, len(ids), **placed).prefill)
        return lambda: read(ids)[-1]

    def token(weights: dict[str, Array], texts: Array) -> Work:
        ids = torch.from_numpy(texts).to(device)
        model, length = Model(torch, weights, len(ids), **placed), ids.shape[1]
        model.prefill(ids[:, :-1])
        last, position = ids[:, -1:].contiguous(), torch.tensor([length - 1], device=device)
        decode, reach = tuned(model.decode), length + -length % REACH_STEP
        return as_graph(torch, lambda: decode(last, position, reach)[-1])

    def cold_rows(is_transposed: bool, *given: Array) -> Work:
        rows, weights = (torch.from_numpy(array).to(**placed) for array in given)
        weights = weights.mT.contiguous().mT if is_transposed else weights
        product = tuned(lambda x, w: x @ w)
        pairs = [(x.clone(), w.clone()) for x, w in zip(rows, weights, strict=True)]
        return as_graph(torch, lambda: tuple(product(x, w) for x, w in pairs))

    return {name: token if "token" in name else prefill for name in TEXTS} | {
        "cold_rows": partial(cold_rows, False),
        "cold_rows_transposed": partial(cold_rows, True),
    }
