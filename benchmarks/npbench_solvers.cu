// NPBench's programs that solve or factorise.
#include <complex>
#include <numbers>
#include <tuple>
#include <utility>

#include <gpuarray.hpp>
#include <gpuarray/linalg.hpp>

#include "npbench.hpp"

namespace npbench::solvers {
namespace {

/// The factor takes the place of the lower triangle.
JOB(npbench_cholesky2) {
  constexpr index n = sized(2000, 300);
  draws draw;
  const doubles noise = draw({n, n});
  const doubles a = noise + noise.T() + n * ga::eye<double>(n);
  time_program(state, draw, [&] {
    return std::tuple((ga::linalg::cholesky(a) + ga::triu(ga::lazy(a), 1)).eval());
  });
}

/// Two moments of the inverse of z h0 + h1 + h2 / z, around the edge of a ring.
JOB(npbench_contour_integral) {
  constexpr index n = sized(500, 50);
  constexpr int points_per_circle = 16;
  draws draw;
  const complexes h = draw.complex({3, n, n});
  const complexes y = draw.complex({n, 2 * n});
  time_program(state, draw, [&] {
    complexes zeroth = ga::zeros_like(y);
    complexes first = ga::zeros_like(y);
    for (const double radius : {0.5, 2.0}) {
      const double direction = radius < 1 ? -1 : 1;
      for (int k = 0; k < points_per_circle; ++k) {
        const auto z = std::polar(radius, 2 * std::numbers::pi * k / points_per_circle);
        const complexes x = ga::linalg::solve(z * h(0) + h(1) + 1.0 / z * h(2), y);
        ga::tie(zeroth, first).assign(zeroth + direction * x, first + direction * z * x);
      }
    }
    return std::tuple(std::move(zeroth), std::move(first));
  });
}

/// The tendency of a wind under vertical advection, half implicit: a system for each column.
JOB(npbench_vadv) {
  constexpr index n = sized(256, 32);
  constexpr index levels = sized(160, 40);
  constexpr double rate = 0.15;
  draws draw;
  const doubles lift = 0.2 * draw({n + 1, n, levels});  // so slow that no pivot is small
  const doubles stage = draw({n, n, levels});
  const doubles wind = draw({n, n, levels});
  const doubles tendency = draw({n, n, levels});
  const doubles stage_tendency = draw({n, n, levels});
  // Nothing crosses the ground or the top.
  const auto from_below = [](const auto& faces) {
    return ga::pad(faces, {{0, 0}, {0, 0}, {1, 0}});
  };
  const auto from_above = [](const auto& faces) {
    return ga::pad(faces, {{0, 0}, {0, 0}, {0, 1}});
  };
  time_program(state, draw, [&] {
    const auto faces = ga::lazy(lift(ellipsis, slice(1, _)));
    const auto w = 0.125 * (faces(slice(1, _)) + faces(slice(-1)));
    const auto flux = w * ga::diff(ga::lazy(stage));
    const doubles below = from_below(-w);
    const doubles above = from_above(w);
    const auto known =
        rate * wind + tendency + stage_tendency - from_below(flux) - from_above(flux);
    const auto next = ga::linalg::solve_tridiagonal(below, rate - below - above, above, known);
    return std::tuple((rate * (next - wind)).eval());
  });
}

}  // namespace
}  // namespace npbench::solvers
