"""The training of examples/mnist_train.cu in eager PyTorch, with all data on the device.

Usage: python mnist_train_torch.py DIR [--fused]

--fused selects PyTorch's single-kernel Adam, which is faster than its default.
"""

import gzip
import importlib
import sys
import time
from pathlib import Path
from typing import Any

# By name, so that type checking does not need PyTorch installed.
torch: Any = importlib.import_module("torch")

BATCH_SIZE = 128
EPOCHS = 5
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def read_idx(path: Path) -> Any:
    """The bytes of a compressed IDX file, flat."""
    content = bytearray(gzip.decompress(path.read_bytes()))
    header_bytes = 4 + 4 * content[3]
    return torch.frombuffer(content, dtype=torch.uint8, offset=header_bytes).to(DEVICE)


def read_set(folder: Path, name: str) -> tuple[Any, Any]:
    images = read_idx(folder / f"{name}-images-idx3-ubyte.gz")
    labels = read_idx(folder / f"{name}-labels-idx1-ubyte.gz")
    return images.reshape(-1, 784) / 255, labels.long()


def seconds_when_idle() -> float:
    if DEVICE == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def train(folder: Path, fused: bool) -> None:
    images, labels = read_set(folder, "train")
    test_images, test_labels = read_set(folder, "t10k")
    torch.manual_seed(42)
    nn = torch.nn
    network = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 10)).to(DEVICE)
    adam = torch.optim.Adam(network.parameters(), fused=fused or None)
    steps = len(labels) // BATCH_SIZE

    for epoch in range(EPOCHS):
        start = seconds_when_idle()
        order = torch.randperm(len(labels), device=DEVICE)[: steps * BATCH_SIZE]
        for step, batch in enumerate(order.reshape(steps, BATCH_SIZE), epoch * steps + 1):
            adam.param_groups[0]["lr"] = 0.004 * (1 - step / (EPOCHS * steps))
            adam.zero_grad()
            nn.functional.cross_entropy(network(images[batch]), labels[batch]).backward()
            adam.step()
        milliseconds = 1000 * (seconds_when_idle() - start)
        with torch.no_grad():
            accuracy = (network(test_images).argmax(1) == test_labels).float().mean().item()
        print(f"epoch {epoch + 1}/{EPOCHS} {milliseconds:.1f} ms, test accuracy {accuracy:.2%}")


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--fused"]):
        sys.exit(__doc__)
    train(Path(sys.argv[1]), fused=len(sys.argv) == 3)
