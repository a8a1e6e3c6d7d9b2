"""Compiles each large formula in a program of its own, and fails if one misses a limit.

It prints nvcc's CPU seconds as a multiple of a vector add's, and the peak memory of `g++ -g`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
NVCC = ["nvcc", "-O3", "-arch=sm_90"]
GCC = ["g++", "-g", "-fopenmp", "-xc++"]
LIMIT_GIGABYTES = 2.0
# A compile that grows exponentially is stopped before it takes the machine with it.
GUARDED = ["sh", "-c", 'ulimit -t 300; ulimit -v 4000000; exec "$@"', "sh"]

VECTOR_ADD = "out[0] = in[0] + in[1]"
# Each function in formulas.hpp, and how many vector adds it may take.
FORMULAS = {
    "black_scholes": ("black_scholes", 3),
    "newton_3": ("newton<3>", 3),
    "newton_8": ("newton<8>", 3),
    "lorenz_rk4": ("lorenz_rk4", 3),
    "lattice_boltzmann": ("lattice_boltzmann", 3),
    "two_names": ("two_names", 3),
    "stencil_27": ("stencil<3>", 3),
    "sum_of_64": ("sum_of_64", 5),
    "stencil_125": ("stencil<5>", 5),
    "d3q19": ("d3q19", 5),
}
PROGRAM = """#include <vector>
#include "formulas.hpp"
int main() {
  const std::vector in(64, gpuarray::ones<float>({8, 8, 8}));
  auto out = in;
  STATEMENT;
  return out[0](4, 4, 4).item() > 0;
}
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


def cost_of(compiler: list[str], statement: str) -> Cost | None:
    """None if the program does not compile."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "main.cu").write_text(PROGRAM.replace("STATEMENT", statement))
        flags = ["-std=c++20", f"-I{HERE}", f"-I{HERE.parent / 'include'}", "-c", "main.cu"]
        with subprocess.Popen([*GUARDED, *compiler, *flags], cwd=scratch) as process:
            _, status, used = os.wait4(process.pid, 0)
    return None if status else Cost(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(FORMULAS)}; all by default")
    parser.add_argument("-j", "--jobs", type=int, default=1, help="how many compiles run at once")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in FORMULAS]:
        parser.error(f"no formula is called {', '.join(unknown)}")
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")

    missed = False
    with ThreadPoolExecutor(arguments.jobs) as pool:
        adding = pool.submit(cost_of, NVCC, VECTOR_ADD)
        compiles = {
            name: [
                pool.submit(cost_of, compiler, f"formulas::{FORMULAS[name][0]}(out, in)")
                for compiler in (NVCC, GCC)
            ]
            for name in arguments.names or FORMULAS
        }
        if (add := adding.result()) is None:
            pool.shutdown(cancel_futures=True)
            sys.exit("The vector add did not compile")
        print(f"{'formula':<18} {'nvcc, s':>8} {'adds':>6} {'limit':>6} {'g++ -g, GB':>11}  limit")
        print(f"{'vector add':<18} {add.seconds:8.2f}", flush=True)
        for name, both in compiles.items():
            nvcc, gcc = (each.result() for each in both)
            seconds = nvcc.seconds if nvcc else float("inf")
            gigabytes = gcc.gigabytes if gcc else float("inf")
            ratio, limit = seconds / add.seconds, FORMULAS[name][1]
            over = ratio > limit or gigabytes > LIMIT_GIGABYTES
            missed |= over
            verdict = "  FAILED TO COMPILE" if not (nvcc and gcc) else "  MISSED" if over else ""
            times = f"{seconds:8.2f} {ratio:6.2f} {limit:6}"
            print(f"{name:<18} {times} {gigabytes:11.2f} {LIMIT_GIGABYTES:6}{verdict}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
