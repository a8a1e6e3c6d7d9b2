"""GPT-2 in PyTorch, with a static cache, and drawn weights for it."""

from typing import Any

import numpy as np
from jobs import Array

HEAD_SIZE = 64


def drawn_weights(
    layers: int = 12, width: int = 768, context: int = 1024, words: int = 50257
) -> dict[str, Array]:
    """Named as in the public model, and so large that each layer changes the logits."""
    rng = np.random.default_rng(0)

    def normal(deviation: float, *shape: int) -> Array:
        return rng.standard_normal(shape, np.float32) * np.float32(deviation)

    weights = {"wte.weight": normal(2, words, width), "wpe.weight": normal(2, context, width)}
    norms = ["ln_f", *(f"h.{k}.ln_{which}" for k in range(layers) for which in (1, 2))]
    for name in norms:
        weights[f"{name}.weight"] = 1 + normal(0.1, width)
        weights[f"{name}.bias"] = normal(0.1, width)
    # With positive gains here, the likeliest token would always be the last one again.
    weights["ln_f.weight"] = normal(1, width)
    widths = {
        "attn.c_attn": (1, 3),
        "attn.c_proj": (1, 1),
        "mlp.c_fc": (1, 4),
        "mlp.c_proj": (4, 1),
    }
    for k in range(layers):
        for name, (inputs, outputs) in widths.items():
            shape = inputs * width, outputs * width
            weights[f"h.{k}.{name}.weight"] = normal(1.3 / shape[0] ** 0.5, *shape)
            weights[f"h.{k}.{name}.bias"] = normal(0.1, shape[1])
    return weights


def count_layers(weights: dict[str, Array]) -> int:
    return sum(name.endswith("ln_1.bias") for name in weights)


class Model:
    def __init__(self, torch: Any, weights: dict[str, Array], batch: int, **placed: Any) -> None:
        """`placed` are the device and the type of every tensor."""
        self.torch, self.functional = torch, torch.nn.functional
        self.words, self.width = weights["wte.weight"].shape
        # `linear` takes a row for each output.
        self.weights = {name: torch.from_numpy(w).to(**placed) for name, w in weights.items()}
        for name, w in self.weights.items():
            if name.startswith("h.") and w.ndim == 2:
                self.weights[name] = w.T.contiguous()
        # cuBLAS is slow for an odd number of logits.
        padding = (0, 0, 0, -self.words % 64)
        self.weights["wte.weight"] = self.functional.pad(self.weights["wte.weight"], padding)
        shape = batch, self.width // HEAD_SIZE, len(weights["wpe.weight"]), HEAD_SIZE
        self.keys = [torch.zeros(shape, **placed) for _ in range(count_layers(weights))]
        self.values = [torch.zeros_like(keys) for keys in self.keys]

    def prefill(self, ids: Array) -> Array:
        """Starts each text with `ids`, and gives the logits of its next token."""
        return self.read(ids, self.torch.arange(ids.shape[1], device=ids.device), None)

    def decode(self, ids: Array, position: Array, reach: int) -> Array:
        """Adds a token to each text. One graph serves every `position` below `reach`."""
        is_seen = self.torch.arange(reach, device=ids.device) <= position
        mask = self.torch.where(is_seen, 0, -np.inf).to(self.keys[0].dtype)
        return self.read(ids, position, mask[None, None, None])

    def read(self, ids: Array, positions: Array, mask: Array | None) -> Array:
        attend = self.functional.scaled_dot_product_attention
        x = self.weights["wte.weight"][ids] + self.weights["wpe.weight"][positions]
        for layer, (keys, values) in enumerate(zip(self.keys, self.values, strict=True)):
            name = f"h.{layer}"
            mixed = self.linear(f"{name}.attn.c_attn", self.norm(f"{name}.ln_1", x))
            q, k, v = mixed.view(*ids.shape, 3, -1, HEAD_SIZE).permute(2, 0, 3, 1, 4).unbind()
            keys.index_copy_(2, positions, k)
            values.index_copy_(2, positions, v)
            if mask is None:
                heard = attend(q, k, v, is_causal=True)
            else:
                reach = mask.shape[-1]
                heard = attend(q, keys[:, :, :reach], values[:, :, :reach], mask)
            x = x + self.linear(f"{name}.attn.c_proj", heard.transpose(1, 2).reshape(x.shape))
            wide = self.linear(f"{name}.mlp.c_fc", self.norm(f"{name}.ln_2", x))
            x = x + self.linear(
                f"{name}.mlp.c_proj", self.functional.gelu(wide, approximate="tanh")
            )
        logits = self.functional.linear(self.norm("ln_f", x[:, -1]), self.weights["wte.weight"])
        return logits[:, : self.words].float()

    def linear(self, name: str, x: Array) -> Array:
        matrix, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.functional.linear(x, matrix, bias)

    def norm(self, name: str, x: Array) -> Array:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.functional.layer_norm(x, (self.width,), gain, bias)
