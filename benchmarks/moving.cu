// Formulas that move data: slices of expressions, rolls, joins and subscripts.
#include <algorithm>
#include <numeric>

#include <gpuarray/ops/indexing/subscripts.hpp>
#include <gpuarray/ops/rearranging/join.hpp>
#include <gpuarray/ops/rearranging/shift.hpp>

#include "moving.hpp"

namespace moving {
namespace {

JOB(periodic_laplacian) {
  const auto field = bench::random({side, side});
  auto next = ga::empty_like(field);
  const auto ours = [&] {
    const auto u = ga::lazy(field);
    next = ga::roll(u, 1, 0) + ga::roll(u, -1, 0) + ga::roll(u, 1, 1) + ga::roll(u, -1, 1) - 4 * u;
  };
  const auto host = field.to_host();
  check_and_time(state, next, field.nbytes(), ours, [&](index k) {
    const auto u = [&](index down, index across) { return host[around(k, down, across)]; };
    return u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1) - 4 * u(0, 0);
  });
}

JOB(difference_of_flux) {
  const auto a = bench::random(size);
  const auto b = bench::random(size);
  auto change = ga::empty<float>(size - 1);
  const auto ours = [&] {
    const auto flux = ga::lazy(a) * b;
    change = flux(slice(1, _)) - flux(slice(-1));
  };
  check_and_time(state, change, 2 * a.nbytes(), ours, [x = a.to_host(), y = b.to_host()](index k) {
    return x[k + 1] * y[k + 1] - x[k] * y[k];
  });
}

JOB(concat_scale) {
  const auto a = bench::random({side, side});
  const auto b = bench::random({side, side});
  auto both = ga::empty<float>({side, 2 * side});
  const auto ours = [&] { both = ga::concatenate(ga::parts(ga::lazy(a), b), 1) * 2; };
  check_and_time(state, both, 2 * a.nbytes(), ours, [x = a.to_host(), y = b.to_host()](index k) {
    return 2 * (k / side % 2 == 0 ? x : y)[k / (2 * side) * side + k % side];
  });
}

JOB(tril_sum) {
  const auto a = bench::random({side, side});
  auto sums = ga::empty<float>(side);
  const auto ours = [&] { sums = ga::sum(ga::tril(ga::lazy(a)), 1); };
  check_and_time(state, sums, a.nbytes() / 2, ours, [x = a.to_host()](index row) {
    return std::accumulate(&x[row * side], &x[row * side + row] + 1, 0.0);
  });
}

JOB(embedding) {
  constexpr index words = 50257;
  constexpr index width = 768;
  constexpr index length = 1024;
  const auto table = bench::random({words, width});
  const auto places = bench::random({length, width});
  const auto ids = random_ids({bench::on_gpu ? 64 : 16, length}, words);
  auto x = ga::empty<float>({ids.shape(0), length, width});
  const auto ours = [&] { x = table(ids) + places; };
  const auto expected = [rows = table.to_host(), added = places.to_host(),
                         id = ids.to_host()](index k) {
    return rows[id[k / width] * width + k % width] + added[k % (length * width)];
  };
  check_and_time(state, x, x.nbytes(), ours, expected, 2);
}

/// Horizontal diffusion with limited fluxes, from the COSMO weather model, as NPBench has it.
JOB(hdiff) {
  constexpr index n = 256;
  constexpr index levels = 160;
  const ga::device_array field = ga::astype<double>(bench::random({n + 4, n + 4, levels}));
  const ga::device_array coefficient = ga::astype<double>(bench::random({n, n, levels}));
  auto out = ga::empty_like(coefficient);
  const auto ours = [&] {
    const auto u = ga::lazy(field);
    const slice in(1, -1);
    const slice core(2, -2);
    const auto lap = 4 * u(in, in) - (u(slice(2, _), in) + u(slice(-2), in) + u(in, slice(2, _)) +
                                      u(in, slice(-2)));
    const auto down = lap(slice(1, _), in) - lap(slice(-1), in);
    const auto flx = ga::where(down * (u(slice(2, -1), core) - u(slice(1, -2), core)) > 0, 0, down);
    const auto across = lap(in, slice(1, _)) - lap(in, slice(-1));
    const auto fly =
        ga::where(across * (u(core, slice(2, -1)) - u(core, slice(1, -2))) > 0, 0, across);
    out = u(core, core) - coefficient * (flx(slice(1, _)) - flx(slice(-1)) + fly(_, slice(1, _)) -
                                         fly(_, slice(-1)));
  };
  const auto expected = [u = field.to_host(), c = coefficient.to_host()](index k) {
    constexpr index row = (n + 4) * levels;
    const auto lap = [&](index i) {
      return 4 * u[i] - (u[i + row] + u[i - row] + u[i + levels] + u[i - levels]);
    };
    const auto flux = [&](index i, index step) {
      const double change = lap(i + step) - lap(i);
      return change * (u[i + step] - u[i]) > 0 ? 0 : change;
    };
    const index i = (k / (n * levels) + 2) * row + k % (n * levels) + 2 * levels;
    return u[i] -
           c[k] * (flux(i, row) - flux(i - row, row) + flux(i, levels) - flux(i - levels, levels));
  };
  check_and_time(state, out, field.nbytes() + coefficient.nbytes(), ours, expected);
}

/// Each step reads a row and a column of the array that it writes.
JOB(floyd_warshall) {
  constexpr index n = bench::on_gpu ? 2800 : 400;
  const ga::device_array<int> lengths = random_ids({n, n}, 256);
  auto d = lengths;
  const auto ours = [&] {
    d = lengths;
    for (index k = 0; k < n; ++k) d = ga::minimum(d, d(_, k, newaxis) + d(k));
  };
  ours();

  // Bellman and Ford's shortest paths from the first node.
  const auto edges = lengths.to_host();
  std::vector<int> nearest(edges.begin(), edges.begin() + n);
  for (std::vector<int> before; nearest != before;) {
    before = nearest;
    for (index k = 0; k < n * n; ++k)
      nearest[k % n] = std::min(nearest[k % n], nearest[k / n] + edges[k]);
  }
  expect_elements(d(0).to_host(), [&](index k) { return nearest[k]; });
  against_copy(state, 2 * n * d.nbytes(), ours);
}

}  // namespace
}  // namespace moving
