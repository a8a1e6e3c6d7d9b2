"""What differs in the NPBench programs under `jit`, which has no writes and no changing shapes."""

from dataclasses import dataclass
from typing import Any

from jobs import Array, Work
from npbench_programs import Programs


@dataclass(frozen=True)
class JaxPrograms(Programs):
    jax: Any

    def put(self, a: Array, where: Any, values: Any) -> Array:
        return a.at[where].set(values)

    def subtract(self, a: Array, where: Any, values: Array) -> Array:
        return a.at[where].set(a[where] - values)

    def loop(self, steps: int, step: Work, *state: Array) -> Any:
        """Unrolling spreads the cost of a turn of the loop, which is like that of a small step."""
        return self.jax.lax.fori_loop(0, steps, lambda k, now: step(k, *now), state, unroll=5)

    def walled(self, p: Array, inside: Array) -> Array:
        return self.xp.pad(inside, 1, "edge")

    def each(self, function: Work, *arguments: Array) -> Array:
        return self.jax.vmap(function)(*arguments)

    def mandelbrot2(self, n: int, steps: int) -> tuple[Array, Array]:
        xp, c = self.xp, self.plane(n)

        def step(k: Array, z: Array, escape: Array) -> tuple[Array, Array]:
            z = xp.where(escape == 0, z * z + c, z)
            return z, xp.where((escape == 0) & (abs(z) > 2), xp.int32(k + 1), escape)

        z, escape = self.loop(steps, step, xp.zeros_like(c), xp.zeros(c.shape, "int32"))
        return escape, xp.where(escape == 0, 0, z)

    def gramschmidt(self, a: Array) -> Any:
        xp, n = self.xp, a.shape[1]

        def step(k: Array, q: Array, r: Array) -> tuple[Array, Array]:
            column, places = q[:, k] / xp.linalg.norm(q[:, k]), xp.arange(n)
            row = xp.where(places >= k, column @ q, 0)
            return xp.where(places == k, column[:, None], q - column[:, None] * row), r.at[k].set(
                row
            )

        return self.loop(n, step, a, xp.zeros((n, n)))

    def spmv(self, rows: Array, columns: Array, values: Array, x: Array) -> Array:
        return self.jax.ops.segment_sum(values * x[columns], rows, len(x), indices_are_sorted=True)

    def solve_columns(self, *systems: Array) -> Array:
        def eliminate(last: tuple[Array, Array], row: tuple[Array, ...]) -> Any:
            below, diagonal, above, known = row
            pivot = diagonal - below * last[0]
            return ((above / pivot, (known - below * last[1]) / pivot),) * 2

        def substitute(x: Array, row: tuple[Array, Array]) -> Any:
            return (row[1] - row[0] * x,) * 2

        scan, zeros = self.jax.lax.scan, self.xp.zeros_like(systems[0][0])
        _, rows = scan(eliminate, (zeros, zeros), systems, unroll=8)
        return scan(substitute, zeros, rows, reverse=True, unroll=8)[1]
