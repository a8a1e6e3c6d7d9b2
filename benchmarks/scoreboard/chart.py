"""Draws how long the other libraries take for each job, as multiples of gpuarray's time."""

import importlib
import statistics
from pathlib import Path

from results import LARGE, Results, is_everyday, is_program

OURS = "#1a7f37"
STYLES = [("#d55e00", "o"), ("#0072b2", "D"), ("#e69f00", "s"), ("#cc79a7", "^")]


def draw(results: Results, path: Path) -> None:
    """Raises ImportError without Matplotlib."""
    matplotlib = importlib.import_module("matplotlib")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gpuarray"})
    jobs = [job for kind in (is_program, is_everyday) for job in sorted(results.jobs) if kind(job)]
    jobs += [job for job in LARGE if job in results.jobs]
    size = (8, 1.4 + 0.24 * len(jobs))
    figure = importlib.import_module("matplotlib.figure").Figure(size, layout="constrained")
    axes = figure.subplots()

    axes.axvline(1, color=OURS, linewidth=2, label="gpuarray", zorder=1)
    for peer, (color, marker) in zip(results.peer_times(), STYLES, strict=False):
        ratios = results.against(peer)
        rows = [row for row, job in enumerate(jobs) if job in ratios]
        if times := [1 / ratios[jobs[row]] for row in rows]:
            label = f"{peer} {statistics.geometric_mean(times):.2f}×"
            axes.scatter(times, rows, 30, color, marker, label=label)

    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.set_xlabel(f"Time against gpuarray's on {results.machine}; further right is slower")
    axes.set_yticks(range(len(jobs)), jobs)
    axes.set_ylim(len(jobs) - 0.5, -0.5)
    axes.grid(color="#e6e6e6")
    axes.set_axisbelow(True)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.legend(
        loc="outside upper center",
        ncols=5,
        frameon=False,
        title="Geometric means",
        handletextpad=0.3,
    )
    figure.savefig(path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else {})
