// NPBench's programs on sets of points.
#include <tuple>
#include <utility>

#include <gpuarray.hpp>

#include "npbench.hpp"

namespace npbench::points {
namespace {

/// The haversine formula.
JOB(npbench_arc_distance) {
  draws draw;
  const doubles angles = draw({4, sized(10'000'000, 100'000)});
  time_program(state, draw, [&] {
    const auto north = ga::sin((angles(2) - angles(0)) / 2);
    const auto east = ga::sin((angles(3) - angles(1)) / 2);
    const auto h = north * north + ga::cos(angles(0)) * ga::cos(angles(2)) * east * east;
    return std::tuple((2 * ga::atan2(ga::sqrt(h), ga::sqrt(1 - h))).eval());
  });
}

constexpr index pixels = sized(1'000'000, 20'000);
constexpr index rings = sized(1000, 100);

/// The mean of the pixels in each ring, with every pixel tested against every ring.
JOB(npbench_azimint_naive) {
  draws draw;
  const doubles values = draw(pixels);
  const doubles radius = draw(pixels);
  time_program(state, draw, [&] {
    const doubles edges = ga::linspace<double>(0, 1, rings + 1) * ga::max(radius);
    const auto inside = edges(slice(-1), newaxis) <= radius && radius < edges(slice(1, _), newaxis);
    return std::tuple((ga::sum(ga::where(inside, values, 0), 1) / ga::sum(inside, 1)).eval());
  });
}

JOB(npbench_azimint_hist) {
  draws draw;
  const doubles values = draw(pixels);
  const doubles radius = draw(pixels);
  time_program(state, draw, [&] {
    return std::tuple((ga::histogram(radius, values, rings) / ga::histogram(radius, rings)).eval());
  });
}

/// The step at which each point escapes and its value then, or zeros if it stays.
JOB(npbench_mandelbrot2) {
  constexpr index n = sized(1000, 200);
  time_steps(state, draws(), sized(200, 40), [&](index steps) {
    const complexes c = ga::linspace<double>(-2.25, 0.75, n) +
                        ga::linspace<double>(-1.25, 1.25, n)(_, newaxis) * ga::complex128(0, 1);
    complexes z = ga::zeros_like(c);
    auto escape = ga::zeros<int>(c.shape());
    for (int step = 1; step <= steps; ++step) {
      const auto next = z * z + c;
      ga::tie(z, escape).assign(ga::where(escape == 0, next, z),
                                ga::where(escape == 0 && ga::abs(next) > 2, step, escape));
    }
    z(escape == 0) = 0;
    return std::tuple(std::move(escape), std::move(z));
  });
}

/// Leapfrog steps under softened gravity, with both energies at the start and after each step.
JOB(npbench_nbody) {
  constexpr index n = sized(100, 25);
  constexpr double dt = 0.01;
  constexpr double softening = 0.1;
  draws draw;
  const doubles mass = (draw(n) + 0.5) * (20.0 / n);
  const doubles start = draw({2, n, 3});
  time_steps(state, draw, sized(1000, 40), [&](index steps) {
    const auto m = mass(_, newaxis);
    doubles x = start(0);
    doubles v = start(1) - ga::sum(m * start(1), 0) / ga::sum(mass);
    auto kinetic = ga::empty<double>(steps + 1);
    auto potential = ga::empty<double>(steps + 1);
    auto now = ga::zeros<int>({});
    const auto pull = [&] {
      const auto d = x - x(_, newaxis);
      const auto near = ga::rsqrt(ga::sum(d * d, 2, ga::keepdims) + softening * softening);
      return ga::sum(m * d * (near * near * near), 1);
    };
    const auto note_energies = [&] {
      const auto r = ga::sqrt(ga::sum(ga::square(x - x(_, newaxis)), 2));
      kinetic(now) = 0.5 * ga::sum(m * v * v);
      potential(now) = -0.5 * ga::sum(ga::where(r > 0, m * mass / r, 0));
      now += 1;
    };
    doubles a = pull();
    note_energies();
    const ga::graph step([&] {
      const auto midway = v + dt / 2 * a;
      ga::tie(x, v).assign(x + dt * midway, midway);
      a = pull();
      v += dt / 2 * a;
      note_energies();
    });
    step.launch(steps);
    return std::tuple(x, kinetic, potential);
  });
}

}  // namespace
}  // namespace npbench::points
