"""Checks that each header includes only its own layer and those before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent.parent / "include" / "gpuarray"
LAYERS = ["base", "backend", "runtime", "expr", "array", "ops", "core.hpp", "io", "interop"]
MAY_KNOW_CUDA = {"base", "backend", "interop"}


def faults(header: Path) -> Iterator[str]:
    layer = header.relative_to(LIBRARY).parts[0]
    if layer not in LAYERS:
        yield f"{layer} is not a layer"
        return
    code = re.sub(r"//.*", "", header.read_text())
    for included in re.findall(r'#include [<"](.*)[>"]', code):
        top, _, rest = included.partition("/")
        if top == "gpuarray":
            if rest.split("/")[0] not in LAYERS[: LAYERS.index(layer) + 1]:
                yield f"{layer} may not include {included}"
        elif top in {"gpuarray.hpp", ".."}:
            yield f"{layer} may not include {included}"
        elif layer not in {"backend", "interop"} and re.match(r"cu[a-z]|nv|thrust", top):
            yield f"only backend and interop may include {included}"
    if layer not in MAY_KNOW_CUDA and re.search(r"#\s*(el)?if.*GPUARRAY_BACKEND", code):
        yield f"{layer} may not ask which back end is in use"


def main() -> int:
    headers = sorted(LIBRARY.glob("*/**/*.*"))
    found = [f"{header}: {fault}" for header in headers for fault in faults(header)]
    print(*found, f"{len(headers)} headers, {len(found)} faults", sep="\n")
    return 1 if found or not headers else 0


if __name__ == "__main__":
    sys.exit(main())
