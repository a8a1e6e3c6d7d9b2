"""Checks the example gpt2 against the model in PyTorch, on drawn weights.

The example continues a drawn prompt. PyTorch then reads the same tokens in `float`, and each must
be its likeliest, or within a tolerance of it. The sizes are GPT-2 small's unless given.
"""

import argparse
import importlib
import json
import re
import string
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from gpt2_torch import HEAD_SIZE, Model, count_layers, drawn_weights
from jobs import Array

LETTERS = string.ascii_lowercase


def write_model(folder: Path, weights: dict[str, Array]) -> None:
    """The first tokens are the letters, which never merge. Each other one prints its number."""
    words, width = weights["wte.weight"].shape
    config = {
        "n_layer": count_layers(weights),
        "n_head": width // HEAD_SIZE,
        "n_embd": width,
        "n_positions": len(weights["wpe.weight"]),
        "vocab_size": words,
    }
    pieces = [*LETTERS, *(f"<{k}>" for k in range(len(LETTERS), words))]
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.json").write_text(json.dumps({piece: k for k, piece in enumerate(pieces)}))
    importlib.import_module("safetensors.numpy").save_file(weights, folder / "model.safetensors")


def continued(example: Path, weights: dict[str, Array], prompt: list[int], count: int) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        write_model(Path(folder), weights)
        text = "".join(LETTERS[k] for k in prompt)
        printed = subprocess.check_output([str(example), folder, text, str(count)], text=True)
    pieces = re.findall(r"[a-z]|\d+", printed.removeprefix(text))
    made = [int(piece) if piece.isdigit() else LETTERS.index(piece) for piece in pieces]
    end_of_text = len(weights["wte.weight"]) - 1
    return made if len(made) == count else [*made, end_of_text]


def shortfalls(weights: dict[str, Array], prompt: list[int], made: list[int]) -> list[float]:
    """How far each token's logit is below the best, in standard deviations of the logits."""
    torch = importlib.import_module("torch")
    model = Model(torch, weights, 1, dtype=torch.float32)
    logits, found = model.prefill(torch.tensor([prompt])), []
    for position, token in enumerate(made, len(prompt)):
        found.append(float((logits.max() - logits[0, token]) / logits.std()))
        logits = model.decode(torch.tensor([[token]]), torch.tensor([position]), position + 1)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", type=Path, help="the program gpt2, for either back end")
    counts = {"layers": 12, "heads": 12, "words": 50257, "prompt": 200, "tokens": 100}
    for name, default in counts.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument(
        "--tolerance", type=float, default=0.1, help="the default allows for bfloat16 on a GPU"
    )
    given = parser.parse_args()

    weights = drawn_weights(given.layers, given.heads * HEAD_SIZE, words=given.words)
    prompt = [int(k) for k in np.random.default_rng(1).integers(len(LETTERS), size=given.prompt)]
    made = continued(given.example.resolve(), weights, prompt, given.tokens)
    found = shortfalls(weights, prompt, made)
    print(
        f"{found.count(0)} of {len(made)} tokens are PyTorch's likeliest, and {len(set(made))} are"
        f" distinct. The worst falls short by {max(found):.4f} deviations."
    )
    return 0 if all(shortfall <= given.tolerance for shortfall in found) else 1


if __name__ == "__main__":
    sys.exit(main())
