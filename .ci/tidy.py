"""Runs clang-tidy on every source, or on those named as arguments, and on what they include.

Sources under a cuda/ folder are read for the CUDA back end, those of gpuarray::jit as C++ for
it, and the others for the CPU.
clang-tidy spends 20 seconds on the standard headers of any source, so sources are read in
batches. Each gets a namespace of its own, unless it needs the global scope.
"""

import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CUDA = os.environ.get("CUDA_HOME", "/usr/local/cuda")
JOBS = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count() or 1))
PREAMBLE = re.compile(r"(?:(?:#.*|//.*|)\n)*")
NEEDS_GLOBAL_SCOPE = re.compile(r"^(namespace [\w:]+ \{|template <>|TYPE_TO_STRING)", re.M)


def preamble(source: Path) -> str:
    """The includes, and whatever else comes before the first line of code."""
    return str(PREAMBLE.findall(source.read_text())[0])


def is_cuda(source: Path) -> bool:
    return source.parent.name in {"cuda", "cmake"} or source.parent == ROOT / "examples/distributed"


def is_jit(source: Path) -> bool:
    return source.parent in {ROOT / "tests/nvrtc", ROOT / "benchmarks/jit"}


def stands_alone(source: Path) -> bool:
    """Whether it configures its headers."""
    return bool(re.search(r"^#(?!include)", preamble(source), re.M))


def batches(sources: list[Path]) -> list[list[Path]]:
    alone = [source for source in sources if stands_alone(source)]
    cuda = [source for source in sources if source not in alone and is_cuda(source)]
    jit = [source for source in sources if source not in alone and is_jit(source)]
    cpu = [source for source in sources if source not in alone + cuda + jit]
    groups = [cuda, *(cpu[job::JOBS] for job in range(JOBS)), jit, *([source] for source in alone)]
    return [group for group in groups if group]


def joined(batch: list[Path]) -> str:
    includes = {line for source in batch for line in preamble(source).splitlines()}
    if is_cuda(batch[0]):  # No source there includes the modules' CUDA code.
        includes |= {
            f"#include <gpuarray/{name}.hpp>" for name in ("fft", "linalg", "nn", "sparse")
        }
    if is_jit(batch[0]):  # Only a generated source includes it.
        includes.add("#include <gpuarray/jit/loader.hpp>")
    lines = sorted(line for line in includes if line.startswith("#include"))
    for number, source in enumerate(batch):
        body = f'#include "{source}"  // NOLINT'
        is_global = NEEDS_GLOBAL_SCOPE.search(source.read_text())
        lines += [body] if is_global else [f"namespace source_{number} {{", body, "}"]
    return "\n".join(lines) + "\n"


def flags(batch: list[Path], scratch: str) -> list[str]:
    folders = {ROOT / "include", ROOT / "tests", ROOT / "benchmarks", *(s.parent for s in batch)}
    common = ["-std=c++20", "-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS", *(f"-I{f}" for f in folders)]
    common.append('-DGPUARRAY_RELEASED_FILES="tests/released"')
    common.append("-Wno-return-type")  # In a namespace, main is a function like any other.
    mpi = subprocess.check_output(["mpicc", "--showme:incdirs"], text=True).split()
    common += ["-DOMPI_SKIP_MPICXX", "-DGPUARRAY_HAS_NCCL", *(f"-isystem{f}" for f in mpi)]
    installed = [*ROOT.glob("build/python/lib/*/*/nanobind/include"), ROOT / "build/dlpack/include"]
    common += [f"-isystem{f}" for f in [*installed, sysconfig.get_path("include")]]
    if is_jit(batch[0]):
        return [
            *common,
            "-xc++",
            "-DGPUARRAY_BACKEND_CUDA",
            "-DGPUARRAY_JIT",
            f"-isystem{CUDA}/include",
        ]
    if not is_cuda(batch[0]):
        return [*common, "-xc++", "-fopenmp", "-DGPUARRAY_HAS_CBLAS"]
    Path(scratch, "texture_fetch_functions.h").touch()  # clang 19 wants it; CUDA 13 dropped it.
    return [
        *common,
        *["-xcuda", "--cuda-host-only", f"--cuda-path={CUDA}", "--cuda-gpu-arch=sm_90"],
        *["-nocudalib", "-Wno-unknown-cuda-version", "-DGPUARRAY_BACKEND_CUDA"],
        *[f"-isystem{scratch}", f"-isystem{CUDA}/include/cccl"],
    ]


def is_clean(batch: list[Path]) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        source = batch[0]
        if len(batch) > 1:
            source = Path(scratch, "batch.cu")
            source.write_text(joined(batch))
        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(source)]
        return subprocess.run([*command, "--", *flags(batch, scratch)], check=False).returncode == 0


def main() -> int:
    listing = ["git", "-C", str(ROOT), "ls-files", "*.cpp", "*.cu", ":!tests/compile_errors"]
    tracked = [ROOT / name for name in subprocess.check_output(listing, text=True).splitlines()]
    sources = [Path(name).resolve() for name in sys.argv[1:]] or tracked
    with ThreadPoolExecutor(JOBS) as pool:
        failures = list(pool.map(is_clean, batches(sources))).count(False)
    print(f"{len(sources)} sources, {failures} batches with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
