"""Checks that each header includes only its own layer and those before it, that only the back ends,
interop, jit and distributed know CUDA, and that device code lies where NVRTC can read it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent.parent / "include" / "gpuarray"
LAYERS = ["support", "types", "shape", "formula", "plan", "backend", "functors", "runtime"]
LAYERS += ["array", "ops", "core.hpp", "io", "interop", "jit", "distributed"]
UMBRELLAS = {"complex.hpp", "distributed.hpp", "dlpack.hpp", "fft.hpp", "format.hpp", "linalg.hpp"}
UMBRELLAS |= {"nn.hpp", "safetensors.hpp", "sparse.hpp", "text.hpp"}
KNOW_CUDA = (
    *("backend/", "interop/", "jit/", "distributed/"),
    *("support/config.hpp", "types/half.hpp"),
    *("formula/extrema.hpp", "formula/hypot.hpp", "formula/rounding.hpp"),
)
OTHER_BACK_END = {"backend/cpu/": "backend/cuda/", "backend/cuda/": "backend/cpu/"}

CUDA_HEADER = re.compile(r"cu(da|blas|fft|solver|sparse|b/)|nv|nccl|thrust/")
CUDA_CODE = re.compile(
    r"\b(cu(da|blas|fft|solver|sparse)?[A-Z]\w*|cub::|thrust::|__(global|device|CUDACC|CUDA_ARCH|NVCC)__"
    r"|GPUARRAY_BACKEND_\w+)|<<<"
)
COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
INCLUDE = re.compile(r'#\s*include\s*([<"].*[>"])')

# One breach of each rule, to show that the check still finds it.
BREACHES = [
    ("extras/a.hpp", ""),
    ("plan/a.hpp", "#include <gpuarray/runtime/operation.hpp>"),
    ("formula/a.hpp", "#  include <gpuarray/plan/loop_nest.hpp>"),
    ("array/a.hpp", "#include <gpuarray/shape/../ops/algorithm.hpp>"),
    ("array/a.hpp", '#include "take.hpp"'),
    ("ops/a.hpp", "#include <gpuarray.hpp>"),
    ("core.hpp", "#include <gpuarray/io/load.hpp>"),
    ("backend/cpu/a.hpp", "#include <gpuarray/backend/cuda/check.hpp>"),
    ("runtime/a.hpp", "#include <gpuarray/backend/cpu/stream.hpp>"),
    ("runtime/a.hpp", "#include <cuda_runtime.h>"),
    ("runtime/a.hpp", "cudaFree(data);"),
    ("plan/a.hpp", "#ifdef GPUARRAY_BACKEND_CUDA"),
    ("array/a.hpp", "#ifdef __CUDACC__"),
    ("ops/a.hpp", "GPUARRAY_DEVICE void operator()(int i) const;"),
]


def may_include(header: str, included: str) -> bool:
    if included.startswith('"') or ".." in included or included == "<gpuarray.hpp>":
        return False
    if not included.startswith("<gpuarray/"):
        return header.startswith(KNOW_CUDA) or not CUDA_HEADER.match(included[1:])
    target = included.removeprefix("<gpuarray/").removesuffix(">")
    if target.split("/")[0] not in LAYERS[: LAYERS.index(header.split("/")[0]) + 1]:
        return False
    if not header.startswith(KNOW_CUDA):
        return not target.startswith(tuple(OTHER_BACK_END))
    return not any(header.startswith(a) and target.startswith(b) for a, b in OTHER_BACK_END.items())


def faults(header: str, text: str) -> Iterator[str]:
    if header.split("/")[0] not in LAYERS:
        yield "it is in no layer"
        return
    code = COMMENT.sub("", text)
    for included in INCLUDE.findall(code):
        if not may_include(header, included):
            yield f"it may not include {included}"
    if not header.startswith(KNOW_CUDA) and (word := CUDA_CODE.search(code)):
        yield f"only backend, interop, jit and distributed may name {word[0]}"
    if LAYERS.index(header.split("/")[0]) > LAYERS.index("functors") and "GPUARRAY_DEVICE " in code:
        yield "its device code belongs in functors/"


def main() -> int:
    headers = {str(path.relative_to(LIBRARY)): path for path in sorted(LIBRARY.rglob("*.*"))}
    found = [
        f"{path}: {fault}"
        for header, path in headers.items()
        if header not in UMBRELLAS
        for fault in faults(header, path.read_text())
    ]
    found += [f"the check misses {breach}" for breach in BREACHES if not any(faults(*breach))]
    print(*found, f"{len(headers)} headers, {len(found)} faults", sep="\n")
    return 1 if found or not headers else 0


if __name__ == "__main__":
    sys.exit(main())
