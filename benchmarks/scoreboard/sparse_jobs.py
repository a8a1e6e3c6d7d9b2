"""Sparse products and conjugate gradients."""

import importlib
from functools import partial
from typing import Any

import numpy as np
from jobs import Array, HostJob, Job, Work

PER_ROW, STEPS = 8, 100
Problem = tuple[Array, Array, Array, Array]  # indptr, indices, data and the dense operand


def on_dense(work: Work, indptr: Array, indices: Array, data: Array, dense: Array) -> Array:
    matrix = np.zeros((len(dense), len(dense)))
    matrix[np.repeat(np.arange(len(dense)), np.diff(indptr)), indices] = data
    return work(matrix, dense)


def scramble(x: Array) -> Array:
    x = x * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    return (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)


def scattered(rows: int, reach: int, *width: int) -> Problem:
    """The pattern of the C++ jobs."""
    entry, part = np.arange(rows * PER_ROW, dtype=np.uint64), reach // PER_ROW
    columns = (entry // PER_ROW + entry % PER_ROW * part + scramble(entry + 1) % part) % rows
    indices = np.sort(columns.astype(np.int32).reshape(rows, PER_ROW)).ravel()
    uniform = partial(np.random.default_rng(0).random, dtype=np.float32)
    indptr = np.arange(0, len(indices) + 1, PER_ROW, np.int32)
    return indptr, indices, uniform(len(indices)), uniform((rows, *width))


def laplacian(side: int) -> Problem:
    y, x = np.divmod(np.arange(side * side), side)
    inside = np.stack([y > 0, x > 0, x >= 0, x < side - 1, y < side - 1], 1)
    indices = ((y * side + x)[:, None] + [-side, -1, 0, 1, side])[inside].astype(np.int32)
    data = np.broadcast_to([-1.0, -1, 4, -1, -1], inside.shape)[inside]
    return np.append(0, inside.sum(1).cumsum()).astype(np.int32), indices, data, np.ones(len(x))


def sparse_jobs() -> dict[str, Job]:
    """The sizes are those of the C++ jobs on a GPU."""
    many = 4_000_000
    sizes = {
        "spmv": [many, many],
        "spmv_banded": [many, 64],
        "spmm_64": [many, many, 64],
        "spmv_small": [1024, 1024],
        "spmm_small": [1024, 1024, 64],
    }
    product, solve = partial(on_dense, np.matmul), partial(on_dense, np.linalg.solve)
    jobs: dict[str, Job] = {
        name: HostJob(product, size, checked_on=[64, 64, *size[2:]], problem=scattered)
        for name, size in sizes.items()
    }
    solved = HostJob(solve, [2000], tolerance=1e-3, checked_on=[20], problem=laplacian)
    return jobs | {"cg_100": solved}


def products(prepare: Work) -> dict[str, Work]:
    return {name: prepare for name in sparse_jobs() if name.startswith("sp")}


def cupy_sparse(cp: Any, module: str = "cupyx.scipy.sparse") -> dict[str, Work]:
    sparse, solvers = map(importlib.import_module, (module, f"{module}.linalg"))

    def prepare(work: Work, indptr: Array, indices: Array, data: Array, dense: Array) -> Work:
        parts = tuple(map(cp.asarray, (data, indices, indptr)))
        return partial(work, sparse.csr_matrix(parts, (len(dense),) * 2), cp.asarray(dense))

    solve = partial(prepare, lambda a, b: solvers.cg(a, b, maxiter=STEPS)[0])
    return products(partial(prepare, lambda a, x: a @ x)) | {"cg_100": solve}


def torch_sparse(torch: Any) -> dict[str, Work]:
    def prepare(*problem: Array) -> Work:
        *parts, dense = (torch.from_numpy(array).cuda() for array in problem)
        return partial(torch.matmul, torch.sparse_csr_tensor(*parts, (len(dense),) * 2), dense)

    return products(prepare)
