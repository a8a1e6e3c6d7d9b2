"""Runs the benchmarks, then the same jobs in every peer that is installed, and prints the ratios.

It leaves scoreboard.md, scoreboard.json and scoreboard.svg beside the program, and fails if any
result is wrong. A missed target is marked, but is no failure.
"""

import argparse
import dataclasses
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chart
from results import Results, is_program

HERE = Path(__file__).parent
PEERS = {"cuda": ["PyTorch", "torch.compile", "CuPy", "JAX"], "cpu": ["NumPy"]}


def run_suite(program: Path, wanted: str) -> tuple[str, Results]:
    output = program.with_name("benchmarks.json")
    subprocess.run(
        [program, f"--benchmark_filter={wanted}", f"--benchmark_out={output}"], check=True
    )
    found = json.loads(output.read_text())
    jobs = {
        re.sub("/iterations:.*", "", run["name"]): {
            counter: value
            for counter, value in run.items()
            if re.fullmatch(r"gpuarray_us|baseline_us|ratio|target|digest_\d", counter)
        }
        for run in found["benchmarks"]
        if "ratio" in run
    }
    return found["context"]["backend"], Results(found["context"]["machine"], jobs)


def check_programs(results: Results, on_gpu: bool) -> Iterator[str]:
    """The other C++ jobs check themselves."""
    for job in filter(is_program, results.jobs):
        if importlib.util.find_spec("numpy") is None:
            print(f"{job} is not checked, since NumPy is not installed")
            continue
        from npbench_jobs import wrong_results

        print(f"Checking {job}", flush=True)
        digests = [value for name, value in sorted(results.jobs[job].items()) if "digest" in name]
        yield from (f"gpuarray failed {job}: {why}" for why in wrong_results(job, on_gpu, digests))


def run_peer(name: str, jobs: list[str]) -> dict[str, Any]:
    if importlib.util.find_spec("numpy") is None:
        return {"absent": "its results are checked with NumPy, which is not installed"}
    print(f"Timing {name}", flush=True)
    command = [sys.executable, "-B", str(HERE / "time_peer.py"), name, f"^({'|'.join(jobs)})$"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    answer: dict[str, Any] = json.loads(printed.splitlines()[-1])
    return answer


def time_compilers() -> str:
    simple = subprocess.check_output(HERE.parent / "compile_time.sh", text=True)
    jobs = min(4, max(1, (os.cpu_count() or 1) // 2))
    command = [sys.executable, "-B", str(HERE.parent / "formula_compile_time.py"), f"-j{jobs}"]
    formulas = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    return f"```\n{simple}\n{formulas}```"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "program", type=Path, help="gpuarray_benchmarks, or a scoreboard.json to show"
    )
    parser.add_argument("--filter", default=".", help="a regular expression for the jobs to run")
    arguments = parser.parse_args()
    program = arguments.program.resolve()

    if program.suffix == ".json":
        results = Results(**json.loads(program.read_text()))
    else:
        backend, results = run_suite(program, arguments.filter)
        results.wrong = list(check_programs(results, backend == "cuda"))
        results.peers = {name: run_peer(name, list(results.jobs)) for name in PEERS[backend]}
        if arguments.filter == "." and shutil.which("nvcc"):
            print("Timing nvcc", flush=True)
            results.compile_times = time_compilers()
        program.with_name("scoreboard.json").write_text(json.dumps(dataclasses.asdict(results)))

    print(f"\n{results.report()}\n")
    program.with_name("scoreboard.md").write_text(results.report() + "\n")
    try:
        chart.draw(results, program.with_name("scoreboard.svg"))
        print(f"The chart is {program.with_name('scoreboard.svg')}")
    except ImportError as missing:
        print(f"No chart was drawn: {missing}")
    return 1 if results.failures() else 0


if __name__ == "__main__":
    sys.exit(main())
