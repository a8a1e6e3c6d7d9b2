"""Compares a program's outputs with NumPy's."""

from collections import Counter
from pathlib import Path

import numpy as np
import records
from cases import Case
from elements import Array, Element
from programs import Program
from values import Value, differs


def fault_in(element: Element, actual: Array, value: Value) -> str | None:
    if element != value.element:
        return f"is {element.name}, not {value.element.name}"
    if actual.shape != value.expected.shape:
        return f"has shape {actual.shape}, not {value.expected.shape}"
    wrong = differs(actual, value.expected) & ~np.isinf(value.bound)
    if element.is_rounded:
        wrong = wrong & ~(np.abs(actual - value.expected) <= value.bound)
    if not wrong.any():
        return None
    at = tuple(int(each) for each in np.argwhere(wrong)[0])
    return (
        f"of shape {actual.shape} is wrong in {np.count_nonzero(wrong)} places: at {at} it is "
        f"{actual[at].item()}, not {value.expected[at].item()} within {value.bound[at]:.3g}"
    )


def strictness(program: Program, case: Case) -> Counter[str]:
    """How the written elements are checked. Each target counts once, whatever its size."""
    shares: dict[str, int] = {"exactly": 0, "within a bound": 0, "as NaN": 0, "not at all": 0}
    for target in (each for statement in program.statements for each in statement.targets):
        value = target.value(case)
        known, is_nan = ~np.isinf(value.bound), value.expected != value.expected
        masks = (value.bound == 0) & ~is_nan, known & (value.bound > 0), known & is_nan, ~known
        for name, mask in zip(shares, masks, strict=True):
            shares[name] += 1000 * int(np.count_nonzero(mask)) // max(1, value.bound.size)
    return Counter(shares)


def first_fault(program: Program, cases: dict[int, Case], path: Path) -> tuple[int, str] | None:
    outputs = {(number, name): (e, values) for number, name, e, values in records.read(path)}
    for number, case in cases.items():
        for output in program.outputs():
            if fault := fault_in(*outputs[number, output.name], output.value(case)):
                return number, f"{output.name} {fault}"
    return None


def describe(case: Case) -> str:
    lines = [f"{name}: {numbers}" for name, numbers in case.numbers.items()]
    for name, value in case.inputs.items():
        values = np.array2string(value.expected.ravel(), 1000, threshold=24)
        lines.append(f"{name}: {value.element.name} {value.expected.shape} {values}")
    return "".join(f"  {line}\n" for line in lines)
