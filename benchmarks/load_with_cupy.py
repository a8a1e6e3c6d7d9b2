"""Times cupy.load of a cached 1 GiB .npy file, to set beside the load_npy benchmark."""

import importlib
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

cupy = importlib.import_module("cupy")


def seconds_to_load(path: Path, mmap_mode: str | None) -> float:
    start = time.perf_counter()
    cupy.load(path, mmap_mode)
    cupy.cuda.Device().synchronize()
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "values.npy")
        np.save(path, np.random.default_rng(0).random(2**28, np.float32))
        for mmap_mode in (None, "r"):
            _warm_up, *times = (seconds_to_load(path, mmap_mode) for _ in range(6))
            print(f"cupy.load, {mmap_mode=}: {1000 * statistics.median(times):.0f} ms")
