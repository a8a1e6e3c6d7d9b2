"""Draws programs, runs each on many cases, and compares the results with NumPy's."""

import argparse
import multiprocessing
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import records
import verdicts
from cases import Case
from programs import FOCUSES, Author, Program

HERE = Path(__file__).resolve().parent
COMPILERS = {
    "cpu": f"{os.environ.get('CXX', 'c++')} -x c++ unit.cu -fopenmp",
    "cuda": "nvcc unit.cu --extended-lambda -arch=native -lcublasLt",
}
LIBRARIES = {
    "cpu": {"fft.hpp": "-lfftw3 -lfftw3f", "linalg.hpp": "-llapack -lblas"},
    "cuda": {"fft.hpp": "-lcufft", "linalg.hpp": "-lcusolver -lcublas", "sparse.hpp": "-lcusparse"},
}


@dataclass
class Report:
    agreed: int = 0
    failures: list[str] = field(default_factory=list)
    strictness: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=dict)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--backend", choices=list(COMPILERS), default="cpu")
    add("--seed", type=int, default=1)
    add("--programs", type=int, default=500, help="how many programs to draw")
    add("--cases", type=int, default=200, help="how many cases each program runs")
    add("--jobs", type=int, default=os.cpu_count(), help="how many units to work on at once")
    add("--per-unit", type=int, default=16, help="how many programs to compile together")
    add("--flags", default="", help="more for the compiler, as in --flags='-O2 -march=native'")
    add("--focus", choices=FOCUSES, help="draw only programs of this kind")
    add("--program", type=int, help="run only this program")
    add("--case", type=int, help="run only this case")
    add("--keep", type=Path, help="leave the sources and data in this folder")
    return parser.parse_args()


def unit_source(programs: list[Program], headers: list[str]) -> str:
    table = ", ".join(f'{{"{each.number}", program_{each.number}}}' for each in programs)
    main = f"int main(int argc, char** argv) {{ return oracle::run({{{table}}}, argc, argv); }}\n"
    includes = "".join(f"#include <gpuarray/{each}>\n" for each in headers)
    return "\n".join(
        [includes + '#include "harness.hpp"\n', *(each.source() for each in programs), main]
    )


def failure(options: argparse.Namespace, program: Program, case: int | None, fault: str) -> str:
    command = [sys.executable, sys.argv[0], "--backend", options.backend]
    command += [f"--flags={options.flags}"] if options.flags else []
    command += ["--focus", options.focus] if options.focus else []
    command += ["--seed", program.seed, "--program", program.number]
    command += ["--cases", options.cases] if case is None else ["--case", case]
    details = "" if case is None else f"Case {case}:\n{verdicts.describe(program.run(case))}"
    return (
        f"\nFAILED: seed {program.seed}, program {program.number}: {fault}\n{program.source()}"
        f"{details}Rerun with: {shlex.join(map(str, command))}\n"
    )


def execute(command: list[str], folder: Path) -> str | None:
    """What went wrong, if anything."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode == 0:
        return None
    errors = [line[:400] for line in done.stderr.splitlines() if "error" in line]
    return f"status {done.returncode}: " + ("\n".join(errors[:5]) or done.stderr.strip()[-2000:])


def check_unit(options: argparse.Namespace, root: Path, numbers: range) -> Report:
    warnings.simplefilter("ignore", RuntimeWarning)  # Overflow and NaN are part of the test.
    report, start = Report(), time.monotonic()

    def lap(name: str) -> None:
        report.seconds[name] = time.monotonic() - start - sum(report.seconds.values())

    folder = root / f"unit_{numbers[0]}"
    folder.mkdir(parents=True, exist_ok=True)
    programs = [Author(options.seed, number, options.focus).program for number in numbers]
    headers = sorted({header for each in programs for header in each.headers()})
    (folder / "unit.cu").write_text(unit_source(programs, headers))
    command = shlex.split(f"{COMPILERS[options.backend]} -std=c++20 -o unit {options.flags}")
    command += " ".join(LIBRARIES[options.backend].get(each, "") for each in headers).split()
    if fault := execute([*command, f"-I{HERE}", f"-I{HERE.parents[2] / 'include'}"], folder):
        fault = f"its unit does not compile, {fault}"
        return Report(failures=[failure(options, each, None, fault) for each in programs])
    lap("compiling")

    wanted = range(options.cases) if options.case is None else [options.case]
    cases: dict[int, dict[int, Case]] = {}
    for program in programs:
        cases[program.number] = {number: program.run(number) for number in wanted}
        records.write(folder / f"{program.number}.in", cases[program.number])
        (folder / f"{program.number}.out").unlink(missing_ok=True)
    lap("drawing")

    # One process runs them all, since a GPU is slow to start. Another goes on after a failure.
    waiting, finished = list(programs), []
    while waiting:
        fault = execute(["./unit", *(str(each.number) for each in waiting)], folder)
        while waiting and (folder / f"{waiting[0].number}.out").exists():
            finished.append(waiting.pop(0))
        if fault or waiting:
            program = waiting.pop(0) if waiting else finished.pop()
            thrown = re.search(r"case (\d+) threw", fault or "")
            case = int(thrown[1]) if thrown else options.case
            report.failures.append(failure(options, program, case, fault or "it wrote nothing"))
    lap("running")

    for program in finished:
        drawn = cases[program.number]
        if wrong := verdicts.first_fault(program, drawn, folder / f"{program.number}.out"):
            report.failures.append(failure(options, program, *wrong))
        else:
            report.agreed += 1
            for each in drawn.values():
                report.strictness += verdicts.strictness(program, each)
    for path in [] if options.keep else list(folder.iterdir()):
        path.unlink()
    lap("comparing")
    return report


def main() -> int:
    options = parse_options()
    if np.lib.NumpyVersion(np.__version__) < "2.1.0":
        sys.exit(f"This needs the types of NumPy 2.1 or later, not {np.__version__}.")
    first, count = (0, options.programs) if options.program is None else (options.program, 1)
    if min(count, options.cases, options.per_unit, options.jobs) < 1:
        sys.exit("Each count must be at least 1.")
    numbers = range(first, first + count)
    units = [numbers[k : k + options.per_unit] for k in range(0, count, options.per_unit)]
    # The workers start afresh, so that their NumPy sees these.
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_WAIT_POLICY": "passive"}
    os.environ.setdefault("OMP_NUM_THREADS", "2")
    os.environ.pop("GPUARRAY_CHECK_STALE", None)  # Parts are used after writes, on purpose.

    total, start = Report(), time.monotonic()
    with (
        tempfile.TemporaryDirectory(prefix="gpuarray-oracle-") as scratch,
        multiprocessing.get_context("spawn").Pool(min(options.jobs, len(units))) as pool,
    ):
        for report in pool.imap_unordered(
            partial(check_unit, options, options.keep or Path(scratch)), units
        ):
            total.agreed += report.agreed
            total.failures += report.failures
            total.strictness += report.strictness
            times = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in report.seconds.items())
            print(*report.failures, sep="", end="")
            print(
                f"{time.monotonic() - start:4.0f} s: {total.agreed} of {count} programs agreed, "
                f"{len(total.failures)} failed (this unit: {times})",
                flush=True,
            )
    shares = (f"{n / total.strictness.total():.1%} {how}" for how, n in total.strictness.items())
    print("Written elements were checked:", ", ".join(shares) or "none")
    return 0 if total.agreed == count else 1


if __name__ == "__main__":
    sys.exit(main())
