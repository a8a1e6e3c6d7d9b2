"""Checks and times the jobs in one other library, and prints the result as JSON.

Usage: python time_peer.py PEER [REGEX]

Each peer has a process to itself, since they all keep the memory that they have used.
"""

import json
import re
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from attention_jobs import attention_jobs
from everyday_jobs import everyday_jobs
from fft_jobs import fft_jobs
from gpt2_jobs import gpt2_jobs
from jobs import Array, HostJob, Ids, Job, Whole, Work, all_jobs, as_tuple
from linalg_jobs import SolverJob, linalg_jobs
from moving_jobs import moving_jobs
from npbench_jobs import npbench_jobs
from peers import ON_CPU, ON_GPU, Peer
from product_jobs import product_jobs
from reduction_jobs import reduction_jobs
from sparse_jobs import sparse_jobs

BATCHES = 7
# A pair of the C++ harness's batches, so that a product heats the GPU for as long here as there.
GPU_BATCH_SECONDS = 0.016
CPU_BATCH_SECONDS = 0.064
TOO_SLOW_TO_REPEAT_SECONDS = 0.25
CORNER = 4


def make_input(peer: Peer, job: Job, shape: tuple[int, ...] | Ids, signed: bool) -> Array:
    if isinstance(shape, Ids):
        return peer.astype(peer.uniform(shape.shape) * (shape.count - 0.5), shape.dtype)
    values = peer.uniform(tuple(map(int, shape)))
    if "int" in job.dtype:
        values = values * 256
    return peer.astype(values - 0.5 if signed else values, job.dtype)


def last(array: Array, shape: list[int] | tuple[int, ...]) -> Array:
    return array[tuple(slice(-length, None) for length in shape)]


def check(peer: Peer, job: Job, inputs: list[Array], work: Callable[[], Any]) -> None:
    """Compares the last corner of the result with NumPy's."""
    corners = [
        peer.to_host(last(array, [n if isinstance(n, Whole) else CORNER for n in shape]))
        for array, shape in zip(inputs, job.shapes, strict=True)
    ]
    expected = job.reference(*corners)
    result = work()
    pairs = zip(result, expected, strict=True) if type(expected) is tuple else [(result, expected)]
    for found, wanted in pairs:
        if not isinstance(found, float):
            found = peer.to_host(last(found, np.shape(wanted)))
        if not np.abs(found - wanted).max() <= job.tolerance * np.abs(wanted).max():
            raise ValueError(f"it gave {found}, not {wanted}")


def check_small(peer: Peer, job: Job, work: Work, shapes: list[Any]) -> None:
    inputs = [make_input(peer, job, shape, signed=False) for shape in shapes]
    dtypes = [shape.dtype if isinstance(shape, Ids) else job.dtype for shape in shapes]
    wanted = job.reference(*map(np.astype, map(peer.to_host, inputs), dtypes))
    np.testing.assert_allclose(peer.to_host(work(*inputs)), wanted, job.tolerance, job.tolerance)


def checked_call(peer: Peer, job: HostJob, prepare: Work) -> Work:
    problem = job.problem(*job.checked_on or job.shapes)
    work: Work = prepare(*problem)
    for result, wanted in zip(as_tuple(work()), as_tuple(job.reference(*problem)), strict=True):
        found = peer.to_host_exactly(result)
        np.testing.assert_allclose(found, wanted, 0, job.tolerance * np.abs(wanted).max(), False)
    if job.checked_on:
        work = prepare(*job.problem(*job.shapes))
        peer.wait(work())
    return work


def seconds_per_call(peer: Peer, work: Callable[[], Any], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        result = work()
    peer.wait(result)
    return (time.perf_counter() - start) / calls


def median_seconds(peer: Peer, work: Callable[[], Any], batch_seconds: float) -> float:
    """As the C++ harness does: the median of batches of back-to-back calls, each with one wait."""
    calls = 1
    while (seconds := seconds_per_call(peer, work, calls)) * calls < batch_seconds:
        calls *= 2
    if seconds > TOO_SLOW_TO_REPEAT_SECONDS:
        return min(seconds, seconds_per_call(peer, work, 1))
    return statistics.median(seconds_per_call(peer, work, calls) for _ in range(BATCHES))


def measure(peer: Peer, name: str, job: Job, batch_seconds: float) -> float:
    if isinstance(job, HostJob):
        return median_seconds(peer, checked_call(peer, job, peer.works[name]), batch_seconds)
    is_product = re.search("gem|dense", name) is not None
    inputs = [make_input(peer, job, shape, signed=is_product) for shape in job.shapes]

    def work() -> Any:
        return peer.works[name](*inputs)

    if isinstance(job, SolverJob):
        inputs = job.prepared(*inputs)
        job.check(peer.to_host, inputs, work())
    elif job.checked_on:
        check_small(peer, job, peer.works[name], job.checked_on)
        peer.wait(work())
    else:
        check(peer, job, inputs, work)
    return median_seconds(peer, work, batch_seconds)


def main(peer_name: str, wanted: str = "") -> None:
    try:
        peer = (ON_GPU | ON_CPU)[peer_name]()
    except ImportError as missing:
        print(json.dumps({"absent": str(missing)}))
        return
    batch_seconds = GPU_BATCH_SECONDS if peer_name in ON_GPU else CPU_BATCH_SECONDS
    microseconds, failures = {}, {}
    jobs = all_jobs(peer_name in ON_GPU) | moving_jobs() | reduction_jobs()
    jobs |= fft_jobs() | linalg_jobs() | product_jobs() | sparse_jobs() | attention_jobs()
    jobs |= gpt2_jobs() | npbench_jobs(peer_name in ON_GPU) | everyday_jobs(peer_name in ON_GPU)
    for name, job in jobs.items():
        if name in peer.works and re.search(wanted, name):
            try:
                microseconds[name] = 1e6 * measure(peer, name, job, batch_seconds)
            except Exception as failure:  # One job's failure should not hide the others' times.
                failures[name] = repr(failure)[:300]
    print(json.dumps({"version": peer.version, "microseconds": microseconds, "failures": failures}))


if __name__ == "__main__":
    np.seterr(over="ignore")  # doublify reaches infinity
    main(*sys.argv[1:])
