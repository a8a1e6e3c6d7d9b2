"""Checks README.md and docs/, or the pages named as arguments.

- Each relative link leads to a file, and to a heading if it names one.
- Each public name is written as code in docs/reference/. The index there is in order, has every
  name of a namespace and every member function, and links each to a section that names it. All this
  is left out when pages are named.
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
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
INDEX = ROOT / "docs/reference/names.md"
ENTRY = re.compile(r"\[`([\w:.]+)`\]\(([^)#]+)#([^)]+)\)")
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
NAME = re.compile(
    r"> (?:<scratch space>)?\S*:\d+ (?:(?:used|referenced|constexpr|friend\w*|class|struct) )*(\w+)"
)
SCOPES = {f"{kind}Decl" for kind in ("Namespace", "ClassTemplate", "CXXRecord", "Enum", "Friend")}
MODULES = {"fft", "linalg", "nn", "random", "sparse"}  # the namespaces that users write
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


class Declaration(NamedTuple):
    name: str
    node: Node
    namespace: str  # such as "linalg::", or empty for gpuarray itself
    is_member: bool  # of a class or an enumeration


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text())


@cache
def sections(page: Path) -> dict[str, str]:
    """The text under each heading, by the fragment that GitHub makes of that heading."""
    parts = re.split(r"^#+ (.*)$", prose(page), flags=re.MULTILINE)
    anchors = [re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in parts[1::2]]
    return dict(zip(anchors, parts[2::2], strict=True))


def words_in_code(text: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(CODE.findall(text))))


def broken_links(page: Path) -> Iterator[str]:
    for path, anchor in LINK.findall(CODE.sub("", prose(page))):
        target = page.parent / path if path else page
        if not target.exists():
            yield f"{page}: the link to {path} leads nowhere"
        elif anchor and target.suffix == ".md" and anchor not in sections(target):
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


def declarations(
    scope: Node, with_detail: bool = False, namespace: str = "", is_member: bool = False
) -> Iterator[Declaration]:
    """The accessible declarations of a scope and of the scopes inside it."""
    accessible = scope.kind != "CXXRecordDecl" or " class " not in scope.text
    is_member = is_member or scope.kind in ("CXXRecordDecl", "EnumDecl")
    for node in scope.children:
        found = NAME.search(node.text)
        name = found[1] if found else ""
        if node.kind == "AccessSpecDecl":
            accessible = name == "public"
        elif accessible and name != "implicit" and (with_detail or name != "detail"):
            if node.kind in NAMED:
                yield Declaration(name, node, namespace, is_member)
            if node.kind in SCOPES:
                inner = f"{name}::" if node.kind == "NamespaceDecl" and name in MODULES else ""
                yield from declarations(node, with_detail, namespace + inner, is_member)


def public_declarations() -> list[Declaration]:
    """All outside `detail`, and the members that they inherit from inside it, less operators."""
    tree = syntax_tree()
    public = list(declarations(tree))
    inherited = " ".join(
        base.text for each in public for base in each.node.children if base.kind == "public"
    )
    bases = set(re.findall(r"'detail::(\w+)<", inherited))
    for name, node, *_ in declarations(tree, with_detail=True):
        if name in bases:  # Their friends stay in detail.
            public += [each for each in declarations(node) if each.node.kind != "FunctionDecl"]
    return [each for each in public if each.name not in ("operator", "")]  # "" is a deduction guide


def has_method(node: Node) -> bool:
    """Tells a member function, or a template of one, from a constructor or a friend."""
    return any(each.kind == "CXXMethodDecl" for each in [node, *node.children])


def index_entries(public: list[Declaration]) -> Iterator[str]:
    """How the index spells them: `sum`, `linalg::solve`, or `.item` for a member function."""
    for name, node, namespace, is_member in public:
        if not is_member:
            yield namespace + name
        elif node.kind in ("CXXMethodDecl", "FunctionTemplateDecl") and has_method(node):
            yield f".{name}"


def last_word(entry: str) -> str:
    return re.split(r"[:.]", entry)[-1]


def index_faults(public: list[Declaration]) -> Iterator[str]:
    entries = ENTRY.findall(INDEX.read_text())
    listed = [entry for entry, _, _ in entries]
    wanted = set(index_entries(public))
    for entry in sorted(wanted - set(listed)):
        yield f"{INDEX} lacks `{entry}`"
    for entry, page, anchor in entries:
        if entry not in wanted and not entry.startswith("GPUARRAY_"):
            yield f"{INDEX}: `{entry}` is not a public name"
        section = sections(INDEX.parent / page).get(anchor, "")
        if last_word(entry) not in words_in_code(section):
            yield f"{INDEX}: {page}#{anchor} does not name `{entry}`"
    for first, second in pairwise(listed):
        if last_word(first).lower() > last_word(second).lower():
            yield f"{INDEX}: `{second}` belongs before `{first}`"


def name_faults() -> Iterator[str]:
    public = public_declarations()
    pages = set(INDEX.parent.glob("*.md")) - {INDEX}
    written = {word for page in pages for word in words_in_code(prose(page))}
    for name in sorted({each.name for each in public} - written):
        yield f"docs/reference/ lacks the public name `{name}`"
    yield from index_faults(public)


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


def units(pages: list[Path]) -> list[Source]:
    """Joins the CUDA fragments to a CUDA program, since nvcc spends its time on the headers."""
    found = list(sources(pages))
    cuda = [source for source in found if source.cuda]
    if len(cuda) > 1 and cuda[-1].code.startswith(PRELUDE):
        cuda[0].code += cuda.pop().code
    return cuda + [source for source in found if not source.cuda]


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
        verdicts = pool.map(compiles, units(pages))
        faults += [] if named else name_faults()
        faults += ["a C++ block does not compile" for passed in verdicts if not passed]
    print(*faults, f"{len(pages)} pages, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
