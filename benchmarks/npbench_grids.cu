// NPBench's time loops on grids.
#include <tuple>
#include <utility>

#include <gpuarray.hpp>

#include "npbench.hpp"

namespace npbench::grids {
namespace {

const slice inner(1, -1);
const slice before(-2);
const slice after(2, _);

/// A step is two sweeps, so that it ends in the array where it began.
JOB(npbench_jacobi_2d) {
  constexpr index n = sized(2800, 300);
  draws draw;
  const doubles start = draw({n, n});
  const auto sweep = [](doubles& to, const doubles& u) {
    to(inner, inner) = 0.2 * (u(inner, inner) + u(before, inner) + u(after, inner) +
                              u(inner, before) + u(inner, after));
  };
  time_steps(state, draw, sized(999, 20), [&](index steps) {
    doubles u = start;
    doubles next = start;
    for (index step = 0; step < steps; ++step) {
      sweep(next, u);
      sweep(u, next);
    }
    return std::tuple(std::move(u));
  });
}

JOB(npbench_heat_3d) {
  constexpr index n = sized(120, 40);
  draws draw;
  const doubles start = draw({n, n, n});
  const auto sweep = [](doubles& to, const doubles& u) {
    const auto here = u(inner, inner, inner);
    const auto around = u(before, inner, inner) + u(after, inner, inner) + u(inner, before, inner) +
                        u(inner, after, inner) + u(inner, inner, before) + u(inner, inner, after);
    to(inner, inner, inner) = here + 0.125 * (around - 6 * here);
  };
  time_steps(state, draw, sized(499, 20), [&](index steps) {
    doubles u = start;
    doubles next = start;
    const ga::graph step([&] {
      sweep(next, u);
      sweep(u, next);
    });
    step.launch(steps);
    return std::tuple(std::move(u));
  });
}

/// Maxwell's equations on a staggered grid, driven along its first row.
JOB(npbench_fdtd_2d) {
  constexpr index rows = sized(1000, 200);
  constexpr index cols = sized(1200, 240);
  draws draw;
  const doubles start = draw({3, rows, cols});
  time_steps(state, draw, sized(500, 20), [&](index steps) {
    const slice head(-1);
    const slice tail(1, _);
    doubles ex = start(0);
    doubles ey = start(1);
    doubles hz = start(2);
    for (index step = 0; step < steps; ++step) {
      ey(0) = step;
      ey(tail, _) -= 0.5 * (hz(tail, _) - hz(head, _));
      ex(_, tail) -= 0.5 * (hz(_, tail) - hz(_, head));
      hz(head, head) -= 0.7 * (ex(head, tail) - ex(head, head) + ey(tail, head) - ey(head, head));
    }
    return std::tuple(std::move(ex), std::move(ey), std::move(hz));
  });
}

/// A fluid of density 1 in a square of side 2, whose lid, the last row, slides along.
JOB(npbench_cavity_flow) {
  constexpr index n = sized(101, 41);
  constexpr index sweeps = sized(50, 10);
  constexpr double h = 2.0 / (n - 1);
  constexpr double dt = 0.1 / ((n - 1) * (n - 1));
  constexpr double viscosity = 0.1;
  const auto d_dx = [&](const doubles& f) {
    return (f(inner, after) - f(inner, before)) * (0.5 / h);
  };
  const auto d_dy = [&](const doubles& f) {
    return (f(after, inner) - f(before, inner)) * (0.5 / h);
  };
  const auto around = [](const auto& f) {
    return f(before, inner) + f(after, inner) + f(inner, before) + f(inner, after);
  };
  time_steps(state, draws(), sized(700, 20), [&](index steps) {
    auto u = ga::zeros<double>({n, n});
    doubles v = u;
    doubles p = u;
    u(-1) = 1;
    const auto advanced = [&](const doubles& f, const auto& push) {
      const auto here = f(inner, inner);
      const auto carried =
          u(inner, inner) * (here - f(inner, before)) + v(inner, inner) * (here - f(before, inner));
      return here + dt * (viscosity / (h * h) * (around(f) - 4 * here) - (1 / h) * carried - push);
    };
    const ga::graph step([&] {
      const auto ux = d_dx(u);
      const auto vy = d_dy(v);
      const doubles source = (1 / dt) * (ux + vy) - ux * ux - 2 * d_dy(u) * d_dx(v) - vy * vy;
      for (index sweep = 0; sweep < sweeps; ++sweep) {
        p = ga::pad(0.25 * (around(ga::lazy(p)) - h * h * source), 1, ga::pad_mode::edge);
        p(-1) = 0;
      }
      ga::tie(u(inner, inner), v(inner, inner)).assign(advanced(u, d_dx(p)), advanced(v, d_dy(p)));
    });
    step.launch(steps);
    return std::tuple(u, v, p);
  });
}

}  // namespace
}  // namespace npbench::grids
