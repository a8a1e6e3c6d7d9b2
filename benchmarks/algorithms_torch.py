"""Times in PyTorch the jobs of algorithms.cu that sort and scan along an axis, on a GPU."""

import importlib
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

# By name, so that type checking does not need PyTorch installed.
torch: Any = importlib.import_module("torch")

SIZE = 1 << 28
BATCHES = 7
BATCH_SECONDS = 0.008
TOO_SLOW_TO_REPEAT_SECONDS = 3


def seconds_per_call(work: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / calls


def measure(work: Callable[[], object]) -> float:
    """As the C++ harness does: the median of batches of back-to-back calls, after a warm-up."""
    first = seconds_per_call(work, 1)
    if first > TOO_SLOW_TO_REPEAT_SECONDS:
        return first
    calls = int(BATCH_SECONDS / seconds_per_call(work, 1)) + 1
    return statistics.median(seconds_per_call(work, calls) for _ in range(BATCHES))


def main() -> None:
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}; microseconds a call")
    values = torch.rand(SIZE, device="cuda")
    # torch.sort always gives the indices too, so it stands for both sort and argsort.
    jobs = {"sort_axis": partial(torch.sort, stable=True), "cumsum_axis": torch.cumsum}
    for name, job in jobs.items():
        for axis in (0, 1):
            for cols in (16, 1024, 16384):
                seconds = measure(partial(job, values.view(-1, cols), dim=axis))
                print(f"{f'{name}/cols:{cols}/axis:{axis}':40} {seconds * 1e6:10.2f}", flush=True)


if __name__ == "__main__":
    main()
