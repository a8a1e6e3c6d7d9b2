"""Writes small valid files of every format into a folder, for the fuzzer to start from."""

import gzip
import io
import struct
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import safetensors.numpy

NPY_TYPES = ["?", "i1", "u1", "<i2", ">u2", ">i4", "<u4", "<i8", ">u8", "<f2", ">f4", "<f8", "<c8"]
IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
TEXTS = [
    b'\xef\xbb\xbfTitle\r\n"a ""b""",c\r\n1,+2.5e3 # note\r\nNA,\r\n',
    b'name;x;y\n"two\nlines";1,5;2\n#N/A;1e999;-inf\n',
    b"# x y\n 1\t2\r-3 1D2\r",
    b"%%MatrixMarket matrix coordinate real symmetric\n% note\n2 2 2\n1 1 4\n2 1 -1\n",
    b"%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n",
    b"%%MatrixMarket vector coordinate pattern general\n5 1\n4\n",
]


def npy(dtype: str, shape: tuple[int, ...], major: int = 1, fortran: bool = False) -> bytes:
    array = np.arange(int(np.prod(shape))).astype(dtype).reshape(shape)
    file = io.BytesIO()
    np.lib.format.write_array(file, array.T if fortran else array, (major, 0))  # type: ignore
    return file.getvalue()


def npz(method: int, zip64_limit: int) -> bytes:
    file = io.BytesIO()
    with mock.patch("zipfile.ZIP64_LIMIT", zip64_limit), zipfile.ZipFile(file, "w") as archive:
        archive.comment = b"comment"
        archive.writestr(zipfile.ZipInfo("a.npy"), npy("<i2", (3,)), method)
        archive.writestr(zipfile.ZipInfo("b.npy"), npy(">f4", (2, 3), fortran=True), method)
    return file.getvalue()


def seeds() -> Iterator[bytes]:
    for i, dtype in enumerate(NPY_TYPES):
        yield npy(dtype, [(2, 3), (), (2, 1, 3), (0, 2)][i % 4], i % 3 + 1, i % 8 == 2)
    for code, dtype in IDX_TYPES.items():
        idx = struct.pack(">HBBII", 0, code, 2, 2, 3) + np.arange(6).astype(dtype).tobytes()
        yield idx
        yield gzip.compress(idx, 0, mtime=0)
    yield safetensors.numpy.save({"a": np.arange(3, dtype="i2"), "b": np.ones((2, 0))}, {"c": "d"})
    yield safetensors.numpy.save({"a": np.ones((2, 1), "f2"), "b": np.array(True)})
    yield from TEXTS
    yield gzip.compress(TEXTS[0], 0, mtime=0)
    whole = npy("<i4", (40,))
    yield gzip.compress(whole[:20], mtime=0) + gzip.compress(whole[20:], mtime=0)
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        for zip64_limit in (0, 2**31):
            yield npz(method, zip64_limit)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(seeds()):
        (folder / f"seed-{number}").write_bytes(content)
