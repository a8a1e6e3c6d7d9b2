"""What one run measured, and its tables."""

import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

LARGE = """add doublify chain add_f16 normalize_u8 bias_row center_xyz add_transposed nhwc_to_nchw
    stencil adam sum squared_error sum_rows sum_columns argmax_10 softmax layernorm nearest_center
    gemv gemm_f32 gemm_bf16 dense_bf16_bias_relu""".split()
VARIANTS = ["odd", "unaligned", "double", "half", "tenfold"]
# How much longer than a peer gpuarray may take: on every job, or in the mean of the large ones.
JOB_TARGETS = {"NumPy": 1.1}
MEAN_TARGETS = {"torch.compile": 1.0}
# Jobs that are held to the best peer, and so to each.
BEST_PEER_TARGETS = {
    "stencil_27": 1.0,
    "periodic_laplacian": 1.0,
    "difference_of_flux": 1.05,
    "concat_scale": 1.05,
    "tril_sum": 1.05,
    "embedding": 1.1,
    "hdiff": 0.8,
    "floyd_warshall": 1.05,
    "describe": 1.0,
    "cosine": 1.0,
    "dot": 1.0,
    "nbody": 0.7,
    "min_plus": 0.5,
    "kernel_density": 0.8,
    "nearest_center": 1.5,
    "top_50_rows": 0.5,
    "add_at_64": 0.1,
    **dict.fromkeys(["fft_long", "fft_prime", "fft_columns", "rfft_rows", "fft_cube"], 1.05),
    **dict.fromkeys(["fft_small", "rfft_small", "irfft2_small"], 0.5),
    **dict.fromkeys(["spmv", "spmv_banded", "spmm_64"], 1.05),
    **dict.fromkeys(["spmv_small", "spmm_small"], 0.5),
    "cg_100": 0.7,
    "attention_causal": 1.15,
    "gpt2_token": 0.6,
    **dict.fromkeys(["gpt2_token_8", "gpt2_token_64", "gpt2_prefill"], 1.0),
    **dict.fromkeys(["cold_rows", "cold_rows_transposed"], 0.5),
    **dict.fromkeys(["convolve2d_5", "einsum_attention", "einsum_bilinear", "einsum_tucker"], 1.0),
    **{
        f"{solver}_{size}": target
        for solver in ("solve", "cholesky", "qr", "eigh", "svd")
        for size, target in {"large": 1.05, "stack_8": 1.05, "one_8": 1.0, "one_64": 1.0}.items()
    },
}
# Whole programs are held to the best peer too: each of them, and their geometric mean.
PROGRAM_TARGET, PROGRAMS_MEAN_TARGET = 1.25, 0.7
EVERYDAY_TARGET = 1.25  # against torch.compile


def is_program(job: str) -> bool:
    return job.startswith("npbench_")


def is_everyday(job: str) -> bool:
    return job.startswith("everyday_")


def peer_target(peer: str, job: str) -> float | None:
    if is_everyday(job) and peer == "torch.compile":
        return EVERYDAY_TARGET
    return JOB_TARGETS.get(peer, PROGRAM_TARGET if is_program(job) else BEST_PEER_TARGETS.get(job))


def marked(ratio: float, target: float | None) -> str:
    digits = f"{ratio:.3f}" if ratio >= 0.001 else f"{ratio:.4f}"
    return f"**{digits}**" if target and ratio > target else digits


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    """Markdown that is also aligned for a terminal."""
    lines = [header, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "\n".join(
        "| " + " | ".join([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) + " |"
        for name, *rest in lines
    )


@dataclass
class Results:
    machine: str
    jobs: dict[str, dict[str, float]]  # the counters of each C++ job that ran
    peers: dict[str, dict[str, Any]] = field(default_factory=dict)
    compile_times: str = ""
    wrong: list[str] = field(default_factory=list)  # about the C++ jobs that NumPy checks

    def peer_times(self) -> dict[str, dict[str, float]]:
        return {name: p["microseconds"] for name, p in self.peers.items() if "microseconds" in p}

    def against(self, peer: str) -> dict[str, float]:
        """gpuarray's time over the peer's, for the jobs that both ran."""
        times = self.peer_times()[peer]
        return {
            job: self.jobs[job]["gpuarray_us"] / times[job] for job in times if job in self.jobs
        }

    def mean_against(self, peer: str) -> float | None:
        ratios = [ratio for job, ratio in self.against(peer).items() if job in LARGE]
        return statistics.geometric_mean(ratios) if ratios else None

    def listed_jobs(self) -> list[str]:
        """The large jobs, then the others by name. A sweep is shown by its worst point."""
        others = [job for job in self.jobs if job not in LARGE and not self.is_variant(job)]
        points = sorted((j for j in others if "sweep_" in j), key=lambda j: self.jobs[j]["ratio"])
        worst = {point.split("/")[0]: point for point in points}
        shown = sorted({*others} - {*points} | {*worst.values()})
        return [job for job in LARGE if job in self.jobs] + shown

    def job_rows(self) -> Iterator[list[str]]:
        against = {peer: self.against(peer) for peer in self.peer_times()}
        for name in self.listed_jobs():
            job = self.jobs[name]
            digits = 2 if job["gpuarray_us"] < 100 else 0
            yield [
                name,
                f"{job['gpuarray_us']:.{digits}f}",
                marked(job["ratio"], job["target"]),
                f"{job['target']:.2f}" if job["target"] else "",
                *(
                    marked(ratios[name], peer_target(peer, name)) if name in ratios else ""
                    for peer, ratios in against.items()
                ),
            ]
        means = {peer: self.mean_against(peer) for peer in against}
        cells = [
            marked(mean, MEAN_TARGETS.get(peer)) if mean else "" for peer, mean in means.items()
        ]
        yield ["large jobs, geometric mean", "", "", "", *cells]

    def programs_line(self) -> str:
        against = [self.against(peer) for peer in self.peer_times()]
        by_job = (
            [ratios[job] for ratios in against if job in ratios]
            for job in filter(is_program, self.jobs)
        )
        to_best = [max(ratios) for ratios in by_job if ratios]
        if not to_best:
            return ""
        target = None if "NumPy" in self.peers else PROGRAMS_MEAN_TARGET
        mean = marked(statistics.geometric_mean(to_best), target)
        return (
            f"{len(to_best)} whole programs against the best peer of each, geometric mean: {mean}"
        )

    @staticmethod
    def is_variant(name: str) -> bool:
        return name.partition("/")[2] in VARIANTS

    def variant_rows(self) -> Iterator[list[str]]:
        for name in dict.fromkeys(job.split("/")[0] for job in self.jobs if self.is_variant(job)):
            runs = (self.jobs.get(f"{name}/{variant}") for variant in VARIANTS)
            yield [name, *(marked(run["ratio"], run["target"]) if run else "" for run in runs)]

    def failures(self) -> list[str]:
        return self.wrong + [
            f"{name} failed {job}: {reason}"
            for name, peer in self.peers.items()
            for job, reason in peer.get("failures", {}).items()
        ]

    def report(self) -> str:
        header = ["Job", "µs", "Baseline", "Target", *self.peer_times()]
        parts = [
            f"gpuarray's time on {self.machine}, then its ratio to the others. Misses are bold.",
            table(header, self.job_rows()),
            self.programs_line(),
        ]
        if variants := list(self.variant_rows()):
            parts += ["Time per byte, against the usual job.", table(["Job", *VARIANTS], variants)]
        versions = (
            f"{name} {peer['version']}" if "version" in peer else f"no {name} ({peer['absent']})"
            for name, peer in self.peers.items()
        )
        parts += [", ".join(versions), *self.failures(), self.compile_times]
        return "\n\n".join(filter(None, parts))
