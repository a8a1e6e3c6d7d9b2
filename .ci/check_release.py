"""Checks that what each release offered still works with today's headers.

The examples and the manual's code blocks come from git history. They are built for both back ends
and run on the CPU. Each header that the release's manual names must compile by itself.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from check_docs import INCLUDE, ROOT, Source, common_flags, sources

# Each release, with the headers that its manual names.
RELEASES = {
    "7da50cd": [
        "gpuarray.hpp",
        *(f"gpuarray/{name}.hpp" for name in ("core", "distributed", "dlpack")),
        *(f"gpuarray/io/{name}.hpp" for name in ("load", "save", "npz_reader", "npz_writer")),
        *(f"gpuarray/interop/{name}.hpp" for name in ("launch", "source_module")),
        *(f"gpuarray/interop/{name}.hpp" for name in ("mdspan", "thrust")),
    ]
}
CUDA = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "include"
CUDA_AS_CXX = ["-DGPUARRAY_BACKEND_CUDA", f"-isystem{CUDA}", f"-isystem{CUDA / 'cccl'}"]
NVCC = ["nvcc", "--extended-lambda", "-arch=sm_90", "-Ofc=max", "-c"]
# Lets Open MPI run as root, without a launcher or a network.
ONE_RANK = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"} | {
    "OMPI_MCA_btl": "self",
    "OMPI_MCA_ess_singleton_isolated": "1",
}

# Some blocks read files that only the reader of the manual has.
RUN_BLOCKS = """
template <class Block> void run_block(const char* name, Block block) try {{
  block();
}} catch (const gpuarray::io_error& error) {{
  if (std::string_view(error.what()).find("No such file") == std::string_view::npos) throw;
  std::cerr << "stopped early in " << name << ": " << error.what() << '\\n';
}}
int main() {{ {calls} }}
"""

Check = Callable[[Path], None]


def run(folder: Path, *command: str | Path) -> None:
    environment = os.environ | ONE_RANK
    subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)


def build_for_cpu(code: str, folder: Path) -> Path:
    (folder / "program.cpp").write_text(code)
    mpi = subprocess.check_output(["mpicc", "--showme:link"], text=True).split()
    level = "-O1" if "mnist_train" in code else "-O0"  # the others end quickly anyway
    flags = [*common_flags(), "-DOMPI_SKIP_MPICXX", "-DGPUARRAY_HAS_CBLAS", level]
    run(folder, "c++", *flags, "program.cpp", "-o", "program", "-lz", "-lopenblas", *mpi)
    return folder / "program"


def build_for_cuda(code: str, folder: Path) -> None:
    (folder / "program.cu").write_text(code)
    run(folder, *NVCC, *common_flags(), "program.cu")


def run_example(example: Path, expected: Path, folder: Path) -> None:
    program = build_for_cpu(f'#include "{example}"', folder)
    if not expected.exists():
        return run(folder, program)
    compare = expected.parents[2] / "cmake/checks/example_output.cmake"
    run(folder, "cmake", f"-Dexample={program}", f"-Dexpected={expected}", "-P", compare)


def run_blocks(source: Source, folder: Path) -> None:
    names = re.findall(r"^void (block_\w+)\(\)", source.code, re.MULTILINE)
    calls = " ".join(f'run_block("{name}", {name});' for name in names)
    main = RUN_BLOCKS.format(calls=calls) if names else ""
    run(folder, build_for_cpu(source.code + main, folder))


def compile_header(header: str, folder: Path) -> None:
    (folder / "header.cpp").write_text(f"#include <{header}>\n")
    for flags in [CUDA_AS_CXX] if "interop" in header else [CUDA_AS_CXX, []]:
        run(folder, "c++", "-fsyntax-only", *common_flags(), *flags, "header.cpp")


def joined(programs: list[str]) -> str:
    """One unit, so that nvcc parses the headers once."""
    includes = sorted({line for code in programs for line in INCLUDE.findall(code)})
    bodies = [f"namespace p{n} {{\n{INCLUDE.sub('', code)}\n}}" for n, code in enumerate(programs)]
    return "\n".join(includes + bodies) + "\n"


def checks(release: str, tree: Path) -> Iterator[tuple[str, Check]]:
    examples = sorted(set(tree.glob("examples/**/*.cu")) - set(tree.glob("examples/python*/*")))
    blocks = list(sources([tree / "README.md", *sorted(tree.glob("docs/**/*.md"))]))
    if not examples or not blocks:
        raise SystemExit(f"{release} has no examples or no code in its manual")
    programs = [example.read_text() for example in examples]
    yield "the examples for CUDA", partial(build_for_cuda, joined(programs))
    yield "the manual for CUDA", partial(build_for_cuda, joined([each.code for each in blocks]))
    for number, source in enumerate(blocks):
        if not source.cuda:
            yield f"program {number} of the manual", partial(run_blocks, source)
    for example in examples:
        if example.parent.name != "cuda":
            expected = tree / "tests/examples" / f"{example.stem}.txt"
            yield example.name, partial(run_example, example, expected)
    for header in RELEASES[release]:
        yield header, partial(compile_header, header)


def passes(name: str, check: Check) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        try:
            check(Path(folder))
        except subprocess.CalledProcessError:
            print(f"broken: {name}", flush=True)
            return False
    return True


def main() -> int:
    verdicts: list[bool] = []
    for release in RELEASES:
        with tempfile.TemporaryDirectory() as tree, ThreadPoolExecutor(os.cpu_count()) as pool:
            archive = subprocess.check_output(["git", "-C", ROOT, "archive", release])
            subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
            verdicts += pool.map(lambda each: passes(*each), checks(release, Path(tree)))
    print(f"{len(verdicts)} checks, {verdicts.count(False)} broken")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
