"""The jobs that other libraries run: their inputs, and in NumPy what they must compute."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

Array = Any
Work = Callable[..., Any]

BETA1, BETA2, RATE, EPSILON = 0.9, 0.999, 1e-3, 1e-8
# The weight of each point of stencil_27, and its offset along each axis.
POINTS = [((k + 1) / 64, k // 9, k // 3 % 3, k % 3) for k in range(27)]


class Whole(int):
    """The length of an axis all of which goes into one element of the result."""


@dataclass(frozen=True)
class Ids:
    """An input of integers below `count`."""

    shape: tuple[int, ...]
    count: int
    dtype: str = "int64"


@dataclass(frozen=True)
class Job:
    reference: Work
    shapes: list[Any]
    dtype: str = "float32"
    tolerance: float = 1e-4
    checked_on: list[Any] | None = None  # smaller shapes, if a corner would not tell


@dataclass(frozen=True)
class HostJob(Job):
    """Its inputs come from `problem(*shapes)`. A peer's work takes them, and gives a call."""

    problem: Work = field(kw_only=True)


def as_tuple(results: Any) -> tuple[Array, ...]:
    return results if isinstance(results, tuple) else (results,)


def adam(m: Array, v: Array, p: Array, g: Array) -> tuple[Array, Array, Array]:
    """Fits every library that has NumPy's operators, as do the other functions here."""
    m = BETA1 * m + (1 - BETA1) * g
    v = BETA2 * v + (1 - BETA2) * g * g
    return m, v, p - RATE * m / (v**0.5 + EPSILON)


def stencil(u: Array) -> Array:
    return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def weighted_slices(u: Array) -> list[tuple[float, Array]]:
    n = u.shape[0] - 2
    return [(weight, u[z : z + n, y : y + n, x : x + n]) for weight, z, y, x in POINTS]


def stencil_27(u: Array) -> Array:
    terms = [weight * part for weight, part in weighted_slices(u)]
    total = terms[0]
    for term in terms[1:]:
        total = total + term
    return total


def nearest_center(points: Array, centers: Array) -> Array:
    return ((points[:, None, :] - centers) ** 2).sum(2).argmin(1)


def in_numpy_style(xp: Any) -> dict[str, Work]:
    """The scoreboard's jobs as formulas, for `xp` any module with NumPy's names."""

    def softmax(x: Array) -> Array:
        e = xp.exp(x - xp.amax(x, axis=-1, keepdims=True))
        return e / e.sum(axis=-1, keepdims=True)

    def layernorm(x: Array, gain: Array, bias: Array) -> Array:
        centered = x - x.mean(axis=-1, keepdims=True)
        variance = (centered * centered).mean(axis=-1, keepdims=True)
        return centered / xp.sqrt(variance + 1e-5) * gain + bias

    def layer(x: Array, w: Array, b: Array) -> Array:
        return (x @ w + b).clip(min=0)

    return {
        "add": lambda a, b: a + b,
        "doublify": lambda a: a * 2,
        "chain": lambda a, b, c: a * b + c * xp.exp(-a * a),
        "add_f16": lambda a, b: a + b,
        "normalize_u8": lambda u: (u / 255.0 - 0.1307) / 0.3081,
        "bias_row": lambda a, bias: a + bias,
        "center_xyz": lambda points, center: points - center,
        "add_transposed": lambda a, b: a + b.T,
        "nhwc_to_nchw": lambda a: xp.moveaxis(a, 3, 1),
        "stencil": stencil,
        "stencil_27": stencil_27,
        "adam": adam,
        "sum": lambda a: a.sum(),
        "squared_error": lambda a, b: xp.square(a - b).sum(),
        "sum_rows": lambda a: a.sum(1),
        "sum_columns": lambda a: a.sum(0),
        "argmax_10": lambda scores: scores.argmax(1),
        "softmax": softmax,
        "layernorm": layernorm,
        "nearest_center": nearest_center,
        "gemv": lambda a, x: a @ x,
        "gemm_f32": lambda a, b: a @ b,
        "gemm_bf16": lambda a, b: a @ b,
        "dense_bf16_bias_relu": layer,
        "small_add_alloc": lambda x, y: x + y,
        "small_sum_to_host": lambda a: a.sum(),
        "layer_gemv": lambda w, x: w @ x,
        "layer_gemv_bias_relu": layer,
        "layer_batch_bias_relu": layer,
    }


def all_jobs(on_gpu: bool) -> dict[str, Job]:
    """The sizes are those of the C++ jobs with the same names."""
    s = 16384 if on_gpu else 4096
    n = s * s
    cube = 8192 if on_gpu else 1024
    rows, features = n // 4096, Whole(4096)
    product = [(cube, Whole(cube)), (Whole(cube), cube)]
    inputs: dict[str, tuple[Any, ...]] = {
        "add": ([(n,)] * 2,),
        "doublify": ([(n,)],),
        "chain": ([(n,)] * 3,),
        "add_f16": ([(2 * n,)] * 2, "float16", 1e-3),
        "normalize_u8": ([(n,)], "uint8"),
        "bias_row": ([(s, s), (s,)],),
        "center_xyz": ([(n // 4, 3), (3,)],),
        "add_transposed": ([(s, s)] * 2,),
        "nhwc_to_nchw": ([(n >> 22, 256, 256, 64)],),
        "stencil": ([(s, s)],),
        "stencil_27": ([(400 if on_gpu else 256,) * 3],),
        "adam": ([(n,)] * 4,),
        "sum": ([(Whole(n),)],),
        "squared_error": ([(Whole(n),)] * 2,),
        "sum_rows": ([(s, Whole(s))],),
        "sum_columns": ([(Whole(s), s)],),
        "argmax_10": ([(n // 16, Whole(10))],),
        "softmax": ([(rows, features)],),
        "layernorm": ([(rows, features), (features,), (features,)],),
        "nearest_center": ([(n // 64, 3), (Whole(64), 3)],),
        "gemv": ([(s, Whole(s)), (Whole(s),)],),
        "gemm_f32": (product,),
    }
    if on_gpu:
        depth, small = Whole(1024), Whole(256)
        inputs |= {
            "gemm_bf16": (product, "bfloat16", 1e-2),
            "dense_bf16_bias_relu": ([(65536, depth), (depth, 4096), (4096,)], "bfloat16", 1e-2),
            "small_add_alloc": ([(4096,)] * 2, "int32"),
            "small_sum_to_host": ([(Whole(4096),)],),
            "layer_gemv": ([(10, small), (small,)],),
            "layer_gemv_bias_relu": ([(10, small), (small,), (10,)],),
            "layer_batch_bias_relu": ([(128, small), (small, 10), (10,)],),
        }
    references = in_numpy_style(np)
    jobs = {name: Job(references[name], *given) for name, given in inputs.items()}
    return jobs | (jobs_along_an_axis(n) if on_gpu else {})


def jobs_along_an_axis(n: int) -> dict[str, Job]:
    jobs = {}
    for axis in (0, 1):
        for cols in (16, 1024, 16384):
            shape = (Whole(n // cols), cols) if axis == 0 else (n // cols, Whole(cols))
            where = f"cols:{cols}/axis:{axis}"
            jobs[f"sort_axis/{where}"] = Job(partial(np.sort, axis=axis), [shape])
            jobs[f"cumsum_axis/{where}"] = Job(
                partial(np.cumsum, axis=axis), [shape], tolerance=0.01
            )
    return jobs
