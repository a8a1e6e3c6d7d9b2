#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include <gpuarray/linalg.hpp>

#include "support/allocation_failure.hpp"
#include "support/matrices.hpp"

using namespace support;
namespace linalg = ga::linalg;

namespace {

using floats = ga::device_array<float>;

// The band below is shared by all lines, and the right side runs across memory.
template <class T>
verdict solves_lines(int64_t lines, int64_t n) {
  host_stack first = noise_stack(1, 1, n, 1);
  host_stack last = noise_stack(1, lines, n, 2);
  host_stack middle = noise_stack(1, lines, n, 3);
  for (auto& value : middle.values) value += 5;
  if (lines * n > 0) first.values.front() = last.values.back() = not_a_number;
  const auto below = first.on_device<T>(n);
  const auto diagonal = middle.on_device<T>({lines, n});
  const auto above = last.on_device<T>({lines, n});
  const auto b = noise_stack(1, n, lines, 4).on_device<T>({n, lines}).T();

  const host_stack x(linalg::solve_tridiagonal(below, diagonal, above, b));
  const host_stack l(below, 1);
  const host_stack d(diagonal);
  const host_stack u(above);
  const host_stack product(1, lines, n, [&](int64_t, int64_t i, int64_t k) {
    return (k > 0 ? l(0, k) * x(0, i, k - 1) : 0.0) + d(0, i, k) * x(0, i, k) +
           (k + 1 < n ? u(0, i, k) * x(0, i, k + 1) : 0.0);
  });
  return is_near(product, host_stack(b), 20 * epsilon_of<T>);
}

}  // namespace

TEST_SUITE_BEGIN("solvers");

TEST_CASE("solve_tridiagonal solves each line, and ignores the corners") {
  for (const int64_t lines : {0, 1, 3, 300}) {
    for (const int64_t n : {0, 1, 2, 37, 160}) {
      INFO(lines, " lines of ", n);
      CHECK(solves_lines<float>(lines, n));
      CHECK(solves_lines<double>(lines, n));
      CHECK(solves_lines<ga::complex128>(lines, n));
    }
  }
  CHECK(solves_lines<double>(2, 5000));
}

TEST_CASE("solve_tridiagonal takes scalars, and runs in a graph") {
  floats b{0, 0, 0};
  floats x(3);
  static_assert(has_elements<decltype(linalg::solve_tridiagonal(-1, 2.0, -1, b)), float>);
  const ga::graph step([&] { x = linalg::solve_tridiagonal(-1, 2.0, -1, b); });
  b.copy_from(std::vector<float>{0, 0, 4});
  step.launch();
  CHECK(holds(x, 3, {1, 2, 3}, {1e-6}));
  CHECK(fails_cleanly([](operands& o) { o.y = linalg::solve_tridiagonal(-1, 2.0, -1, o.x); }));
}

TEST_CASE("solve_tridiagonal refuses bad shapes, and shows a zero pivot in its result") {
  const floats b{1, 1};
  CHECK(throws<ga::shape_error>([&] { return linalg::solve_tridiagonal(floats(3), b, b, b); },
                                {"solve_tridiagonal", "(3,)", "(2,)"}));
  CHECK(throws<ga::shape_error>([&] { return linalg::solve_tridiagonal(1, 1, 1, b(0)); },
                                {"solve_tridiagonal", "no axis"}));
  for (const float value : linalg::solve_tridiagonal(b, b, b, b).to_host()) {
    CHECK_FALSE(std::isfinite(value));
  }
}

TEST_SUITE_END();
