"""The inputs of the NPBench programs, and the check of what the C++ jobs computed from them."""

import importlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from jobs import Array, HostJob, Job, Work, as_tuple
from npbench_jax import JaxPrograms
from npbench_programs import Programs
from sparse_jobs import scramble

PREFIX = "npbench_"
CHECKED_STEPS = 10
TOLERANCE = 1e-10


class Draws:
    """The sequence of `npbench::draws`."""

    def __init__(self, first: int = 0) -> None:
        self.drawn = first

    def __call__(self, *shape: int) -> Array:
        values, piece = np.empty(shape), 1 << 14  # which stays in the cache
        for start in range(0, values.size, piece):
            part = values.reshape(-1)[start : start + piece]
            counts = np.arange(self.drawn + 1, self.drawn + 1 + len(part), dtype=np.uint64)
            part[:] = (scramble(counts) >> np.uint64(11)) * 2.0**-53
            self.drawn += len(part)
        return values

    def complex(self, *shape: int) -> Array:
        return self(*shape, 2).view(np.complex128)[..., 0]


def bodies(draw: Draws, n: int) -> list[Any]:
    return [(draw(n) + 0.5) * (20 / n), draw(2, n, 3)]


def pixels(draw: Draws, count: int, rings: int) -> list[Any]:
    return [draw(count), draw(count), rings]


def positive_definite(draw: Draws, n: int) -> list[Any]:
    noise = draw(n, n)
    return [noise + noise.T + n * np.eye(n)]


def entries(draw: Draws, n: int) -> list[Any]:
    rows, columns = (draw(2, 2 * n) * n).astype(np.int32)
    order = np.lexsort((columns, rows))
    return [rows[order], columns[order], draw(2 * n)[order], draw(n)]


def winds(draw: Draws, n: int, levels: int) -> list[Any]:
    return [0.2 * draw(n + 1, n, levels), *draw(4, n, n, levels)]


def one_array(draw: Draws, *shape: int) -> list[Any]:
    return [draw(*shape)]


# What makes each program's inputs, then its arguments for the paper's sizes and for a CPU's.
INPUTS: dict[str, tuple[Work, tuple[int, ...], tuple[int, ...]]] = {
    "arc_distance": (one_array, (4, 10_000_000), (4, 100_000)),
    "azimint_hist": (pixels, (1_000_000, 1000), (20_000, 100)),
    "azimint_naive": (pixels, (1_000_000, 1000), (20_000, 100)),
    "cavity_flow": (lambda _, n, sweeps: [np.zeros((n, n)), sweeps], (101, 50), (41, 10)),
    "cholesky2": (positive_definite, (2000,), (300,)),
    "contour_integral": (lambda d, n: [d.complex(3, n, n), d.complex(n, 2 * n)], (500,), (50,)),
    "covariance": (one_array, (1400, 1200), (280, 240)),
    "doitgen": (lambda d, a, b, n: [d(a, b, n), d(n, n)], (220, 250, 270), (30, 40, 64)),
    "fdtd_2d": (one_array, (3, 1000, 1200), (3, 200, 240)),
    "gemver": (lambda d, n: [d(n, n), d(2, n), d(2, n), d(n), d(n)], (8000,), (500,)),
    "gesummv": (lambda d, n: [d(n, n), d(n, n), d(n)], (11200,), (500,)),
    "go_fast": (one_array, (12500, 12500), (500, 500)),
    "gramschmidt": (one_array, (240, 200), (70, 60)),
    "heat_3d": (one_array, (120,) * 3, (40,) * 3),
    "jacobi_2d": (one_array, (2800, 2800), (300, 300)),
    "mandelbrot2": (lambda _, n: [n], (1000,), (200,)),
    "nbody": (bodies, (100,), (25,)),
    "spmv": (entries, (131072,), (4096,)),
    "stockham_fft": (lambda d, n: [d.complex(n)], (4**10,), (4**7,)),
    "vadv": (winds, (256, 160), (32, 40)),
}
# The lengths of the time loops, likewise.
STEPS = {
    "cavity_flow": (700, 20),
    "fdtd_2d": (500, 20),
    "heat_3d": (499, 20),
    "jacobi_2d": (999, 20),
    "mandelbrot2": (200, 40),
    "nbody": (1000, 40),
}


def arguments(name: str, on_gpu: bool, is_timed: bool) -> list[Any]:
    make, in_paper, for_cpu = INPUTS[name]
    given: list[Any] = make(Draws(), *(in_paper if on_gpu else for_cpu))
    if name in STEPS:
        given.append(STEPS[name][0 if on_gpu else 1] if is_timed else CHECKED_STEPS)
    return given


def npbench_jobs(on_gpu: bool) -> dict[str, Job]:
    """A peer is checked whole, at the CPU's sizes."""
    return {
        PREFIX + name: HostJob(
            getattr(Programs(np), name),
            [on_gpu, True],
            tolerance=TOLERANCE,
            checked_on=[False, False],
            problem=partial(arguments, name),
        )
        for name in INPUTS
    }


def npbench_works(programs: Programs, compiled: Work | None = None) -> dict[str, Work]:
    def prepare(program: Work, *given: Any) -> Work:
        counts = [place for place, value in enumerate(given) if isinstance(value, int)]
        moved = (value if isinstance(value, int) else programs.xp.asarray(value) for value in given)
        return partial(compiled(program, static_argnums=counts) if compiled else program, *moved)

    return {PREFIX + name: partial(prepare, getattr(programs, name)) for name in INPUTS}


def cupy_npbench(cp: Any, module: str = "cupyx.scipy.sparse") -> dict[str, Work]:
    def spmv(*given: Array) -> Work:
        rows, columns, values, x = map(cp.asarray, given)
        matrix = importlib.import_module(module).csr_matrix(
            (values, (rows, columns)), (len(x),) * 2
        )
        return lambda: matrix @ x

    return npbench_works(Programs(cp)) | {PREFIX + "spmv": spmv}


def jax_npbench(jax: Any) -> dict[str, Work]:
    def in_double(prepare: Work, *given: Any) -> Any:
        jax.config.update("jax_enable_x64", True)
        return prepare(*given)

    works = npbench_works(JaxPrograms(jax.numpy, jax), jax.jit)
    return {name: partial(in_double, prepare) for name, prepare in works.items()}


def digest(result: Array) -> float:
    """As `npbench::digest`, for which a complex element is two numbers."""
    numbers = np.ravel(result).astype(np.result_type(result, np.float64), copy=False).view(float)
    return float(numbers @ (Draws(1 << 40)(numbers.size) - 0.5))


def wrong_results(job: str, on_gpu: bool, digests: list[float]) -> Iterator[str]:
    """Runs a C++ job's program in NumPy, at that job's sizes."""
    name = job.removeprefix(PREFIX)
    results = as_tuple(getattr(Programs(np), name)(*arguments(name, on_gpu, is_timed=False)))
    for place, (found, result) in enumerate(zip(digests, results, strict=True)):
        wanted = digest(result)
        if not abs(found - wanted) < TOLERANCE * np.linalg.norm(result):
            yield f"result {place} has the digest {found}, and NumPy's has {wanted}"
