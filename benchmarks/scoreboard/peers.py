"""Each job as an expert in another library would write it.

A peer may use its own fused functions, and may write in place or into its allocator's cache.
Libraries are imported by name, so that only the one asked for has to be installed.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from attention_jobs import torch_attention
from everyday_jobs import everyday_formulas
from fft_jobs import fft_formulas
from gpt2_jobs import torch_gpt2
from jobs import (
    BETA1,
    BETA2,
    EPSILON,
    POINTS,
    RATE,
    Array,
    Work,
    in_numpy_style,
    jobs_along_an_axis,
    weighted_slices,
)
from linalg_jobs import linalg_formulas
from moving_jobs import all_paths, moving_formulas
from npbench_jobs import cupy_npbench, jax_npbench, npbench_works
from npbench_programs import Programs
from product_jobs import cupy_products, jax_products, torch_products
from reduction_jobs import BINS, TOP, reduction_formulas, without_pairs
from sparse_jobs import cupy_sparse, torch_sparse


@dataclass(frozen=True)
class Peer:
    version: str
    works: dict[str, Work]
    uniform: Callable[[tuple[int, ...]], Array]
    astype: Callable[[Array, str], Array]
    to_host: Callable[[Array], Array]
    wait: Callable[[object], object]
    to_host_exactly: Callable[[Array], Array] = np.asarray  # keeps doubles and complex numbers


def formulas(xp: Any) -> dict[str, Work]:
    own = in_numpy_style(xp) | moving_formulas(xp) | reduction_formulas(xp)
    return own | fft_formulas(xp) | linalg_formulas(xp) | everyday_formulas(xp)


def torch_peer(torch: Any, works: dict[str, Work]) -> Peer:
    summed = works["small_sum_to_host"]
    return Peer(
        torch.__version__,
        works | {"small_sum_to_host": lambda a: float(summed(a))},
        uniform=lambda shape: torch.rand(shape, device="cuda"),
        astype=lambda a, dtype: a.to(getattr(torch, dtype)),
        to_host=lambda a: a.float().cpu().numpy(),
        wait=lambda _: torch.cuda.synchronize(),
        to_host_exactly=lambda a: (a.float() if a.dtype == torch.bfloat16 else a).cpu().numpy(),
    )


def pytorch() -> Peer:
    torch = importlib.import_module("torch")
    functional = torch.nn.functional
    late_step = [torch.tensor(1e6, device="cuda")]  # so that the bias corrections are 1

    def adam(m: Array, v: Array, p: Array, g: Array) -> tuple[Array, Array, Array]:
        rates = {"lr": RATE, "beta1": BETA1, "beta2": BETA2, "eps": EPSILON, "weight_decay": 0.0}
        torch._fused_adam_(
            [p], [g], [m], [v], [], late_step, amsgrad=False, maximize=False, **rates
        )
        return m, v, p

    def stencil(u: Array) -> Array:
        return (u[:-2, 1:-1] + u[2:, 1:-1]).add_(u[1:-1, :-2]).add_(u[1:-1, 2:]).mul_(0.25)

    def stencil_27(u: Array) -> Array:
        (weight, part), *others = weighted_slices(u)
        total = weight * part
        for weight, part in others:
            total.add_(part, alpha=weight)
        return total

    def layer(x: Array, w: Array, b: Array) -> Array:
        return torch._addmm_activation(b, x, w)

    def along(name: str) -> Work:
        axis = int(name[-1])
        if name.startswith("sort"):
            return lambda a: torch.sort(a, dim=axis, stable=True).values
        return partial(torch.cumsum, dim=axis)

    mean, deviation = 0.1307, 0.3081
    works = formulas(torch) | torch_products(torch) | torch_sparse(torch) | torch_gpt2(torch)
    works |= torch_attention(torch, importlib.import_module("torch.nn.attention"))
    works |= {
        "floyd_warshall": all_paths(lambda d, column, row: torch.minimum(d, column + row)),
        "describe": lambda x: torch.stack(
            [*torch.aminmax(x), *torch.var_mean(x, correction=0)[::-1]]
        ),
        "top_50_rows": lambda x: torch.topk(x, TOP).values,
        "add_at_64": lambda ids, values: values.new_zeros(BINS).index_add_(0, ids, values),
        "embedding_bag": lambda table, ids: functional.embedding_bag(ids, table, mode="sum"),
        "doublify": lambda a: a.mul_(2),
        "chain": lambda a, b, c: torch.addcmul(a * b, c, a.square().neg_().exp_()),
        "normalize_u8": lambda u: (u * (1 / (255 * deviation))).sub_(mean / deviation),
        "nhwc_to_nchw": lambda a: a.permute(0, 3, 1, 2).contiguous(),
        "stencil": stencil,
        "stencil_27": stencil_27,
        "adam": adam,
        "squared_error": partial(functional.mse_loss, reduction="sum"),
        "softmax": partial(torch.softmax, dim=-1),
        "layernorm": lambda x, gain, bias: functional.layer_norm(x, gain.shape, gain, bias),
        "nearest_center": lambda p, c: torch.addmm(c.square().sum(1), p, c.T, alpha=-2).argmin(1),
        "dense_bf16_bias_relu": layer,
        "layer_gemv_bias_relu": lambda w, x, b: torch.addmv(b, w, x).relu_(),
        "layer_batch_bias_relu": layer,
    }
    works = without_pairs(works)
    return torch_peer(torch, works | {name: along(name) for name in jobs_along_an_axis(1 << 28)})


def torch_compile() -> Peer:
    torch = importlib.import_module("torch")
    works = formulas(torch) | torch_products(torch, for_compiler=True)
    works |= {
        "doublify": lambda a: a.mul_(2),
        "nhwc_to_nchw": lambda a: a.permute(0, 3, 1, 2).contiguous(),
        "softmax": lambda x: torch.softmax(x, -1),
        "dense_bf16_bias_relu": lambda x, w, b: torch.addmm(b, x, w).relu(),
    }
    compiled = partial(torch.compile, dynamic=False)
    step = compiled(lambda d, column, row: torch.minimum(d, column + row))
    works = {name: compiled(work) for name, work in works.items()}
    works |= torch_gpt2(torch, for_compiler=True)
    return torch_peer(torch, works | {"floyd_warshall": all_paths(step)})


def cupy() -> Peer:
    cp = importlib.import_module("cupy")
    works = formulas(cp) | cupy_products(cp) | cupy_sparse(cp) | cupy_npbench(cp)

    def fused(inputs: str, outputs: str, body: str) -> Work:
        kernel: Work = cp.ElementwiseKernel(inputs, outputs, body, "fused")
        return kernel

    def summed(inputs: str, term: str) -> Work:
        kernel: Work = cp.ReductionKernel(inputs, "T y", term, "a + b", "y = a", "0", "summed")
        return kernel

    mean_of_four = fused("T a, T b, T c, T d", "T y", "y = 0.25f * (a + b + c + d)")
    step = fused(
        "T g",
        "T m, T v, T p",
        f"m = {BETA1}f * m + {1 - BETA1}f * g; v = {BETA2}f * v + {1 - BETA2}f * g * g;"
        f"p -= {RATE}f * m / (sqrtf(v) + {EPSILON}f)",
    )
    exp_less = fused("T x, T top", "T y", "y = expf(x - top)")
    scaled = fused("T x, T m, T v, T g, T b", "T y", "y = (x - m) * rsqrtf(v + 1e-5f) * g + b")
    squares = summed("T p, T q", "(p - q) * (p - q)")
    nearest = fused(
        "raw T p, raw T c, int32 k",
        "int64 best",
        """T least = 1e30f, x = p[3 * i], y = p[3 * i + 1], z = p[3 * i + 2];
        for (int j = 0; j < k; ++j) {
          T dx = x - c[3 * j], dy = y - c[3 * j + 1], dz = z - c[3 * j + 2];
          T distance = dx * dx + dy * dy + dz * dz;
          if (distance < least) least = distance, best = j;
        }""",
    )

    @cache
    def cube_stencil(side: int) -> Work:
        """With the side a constant, the divisions and offsets cost next to nothing."""
        n = side - 2
        terms = (f"{w}f * u[at + {(z * side + y) * side + x}]" for w, z, y, x in POINTS)
        at = f"(k / {n * n} * {side} + k / {n} % {n}) * {side} + k % {n}"
        return fused("raw T u", "T y", f"unsigned k = i; int at = {at}; y = {' + '.join(terms)}")

    def stencil_27(u: Array) -> Array:
        n = len(u) - 2
        return cube_stencil(len(u))(u.ravel(), size=n**3).reshape(n, n, n)

    def softmax(x: Array) -> Array:
        e = exp_less(x, x.max(-1, keepdims=True))
        return cp.divide(e, e.sum(-1, keepdims=True), out=e)

    def layernorm(x: Array, gain: Array, bias: Array) -> Array:
        mean = x.sum(-1, keepdims=True) / x.shape[-1]
        variance = squares(x, mean, axis=-1, keepdims=True) / x.shape[-1]
        return scaled(x, mean, variance, gain, bias)

    works |= {
        "doublify": lambda a: cp.multiply(a, 2, out=a),
        "chain": fused("T a, T b, T c", "T y", "y = a * b + c * expf(-a * a)"),
        "normalize_u8": fused("uint8 u", "float32 y", "y = (u / 255.f - 0.1307f) / 0.3081f"),
        "nhwc_to_nchw": lambda a: cp.ascontiguousarray(a.transpose(0, 3, 1, 2)),
        "stencil": lambda u: mean_of_four(u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:]),
        "stencil_27": stencil_27,
        "adam": lambda m, v, p, g: step(g, m, v, p),
        "squared_error": lambda a, b: squares(
            a.reshape(4096, -1), b.reshape(4096, -1), axis=1
        ).sum(),
        "softmax": softmax,
        "layernorm": layernorm,
        "nearest_center": lambda p, c: nearest(p.ravel(), c.ravel(), len(c), size=len(p)),
        "small_sum_to_host": lambda a: a.sum().item(),
        "floyd_warshall": all_paths(
            fused("T d, T column, T row", "T y", "y = min(d, column + row)")
        ),
    }
    return Peer(
        cp.__version__,
        {name: work for name, work in without_pairs(works).items() if "bf16" not in name},
        uniform=partial(cp.random.default_rng(0).random, dtype=cp.float32),
        astype=lambda a, dtype: a.astype(dtype),
        to_host=lambda a: a.astype(cp.float32).get(),
        wait=lambda _: cp.cuda.Device().synchronize(),
        to_host_exactly=cp.asnumpy,
    )


def jax() -> Peer:
    library = importlib.import_module("jax")
    if library.default_backend() != "gpu":
        raise ImportError("JAX has no GPU back end here")
    # By default its float products are TF32 ones.
    library.config.update("jax_default_matmul_precision", "highest")
    keys = iter(library.random.split(library.random.key(0, impl="rbg"), 1000))

    def floyd_warshall(d: Array) -> Array:
        def step(k: Array, d: Array) -> Array:
            return library.numpy.minimum(d, d[:, k][:, None] + d[k])

        return library.lax.fori_loop(0, len(d), step, d)

    def astype(a: Array, dtype: str) -> Array:
        # Of these jobs few have doubles, and the others are quicker without 64-bit indices.
        library.config.update("jax_enable_x64", dtype == "float64")
        return a.astype(dtype.replace("int64", "int32"))

    works = formulas(library.numpy) | jax_products(library.numpy)
    works |= {
        "softmax": library.nn.softmax,
        "floyd_warshall": floyd_warshall,
        # XLA takes minutes to compile the same mean along axis 1.
        "kernel_density": lambda q, x: library.numpy.exp(-50 * (q - x[:, None]) ** 2).mean(0),
        "top_50_rows": lambda x: library.lax.top_k(x, TOP)[0],
        "add_at_64": lambda ids, values: library.ops.segment_sum(values, ids, BINS),
    }
    works = {name: library.jit(work) for name, work in works.items()} | jax_npbench(library)
    summed = works["small_sum_to_host"]
    return Peer(
        library.__version__,
        works | {"small_sum_to_host": lambda a: float(summed(a))},
        uniform=lambda shape: library.random.uniform(next(keys), shape, "float32"),
        astype=astype,
        to_host=lambda a: np.asarray(a).astype(np.float32),
        wait=library.block_until_ready,
    )


def numpy() -> Peer:
    """Works in arrays that it keeps between calls, since fresh ones would fault on every page."""
    kept: dict[tuple[object, ...], Array] = {}

    def spare(shape: tuple[int, ...], dtype: object = np.float32, which: int = 0) -> Array:
        if (shape, dtype, which) not in kept:
            kept[shape, dtype, which] = np.empty(shape, np.dtype(dtype))  # type: ignore[call-overload]
        return kept[shape, dtype, which]

    def into_spare(ufunc: Work) -> Work:
        return lambda a, b: ufunc(a, b, out=spare(a.shape, a.dtype))

    add, subtract, multiply = map(into_spare, (np.add, np.subtract, np.multiply))

    def chain(a: Array, b: Array, c: Array) -> Array:
        y = multiply(a, a)
        np.exp(np.negative(y, out=y), out=y)
        y *= c
        y += np.multiply(a, b, out=spare(a.shape, which=1))
        return y

    def normalize(u: Array) -> Array:
        y = np.multiply(u, np.float32(1 / (255 * 0.3081)), out=spare(u.shape))
        y -= 0.1307 / 0.3081
        return y

    def nhwc_to_nchw(a: Array) -> Array:
        permuted = a.transpose(0, 3, 1, 2)
        return np.positive(permuted, out=spare(permuted.shape))

    def stencil(u: Array) -> Array:
        y = add(u[:-2, 1:-1], u[2:, 1:-1])
        y += u[1:-1, :-2]
        y += u[1:-1, 2:]
        y *= 0.25
        return y

    def stencil_27(u: Array) -> Array:
        (weight, part), *others = weighted_slices(u)
        y = np.multiply(part, weight, out=spare(part.shape, which=1))
        for weight, part in others:
            y += multiply(part, weight)
        return y

    def adam(m: Array, v: Array, p: Array, g: Array) -> tuple[Array, Array, Array]:
        m *= BETA1
        m += multiply(g, 1 - BETA1)
        v *= BETA2
        v += multiply(multiply(g, g), 1 - BETA2)
        root = add(np.sqrt(v, out=spare(v.shape, v.dtype)), EPSILON)
        p -= multiply(np.divide(m, root, out=root), RATE)
        return m, v, p

    def squared_error(a: Array, b: Array) -> Array:
        difference = subtract(a, b)
        return np.square(difference, out=difference).sum()

    def softmax(x: Array) -> Array:
        e = subtract(x, x.max(-1, keepdims=True))
        np.exp(e, out=e)
        e /= e.sum(-1, keepdims=True)
        return e

    def layernorm(x: Array, gain: Array, bias: Array) -> Array:
        y = subtract(x, x.mean(-1, keepdims=True))
        y /= np.sqrt(np.einsum("ij,ij->i", y, y)[:, None] / x.shape[-1] + 1e-5)
        y *= gain
        y += bias
        return y

    def nearest_center(points: Array, centers: Array) -> Array:
        scores = np.matmul(points, -2 * centers.T, out=spare((len(points), len(centers))))
        scores += np.square(centers).sum(1)
        return scores.argmin(1)

    works = in_numpy_style(np) | {
        "add": add,
        "doublify": lambda a: np.multiply(a, 2, out=a),
        "chain": chain,
        "add_f16": add,
        "normalize_u8": normalize,
        "bias_row": add,
        "center_xyz": subtract,
        "add_transposed": lambda a, b: add(a, b.T),
        "nhwc_to_nchw": nhwc_to_nchw,
        "stencil": stencil,
        "stencil_27": stencil_27,
        "adam": adam,
        "squared_error": squared_error,
        "softmax": softmax,
        "layernorm": layernorm,
        "nearest_center": nearest_center,
        "gemm_f32": into_spare(np.matmul),
    }
    return Peer(
        np.__version__,
        works | npbench_works(Programs(np)) | everyday_formulas(np),
        uniform=partial(np.random.default_rng(0).random, dtype=np.float32),
        astype=lambda a, dtype: a.astype(dtype),
        to_host=lambda a: np.array(a, np.float32),
        wait=lambda _: None,
    )


ON_GPU = {"PyTorch": pytorch, "torch.compile": torch_compile, "CuPy": cupy, "JAX": jax}
ON_CPU = {"NumPy": numpy}
