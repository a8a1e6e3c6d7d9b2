"""Twenty programs of the NPBench suite, for `xp` any module with NumPy's names.

Each is written from its mathematics, as the C++ job of its name is, and changes no input.
"""

import cmath
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from jobs import Array, Work

ALPHA, BETA = 1.5, 1.2
INNER, BEFORE, AFTER = np.s_[1:-1, :-2, 2:]
HEAD, TAIL = np.s_[:-1, 1:]
INSIDE = INNER, INNER


def neighbours(f: Array) -> list[Array]:
    """Those before and after each inner point, along the first axis and then the others."""
    axes = range(f.ndim)
    return [
        f[tuple(side if other == axis else INNER for other in axes)]
        for axis in axes
        for side in (BEFORE, AFTER)
    ]


@dataclass(frozen=True)
class Programs:
    """Writes in place and loops on the host. JAX replaces the methods that do."""

    xp: Any
    kernels: dict[object, Work] = field(default_factory=dict, init=False, compare=False)

    def fused(self, formula: Work) -> Work:
        """CuPy makes one kernel of an elementwise function. It is kept, since tracing is slow."""
        if not hasattr(self.xp, "fuse"):
            return formula
        captured = (cell.cell_contents for cell in formula.__closure__ or ())
        return self.kernels.setdefault((formula.__code__, *captured), self.xp.fuse(formula))

    def put(self, a: Array, where: Any, values: Any) -> Array:
        a[where] = values
        return a

    def subtract(self, a: Array, where: Any, values: Array) -> Array:
        a[where] -= values
        return a

    def loop(self, steps: int, step: Work, *state: Array) -> Any:
        for k in range(steps):
            state = step(k, *state)
        return state

    def walled(self, p: Array, inside: Array) -> Array:
        """A new inside for `p`, with no gradient at the edges."""
        p[INSIDE] = inside
        p[INNER, 0], p[INNER, -1] = inside[:, 0], inside[:, -1]
        p[0] = p[1]
        return p

    def relax(self, formula: Work, start: Array, steps: int) -> Array:
        inside = (INNER,) * start.ndim
        kernel = self.fused(formula)

        def step(_: int, u: Array, other: Array) -> tuple[Array, Array]:
            other = self.put(other, inside, kernel(u[inside], *neighbours(u)))
            return self.put(u, inside, kernel(other[inside], *neighbours(other))), other

        return self.loop(steps, step, start.copy(), start.copy())[0]

    def jacobi_2d(self, start: Array, steps: int) -> Array:
        def average(here: Array, *around: Array) -> Array:
            return 0.2 * sum(around, here)

        return self.relax(average, start, steps)

    def heat_3d(self, start: Array, steps: int) -> Array:
        def diffused(here: Array, *around: Array) -> Array:
            return here + 0.125 * sum(around, -6 * here)

        return self.relax(diffused, start, steps)

    def fdtd_2d(self, start: Array, steps: int) -> Any:
        @self.fused
        def slope(a: Array, b: Array) -> Array:
            return 0.5 * (a - b)

        @self.fused
        def curl(a: Array, b: Array, c: Array, d: Array) -> Array:
            return 0.7 * (a - b + c - d)

        def step(k: int, ex: Array, ey: Array, hz: Array) -> tuple[Array, ...]:
            ey = self.subtract(self.put(ey, 0, k), TAIL, slope(hz[TAIL], hz[HEAD]))
            ex = self.subtract(ex, np.s_[:, TAIL], slope(hz[:, TAIL], hz[:, HEAD]))
            turn = curl(ex[HEAD, TAIL], ex[HEAD, HEAD], ey[TAIL, HEAD], ey[HEAD, HEAD])
            return ex, ey, self.subtract(hz, (HEAD, HEAD), turn)

        return self.loop(steps, step, *start.copy())

    def cavity_flow(self, rest: Array, sweeps: int, steps: int) -> Any:
        h, dt, viscosity = 2 / (len(rest) - 1), 0.1 / (len(rest) - 1) ** 2, 0.1

        @self.fused
        def source_of(*around: Array) -> Array:
            uy, ux, vy, vx = ((around[k + 1] - around[k]) * (0.5 / h) for k in range(0, 8, 2))
            return (1 / dt) * (ux + vy) - ux * ux - 2 * uy * vx - vy * vy

        @self.fused
        def relaxed(source: Array, *around: Array) -> Array:
            return 0.25 * sum(around, -h * h * source)

        @self.fused
        def advanced(f: Array, u: Array, v: Array, low: Array, high: Array, *near: Array) -> Array:
            losses = (u * (f - near[2]) + v * (f - near[0]) + 0.5 * (high - low)) * (1 / h)
            return f + dt * (viscosity / h**2 * sum(near, -4 * f) - losses)

        def step(_: int, u: Array, v: Array, p: Array) -> tuple[Array, ...]:
            source = source_of(*neighbours(u), *neighbours(v))

            def sweep(_: int, p: Array) -> tuple[Array]:
                return (self.put(self.walled(p, relaxed(source, *neighbours(p))), -1, 0),)

            (p,) = self.loop(sweeps, sweep, p)
            pressures, flow = neighbours(p), (u[INSIDE], v[INSIDE])
            new_u = advanced(u[INSIDE], *flow, *pressures[2:], *neighbours(u))
            new_v = advanced(v[INSIDE], *flow, *pressures[:2], *neighbours(v))
            return self.put(u, INSIDE, new_u), self.put(v, INSIDE, new_v), p

        return self.loop(steps, step, self.put(rest.copy(), -1, 1), rest.copy(), rest.copy())

    def arc_distance(self, angles: Array) -> Array:
        xp = self.xp

        def haversine(from_north: Array, from_east: Array, north: Array, east: Array) -> Array:
            up, along = xp.sin((north - from_north) / 2), xp.sin((east - from_east) / 2)
            h = up * up + xp.cos(from_north) * xp.cos(north) * along * along
            return 2 * xp.arctan2(xp.sqrt(h), xp.sqrt(1 - h))

        return self.fused(haversine)(*angles)

    def each(self, function: Work, *arguments: Array) -> Array:
        return self.xp.stack([function(*some) for some in zip(*arguments, strict=True)])

    def azimint_naive(self, values: Array, radius: Array, rings: int) -> Array:
        def mean_between(low: Array, high: Array) -> Array:
            inside = (low <= radius) & (radius < high)
            return self.xp.where(inside, values, 0).sum() / inside.sum()

        edges = self.xp.linspace(0, 1, rings + 1) * radius.max()
        return self.each(mean_between, edges[HEAD], edges[TAIL])

    def azimint_hist(self, values: Array, radius: Array, rings: int) -> Array:
        counts, _ = self.xp.histogram(radius, rings)
        return self.xp.histogram(radius, rings, weights=values)[0] / counts

    def plane(self, n: int) -> Array:
        return self.xp.linspace(-2.25, 0.75, n) + self.xp.linspace(-1.25, 1.25, n)[:, None] * 1j

    def mandelbrot2(self, n: int, steps: int) -> tuple[Array, Array]:
        """Only the points that have not escaped go on."""
        xp, c = self.xp, self.plane(n).ravel()
        escape, last = xp.zeros(n * n, "int32"), xp.zeros_like(c)
        z, places = xp.zeros_like(c), xp.arange(n * n)
        for step in range(1, steps + 1):
            z = z * z + c
            is_out = abs(z) > 2
            gone, left = xp.flatnonzero(is_out), xp.flatnonzero(~is_out)
            escape[places[gone]], last[places[gone]] = step, z[gone]
            z, c, places = z[left], c[left], places[left]
        return escape.reshape(n, n), last.reshape(n, n)

    def nbody(self, mass: Array, start: Array, steps: int) -> tuple[Array, ...]:
        xp, m, dt, softening = self.xp, mass[:, None], 0.01, 0.1

        def pull(x: Array) -> Array:
            d = x - x[:, None]
            near = 1 / xp.sqrt((d * d).sum(2, keepdims=True) + softening**2)
            return (m * d * (near * near * near)).sum(1)

        def noted(energies: Array, k: int, x: Array, v: Array) -> Array:
            r = xp.sqrt(xp.square(x - x[:, None]).sum(2))
            potential = -0.5 * (m * mass / xp.where(r > 0, r, xp.inf)).sum()
            return self.put(energies, k, xp.stack([0.5 * (m * v * v).sum(), potential]))

        def step(k: int, x: Array, v: Array, a: Array, energies: Array) -> tuple[Array, ...]:
            v = v + dt / 2 * a
            x = x + dt * v
            a = pull(x)
            v = v + dt / 2 * a
            return x, v, a, noted(energies, k + 1, x, v)

        x, v = start[0], start[1] - (m * start[1]).sum(0) / mass.sum()
        energies = noted(xp.zeros((steps + 1, 2)), 0, x, v)
        x, _, _, energies = self.loop(steps, step, x, v, pull(x), energies)
        return x, *energies.T

    def gemver(self, matrix: Array, u: Array, v: Array, y: Array, z: Array) -> tuple[Array, ...]:
        def updated(a: Array, u0: Array, u1: Array, v0: Array, v1: Array) -> Array:
            return a + u0 * v0 + u1 * v1

        a = self.fused(updated)(matrix, *u[..., None], *v)
        x = BETA * (y @ a) + z
        return a, x, ALPHA * (a @ x)

    def gesummv(self, a: Array, b: Array, x: Array) -> Array:
        return ALPHA * (a @ x) + BETA * (b @ x)

    def doitgen(self, a: Array, basis: Array) -> Array:
        return (a.reshape(-1, len(basis)) @ basis).reshape(a.shape)

    def covariance(self, samples: Array) -> Array:
        return self.xp.cov(samples, rowvar=False)

    def go_fast(self, a: Array) -> Array:
        return a + self.xp.tanh(a.diagonal()).sum()

    def gramschmidt(self, a: Array) -> Any:
        q, r = a.copy(), self.xp.zeros((a.shape[1],) * 2)
        for k in range(len(r)):
            column, later = q[:, k], q[:, k + 1 :]
            r[k, k] = self.xp.linalg.norm(column)
            column /= r[k, k]
            r[k, k + 1 :] = column @ later
            later -= column[:, None] * r[k, k + 1 :]
        return q, r

    def stockham_fft(self, y: Array) -> Array:
        xp, radix, done = self.xp, 4, 1

        def roots(count: int, order: int) -> Array:
            return xp.exp(-2j * np.pi / order * xp.outer(xp.arange(radix), xp.arange(count)))

        butterfly = roots(radix, radix)
        while done < y.size:
            parts = y.reshape(done, radix, -1).swapaxes(0, 1)
            y = butterfly @ (parts * roots(done, done * radix)[..., None]).reshape(radix, -1)
            done *= radix
        return y.ravel()

    def spmv(self, rows: Array, columns: Array, values: Array, x: Array) -> Array:
        return self.xp.bincount(rows, values * x[columns], len(x))

    def cholesky2(self, a: Array) -> Array:
        return self.xp.linalg.cholesky(a) + self.xp.triu(a, 1)

    def contour_integral(self, h: Array, y: Array) -> tuple[Array, Array]:
        zeroth, first = self.xp.zeros_like(y), self.xp.zeros_like(y)
        for radius, direction in ((0.5, -1), (2.0, 1)):
            for k in range(16):
                z = cmath.rect(radius, 2 * np.pi * k / 16)
                x = self.xp.linalg.solve(z * h[0] + h[1] + 1 / z * h[2], y)
                zeroth += direction * x
                first += direction * z * x
        return zeroth, first

    def solve_columns(self, *systems: Array) -> Array:
        """Thomas's algorithm along the first axis, given the three diagonals and the right side."""
        below, diagonal, upper, x = (self.xp.array(part, order="C") for part in systems)
        upper[0] /= diagonal[0]
        x[0] /= diagonal[0]
        for k in range(1, len(x)):
            pivot = diagonal[k] - below[k] * upper[k - 1]
            upper[k] /= pivot
            x[k] = (x[k] - below[k] * x[k - 1]) / pivot
        for k in reversed(range(len(x) - 1)):
            x[k] -= upper[k] * x[k + 1]
        return x

    def vadv(self, lift: Array, stage: Array, wind: Array, *tendencies: Array) -> Array:
        xp, rate = self.xp, 0.15
        w = xp.pad(0.125 * (lift[1:, :, 1:] + lift[:-1, :, 1:]), ((0, 0), (0, 0), (1, 1)))
        flux = w * xp.pad(xp.diff(stage), ((0, 0), (0, 0), (1, 1)))
        below, above = -w[..., HEAD], w[..., TAIL]
        known = sum(tendencies, rate * wind) - flux[..., HEAD] - flux[..., TAIL]
        systems = (xp.moveaxis(part, 2, 0) for part in (below, rate - below - above, above, known))
        return rate * (xp.moveaxis(self.solve_columns(*systems), 0, 2) - wind)
