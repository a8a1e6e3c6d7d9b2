"""Has the program built from copy_arrays.cpp copy every type and shape, and reads the copies.

Usage: read_back.py PROGRAM
"""

import io
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]

TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
SHAPES = [(), (0,), (1,), (7,), (3, 0, 2), (2, 3), (3, 1, 5), (2, 1, 2, 1, 2, 1, 2, 3)]
METADATA = {"format": "pt", '"大"\n': ""}


def random_bits(dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    bits = np.random.default_rng(size).integers(2 if dtype == "?" else 256, size=size, dtype="u1")
    return bits.view(dtype).reshape(shape)


def every_kind() -> Arrays:
    arrays = {"größe 大": random_bits("f4", (700, 1001))}
    for dtype in TYPES:
        for shape in SHAPES:
            array = random_bits(dtype, shape)
            swapped = array.byteswap().view(array.dtype.newbyteorder())
            arrays[f"{array.dtype} {shape}"] = array
            arrays[f"{array.dtype} {shape} big-endian Fortran"] = swapped.copy(order="F")
    return arrays


def as_npy(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array.astype(array.dtype.newbyteorder("="), order="C", copy=False))
    return file.getvalue()


def as_tensors(arrays: Arrays) -> Arrays:
    """Those that safetensors has, and the same bits as bfloat16."""
    kept = {name: a for name, a in arrays.items() if "Fortran" not in name and a.itemsize < 16}
    halves = {name: a for name, a in kept.items() if a.dtype == "f2"}
    return kept | {f"b{name}": a.view(ml_dtypes.bfloat16) for name, a in halves.items()}


def check_tensors(original: Path, copy: Path) -> None:
    read: Callable[[bytes], list[tuple[str, Any]]] = safetensors.deserialize
    assert dict(read(copy.read_bytes())) == dict(read(original.read_bytes()))
    with safetensors.safe_open(copy, "numpy") as file:
        assert file.metadata() == METADATA


def check(program: str, arrays: Arrays, savez: Callable[..., None]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        savez(folder / "input.npz", **arrays)
        safetensors.numpy.save_file(as_tensors(arrays), folder / "input.safetensors", METADATA)
        subprocess.run([program, scratch], check=True)
        check_tensors(folder / "input.safetensors", folder / "copy.safetensors")
        for name, array in arrays.items():
            assert as_npy(np.load(folder / f"{name}.npy")) == as_npy(array), name
        for method in ("stored", "deflated"):
            with np.load(folder / f"{method}.npz") as archive:
                assert archive.files == list(arrays), method
                for name, array in arrays.items():
                    assert as_npy(archive[name]) == as_npy(array), (method, name)
    print(f"{len(arrays)} arrays from {savez.__name__} came back bit for bit")


if __name__ == "__main__":
    check(sys.argv[1], every_kind(), np.savez)
    check(sys.argv[1], every_kind(), np.savez_compressed)
    check(sys.argv[1], {}, np.savez)
