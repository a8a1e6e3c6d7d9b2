"""Checks README.md and docs/, or the pages named as arguments.

- Each relative link leads to a file, and to a heading if it names one.
- Each public name is written as code in docs/reference/. This is left out when pages are named.
- Each C++ block compiles. One with `int main` is a program, and any other is a function body after
  PRELUDE. One after the line `<!-- cuda -->` is compiled for CUDA, and the others for the CPU.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^(<!-- cuda -->\s*)?^```cpp\n(.*?)^```", re.MULTILINE | re.DOTALL)
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"`[^`]+`")
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)")
INCLUDE = re.compile(r"^#include.*$", re.MULTILINE)
PRELUDE = """\
#include <gpuarray.hpp>
#include <iostream>
#include <vector>
namespace ga = gpuarray;
using ga::_, ga::slice, ga::newaxis, ga::ellipsis;
"""
# Read as C++ for the CUDA back end, which has every name. Only nvcc would include interop/.
EVERY_HEADER = """\
#include <gpuarray.hpp>
#include <gpuarray/distributed.hpp>
#include <gpuarray/dlpack.hpp>
#include <gpuarray/fft.hpp>
#include <gpuarray/interop/mdspan.hpp>
#include <gpuarray/interop/thrust.hpp>
#include <gpuarray/linalg.hpp>
#include <gpuarray/nn.hpp>
#include <gpuarray/safetensors.hpp>
#include <gpuarray/sparse.hpp>
#include <gpuarray/text.hpp>
"""

# In a line of clang's syntax tree, the name follows the location and some qualifiers.
NAME = re.compile(r"> \S+:\d+ (?:(?:used|referenced|constexpr|friend\w*|class|struct) )*(\w+)")
SCOPES = {f"{kind}Decl" for kind in ("Namespace", "ClassTemplate", "CXXRecord", "Enum", "Friend")}
NAMED = {
    f"{kind}Decl"
    for kind in ("CXXRecord", "Enum", "EnumConstant", "Function", "FunctionTemplate", "CXXMethod")
    + ("Field", "Var", "VarTemplate", "TypeAlias", "TypeAliasTemplate", "Concept")
}


@dataclass
class Node:
    kind: str
    text: str
    children: list["Node"] = field(default_factory=list)


@dataclass
class Source:
    code: str
    cuda: bool


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    """The fragments that GitHub makes of the headings."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    for path, anchor in LINK.findall(CODE.sub("", prose(page))):
        target = page.parent / path if path else page
        if not target.exists():
            yield f"{page}: the link to {path} leads nowhere"
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            yield f"{page}: {target.name} has no heading #{anchor}"


def common_flags() -> list[str]:
    mpi = subprocess.check_output(["mpicc", "--showme:compile"], text=True).split()
    return ["-std=c++20", "-w", f"-I{ROOT / 'include'}", *mpi]


def syntax_tree() -> Node:
    """The namespace gpuarray as clang sees it, with its macros expanded."""
    cuda = Path(shutil.which("nvcc") or "nvcc").resolve().parent.parent / "include"
    command = ["clang++-19", "-fsyntax-only", "-DGPUARRAY_BACKEND_CUDA", *common_flags()]
    command += [f"-isystem{cuda}", f"-isystem{cuda / 'cccl'}", "-x", "c++", "-"]
    command += ["-Xclang", "-ast-dump", "-Xclang", "-ast-dump-filter=gpuarray"]
    path = [Node("", "")]
    for line in subprocess.check_output(command, input=EVERY_HEADER, text=True).splitlines():
        indent, kind, text = re.split(r"(\w+|$)", line, maxsplit=1)
        del path[len(indent) // 2 + 1 :]
        path.append(Node(kind, text))
        path[-2].children.append(path[-1])
    return path[0]


def declarations(scope: Node, with_detail: bool = False) -> Iterator[tuple[str, Node]]:
    """The accessible declarations of a scope and of the scopes inside it, with their names."""
    accessible = scope.kind != "CXXRecordDecl" or " class " not in scope.text
    for node in scope.children:
        found = NAME.search(node.text)
        name = found[1] if found else ""
        if node.kind == "AccessSpecDecl":
            accessible = name == "public"
        elif accessible and name != "implicit" and (with_detail or name != "detail"):
            if node.kind in NAMED:
                yield name, node
            if node.kind in SCOPES:
                yield from declarations(node, with_detail)


def public_names() -> set[str]:
    """All outside `detail`, and the members that they inherit from inside it, less operators."""
    tree = syntax_tree()
    public = list(declarations(tree))
    inherited = " ".join(
        base.text for _, node in public for base in node.children if base.kind == "public"
    )
    bases = set(re.findall(r"'detail::(\w+)<", inherited))
    for name, node in declarations(tree, with_detail=True):
        if name in bases:  # Their friends stay in detail.
            public += [each for each in declarations(node) if each[1].kind != "FunctionDecl"]
    return {name for name, _ in public} - {"operator", ""}  # the last are deduction guides


def missing_names() -> list[str]:
    code = [text for page in ROOT.glob("docs/reference/*.md") for text in CODE.findall(prose(page))]
    missing = public_names() - set(re.findall(r"\w+", " ".join(code)))
    return [f"docs/reference/ lacks the public name `{name}`" for name in sorted(missing)]


def sources(pages: list[Path]) -> Iterator[Source]:
    """Each program, then all the fragments for each back end as one source."""
    fragments: dict[bool, str] = {}
    for number, page in enumerate(pages):
        text = page.read_text()
        for block in BLOCK.finditer(text):
            cuda, code = block[1] is not None, block[2]
            line = text.count("\n", 0, block.start(2)) + 1
            origin = f'#line {line} "{page}"\n'
            if "int main" in code:
                yield Source(origin + code, cuda)
            else:
                includes = "".join(f"{include}\n" for include in INCLUDE.findall(code))
                function = f"void block_{number}_{line}() {{\n{origin}{INCLUDE.sub('', code)}}}\n"
                fragments[cuda] = fragments.get(cuda, PRELUDE) + includes + function
    for cuda, code in fragments.items():
        yield Source(code, cuda)


def compiles(source: Source) -> bool:
    if source.cuda:
        compiler = ["nvcc", "--extended-lambda", "--ptx"]
    else:
        compiler = ["c++", "-fsyntax-only", "-x", "c++"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "block.cu").write_text(source.code)
        command = [*compiler, *common_flags(), "block.cu"]
        return subprocess.run(command, cwd=folder, check=False).returncode == 0


def main() -> int:
    named = [Path(name) for name in sys.argv[1:]]
    pages = named or [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    faults = [fault for page in pages for fault in broken_links(page)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = pool.map(compiles, sources(pages))
        faults += [] if named else missing_names()
        faults += ["a C++ block does not compile" for passed in verdicts if not passed]
    print(*faults, f"{len(pages)} pages, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
