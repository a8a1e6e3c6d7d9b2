"""Compiles the C++ blocks of README.md and docs/, or of the pages named as arguments.

A block with `int main` is a program, and any other is a function body after PRELUDE.
A block after the line `<!-- cuda -->` is compiled for CUDA, and the others for the CPU.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^(<!-- cuda -->\s*)?^```cpp\n(.*?)^```", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include.*$", re.MULTILINE)
PRELUDE = """\
#include <gpuarray.hpp>
#include <iostream>
#include <vector>
namespace ga = gpuarray;
using ga::_, ga::slice, ga::newaxis, ga::ellipsis;
"""


@dataclass
class Source:
    code: str
    cuda: bool


def sources(page: Path) -> Iterator[Source]:
    """Each program, then all the fragments for each back end as one source."""
    text = page.read_text()
    fragments: dict[bool, str] = {}
    for block in BLOCK.finditer(text):
        cuda, code = block[1] is not None, block[2]
        line = text.count("\n", 0, block.start(2)) + 1
        origin = f'#line {line} "{page}"\n'
        if "int main" in code:
            yield Source(origin + code, cuda)
        else:
            includes = "".join(f"{include}\n" for include in INCLUDE.findall(code))
            function = f"void line_{line}() {{\n{origin}{INCLUDE.sub('', code)}}}\n"
            fragments[cuda] = fragments.get(cuda, PRELUDE) + includes + function
    for cuda, code in fragments.items():
        yield Source(code, cuda)


def compiles(source: Source) -> bool:
    if source.cuda:
        compiler = ["nvcc", "--extended-lambda", "--ptx", "-w"]
    else:
        compiler = ["c++", "-fsyntax-only", "-w", "-x", "c++"]
    compiler += subprocess.check_output(["mpicc", "--showme:compile"], text=True).split()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "block.cu").write_text(source.code)
        command = [*compiler, "-std=c++20", f"-I{ROOT / 'include'}", "block.cu"]
        return subprocess.run(command, cwd=folder, check=False).returncode == 0


def main() -> int:
    pages = [Path(name) for name in sys.argv[1:]] or [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    work = [source for page in pages for source in sources(page)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(compiles, work)).count(False)
    print(f"{len(work)} sources from {len(pages)} pages, {failures} do not compile")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
