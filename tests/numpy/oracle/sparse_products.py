"""Products of a sparse matrix and a dense operand. The model holds both as dense."""

from dataclasses import dataclass
from functools import partial

from calls import Call, CallPlan
from cases import Case
from elements import Shape, promoted
from expressions import Input
from products import MATMUL
from values import Value


@dataclass(eq=False)
class SparseMatrix(Input):
    def declaration(self) -> list[str]:
        dense = f'c.input<{self.element.source}>("{self.name}")'
        return [f"const auto {self.name} = ga::sparse::from_dense({dense});"]

    def draw(self, case: Case) -> Value:
        """Each row has a density of its own, so some are empty and some full."""
        shape = self.shape(case)
        value = case.input(self.name, self.element, shape)
        densities = case.generator.choice([0, 0.05, 0.3, 0.3, 1], (shape[0], 1))
        value.expected[case.generator.random(shape) >= densities] = 0
        case.inputs[self.name] = value
        return value


def plan(sparse: int, case: Case, shape: Shape) -> CallPlan:
    depth = case.extent((max(shape),))
    if sparse == 0:
        return CallPlan([(shape[0], depth), (depth, *shape[1:])], MATMUL.apply)
    return CallPlan([(*shape[:-1], depth), (depth, shape[-1])], MATMUL.apply)


SPARSE_PRODUCTS = [
    Call(
        "ga::matmul({0}, {1})",
        "sparse.hpp",
        partial(plan, side),
        promoted,
        2,
        shape=lambda case: case.shape()[:2] or (1,),
        leaves={side: SparseMatrix.full},
    )
    for side in (0, 1)
]
