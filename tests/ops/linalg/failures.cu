// Bad matrices, bad arguments, failed allocations, graphs, streams and threads.
#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include <gpuarray/linalg.hpp>

#include "support/allocation_failure.hpp"
#include "support/matrices.hpp"
#include "support/on_stream.hpp"
#include "support/on_threads.hpp"
#include "support/piece_limit.hpp"

using namespace support;
namespace linalg = ga::linalg;

namespace {

using doubles = ga::device_array<double>;
using ga::linalg_error;

constexpr double endless = std::numeric_limits<double>::infinity();

// On a GPU a matrix of these sides takes part of a warp, a block, and a library.
constexpr int64_t sides[] = {3, 40, 80};

// A (2, 3) stack of identities, with `value` at (i, j) of the last two.
doubles spoiled(int64_t n, int64_t i, int64_t j, double value) {
  return tabulate<double>({2, 3, n, n}, [=](int64_t at) {
    if (at >= 4 * n * n && at % (n * n) == (i * n) + j) return value;
    return at / n % n == at % n ? 1.0 : 0.0;
  });
}

constexpr const char* fifth = "matrix (1, 1) of the stack (2, 3)";

doubles well_behaved(int64_t n) {
  return (noise_stack(2, n, n, 1) + static_cast<double>(2 * n) * identities(1, n))
      .on_device<double>({2, n, n});
}

struct named_call {
  std::string name;
  std::function<doubles(const doubles&)> run;
};

// Each takes a stack from `well_behaved`.
std::vector<named_call> every_call() {
  std::vector<named_call> calls{
      {"solve", [](const doubles& a) { return linalg::solve(a, a(0)); }},
      {"inv", [](const doubles& a) { return linalg::inv(a); }},
      {"det", [](const doubles& a) { return linalg::det(a); }},
      {"slogdet", [](const doubles& a) { return linalg::slogdet(a).logabsdet; }},
      {"lu_factor", [](const doubles& a) { return linalg::lu_solve(linalg::lu_factor(a), a); }},
      {"cholesky", [](const doubles& a) { return linalg::cholesky(a); }},
      {"cho_solve", [](const doubles& a) { return linalg::cho_solve(a, a); }},
      {"solve_triangular", [](const doubles& a) { return linalg::solve_triangular(a, a); }},
      {"qr", [](const doubles& a) { return linalg::qr(a).q; }},
      {"svd", [](const doubles& a) { return linalg::svd(a).vh; }},
      {"eigh", [](const doubles& a) { return linalg::eigh(a).eigenvectors; }},
      {"svdvals", [](const doubles& a) { return linalg::svdvals(a); }},
      {"eigvalsh", [](const doubles& a) { return linalg::eigvalsh(a); }},
      {"lstsq", [](const doubles& a) { return linalg::lstsq(a(0, _, slice(2)), a(1)).residuals; }},
      {"pinv", [](const doubles& a) { return linalg::pinv(a); }},
      {"matrix_power", [](const doubles& a) { return linalg::matrix_power(a, -3); }},
      {"cond", [](const doubles& a) { return linalg::cond(a, 1); }},
      {"matrix_norm", [](const doubles& a) { return linalg::matrix_norm(a, 2); }}};
  if (ga::detail::backend::has_eig) {
    calls.push_back(
        {"eig", [](const doubles& a) { return doubles(ga::real(linalg::eig(a).eigenvalues)); }});
  }
  return calls;
}

}  // namespace

TEST_SUITE_BEGIN("solvers");

TEST_CASE("a singular or indefinite matrix is an error that says which it is") {
  const doubles singular{{1, 2}, {2, 4}};
  CHECK(throws<linalg_error>([&] { return linalg::solve(singular, doubles{1, 1}); },
                             {"solve: the matrix is singular"}));
  CHECK(throws<linalg_error>([] { return linalg::cholesky(doubles{{1, 3}, {3, 1}}); },
                             {"cholesky: the matrix is not positive definite"}));
  CHECK(throws<linalg_error>(
      [] { return linalg::cholesky(doubles{{{1, 0}, {0, 1}}, {{-1, 0}, {0, -1}}}); },
      {"matrix (1,) of the stack (2,)"}));

  for (const int64_t n : sides) {
    CAPTURE(n);
    const doubles a = spoiled(n, 1, 1, 0);
    const doubles b = constant<double>({4, 1, 1, n, 2}, 1);
    CHECK(throws<linalg_error>([&] { return linalg::solve(a, b); }, {"solve", fifth, "singular"}));
    CHECK(throws<linalg_error>([&] { return linalg::inv(a); }, {"inv", fifth}));
    const auto factors = linalg::lu_factor(a);
    CHECK(throws<linalg_error>([&] { return linalg::lu_solve(factors, b); }, {"lu_solve", fifth}));
    CHECK(throws<linalg_error>([&] { return linalg::cho_solve(a, b); }, {"cho_solve", fifth}));
    CHECK(throws<linalg_error>([&] { return linalg::solve_triangular(a, b, linalg::lower); },
                               {"solve_triangular", fifth}));
    CHECK(
        throws<linalg_error>([&] { return linalg::matrix_power(a, -2); }, {"matrix_power", fifth}));
    ga::dims index;
    try {
      static_cast<void>(linalg::cholesky(a));
    } catch (const linalg_error& error) {
      index = error.index();
    }
    CHECK(index == ga::dims{1, 1});
  }
}

TEST_CASE("a singular matrix has determinant 0 and an infinite condition") {
  CHECK(holds(linalg::cond(doubles{{1, 2}, {2, 4}}), {}, {endless}));
  for (const int64_t n : sides) {
    const doubles a = spoiled(n, 1, 1, 0);
    CHECK(holds(linalg::det(a), {2, 3}, {1, 1, 1, 1, 0, 0}));
    const auto [sign, logabsdet] = linalg::slogdet(a(1));
    CHECK(holds(sign, 3, {1, 0, 0}));
    CHECK(holds(logabsdet, 3, {0, -endless, -endless}));
    for (const linalg::matrix_order order : {1, -1, 2}) {
      CHECK(holds(linalg::cond(a(1), order), 3, {1, endless, endless}, {1e-14}));
    }
    CHECK(holds(linalg::cond(a(1, 1), linalg::nuclear), {}, {endless}));
    CHECK(holds(linalg::cond(a(1, 1), -2), {}, {0}));
  }
}

TEST_CASE("a NaN in a matrix never gives finite nonsense") {
  for (const int64_t n : sides) {
    for (const int corner : {0, 1, 2}) {
      const int64_t i = corner == 1 ? n - 1 : 0;
      const int64_t j = corner == 2 ? n - 1 : 0;
      INFO("n ", n, ", at ", i, ", ", j);
      const doubles a = spoiled(n, i, j, not_a_number);
      const doubles x = linalg::solve(a, constant<double>(n, 1));
      CHECK(holds(x(1, _, 0), 3, {1, not_a_number, not_a_number}));
      CHECK(std::isnan(linalg::inv(a)(1, 1, 0, 0).item()));
      CHECK(holds(linalg::det(a(1)), 3, {1, not_a_number, not_a_number}));
      CHECK(holds(linalg::cond(a(1), 1), 3, {1, not_a_number, not_a_number}));
      CHECK(std::isnan(linalg::qr(a).r(1, 1, 0, j).item()));
    }
    for (const double value : {double{not_a_number}, endless}) {
      const doubles a = spoiled(n, 2, 1, value);
      CHECK(throws<linalg_error>([&] { return linalg::cholesky(a); }, {fifth}));
      CHECK(throws<linalg_error>([&] { return linalg::svd(a); }, {"svd", fifth, "NaN"}));
      CHECK(throws<linalg_error>([&] { return linalg::eigh(a); }, {"eigh", fifth, "NaN"}));
      CHECK(throws<linalg_error>([&] { return linalg::eigvals(a); }, {"eigvals", fifth, "NaN"}));
    }
  }
}

TEST_CASE("the solvers name the shapes and arguments that they refuse") {
  using ga::shape_error;
  using ga::value_error;
  const doubles wide(ga::dims{2, 3});
  const doubles square(ga::dims{2, 2});
  const doubles line(3);
  CHECK(throws<shape_error>([&] { return linalg::inv(wide); }, {"inv", "(2, 3)", "square"}));
  CHECK(throws<shape_error>([&] { return linalg::det(wide); }, {"det", "square"}));
  CHECK(throws<shape_error>([&] { return linalg::cholesky(wide); }, {"cholesky", "square"}));
  CHECK(throws<shape_error>([&] { return linalg::eigh(wide); }, {"eigh", "square"}));
  CHECK(throws<shape_error>([&] { return linalg::eig(wide); }, {"eig", "square"}));
  CHECK(throws<shape_error>([&] { return linalg::cond(wide, 1); }, {"cond", "square"}));
  CHECK(throws<shape_error>([&] { return linalg::cond(wide(slice(0))); }, {"cond", "empty"}));
  CHECK(throws<shape_error>([&] { return linalg::matrix_power(wide, 1); }, {"matrix_power"}));
  CHECK(throws<shape_error>([&] { return linalg::qr(line); }, {"qr", "(3,)", "not a matrix"}));
  CHECK(throws<shape_error>([&] { return linalg::svd(line); }, {"svd", "(3,)"}));
  CHECK(throws<shape_error>([&] { return linalg::matrix_norm(line); }, {"matrix_norm", "(3,)"}));
  CHECK(throws<shape_error>([&] { return linalg::outer(line, wide); }, {"outer", "(2, 3)"}));
  CHECK(throws<shape_error>([&] { return linalg::solve(square, line); }, {"(2, 2)", "not (3,)"}));
  CHECK(throws<shape_error>([&] { return linalg::solve(square, line(0)); }, {"solve", "not ()"}));
  CHECK(
      throws<shape_error>([] { return linalg::solve(well_behaved(2), doubles(ga::dims{3, 2, 1})); },
                          {"solve", "do not broadcast"}));
  CHECK(
      throws<shape_error>([&] { return linalg::lstsq(wide, line); }, {"lstsq", "(2, 3)", "(3,)"}));
  CHECK(throws<value_error>([&] { return linalg::matrix_norm(wide, 3); }, {"matrix_norm: 3"}));
  CHECK(throws<value_error>([&] { return linalg::vector_norm(line, not_a_number); }, {"NaN"}));
  CHECK(throws<value_error>([] { return linalg::vector_norm(doubles(), -endless); }, {"empty"}));
  CHECK(throws<ga::index_error>([&] { return linalg::vector_norm(line, 2, 1); }, {"axis 1"}));
  CHECK(throws<value_error>([&] { return linalg::pinv(wide, {.rtol = -1}); }, {"pinv", "-1"}));
  CHECK(throws<value_error>([&] { return linalg::matrix_rank(wide, {.tol = 1, .rtol = 1}); },
                            {"not both"}));
  CHECK(throws<value_error>([] { return linalg::matrix_power(counting({2, 2}), -1); }, {"astype"}));
  if (!ga::detail::backend::has_eig) {
    CHECK(throws<ga::device_error>([&] { return linalg::eig(square); }, {"eig", "CUDA 12.6"}));
  }
}

TEST_CASE("lu_solve refuses pivots that lu_factor cannot have given") {
  for (const int64_t n : sides) {
    const doubles a = well_behaved(n);
    auto factors = linalg::lu_factor(a);
    const auto solve = [&] { return linalg::lu_solve(factors, a); };
    factors.pivots = tabulate<int>({2, n}, [=](int64_t i) { return i == n + 1 ? n : i % n; });
    CHECK(throws<ga::index_error>(solve, {"lu_solve", "matrix (1,)", "pivot"}));
    factors.pivots = counting(n);
    CHECK(throws<ga::shape_error>(solve, {"lu_solve", "pivots"}));
  }
}

TEST_CASE("a failed allocation changes nothing in a solver" * doctest::test_suite("repetitive")) {
  const setting_scope routes(ga::detail::settings().small_matrix_limit, 16);
  for (const int64_t n : {3, 33}) {
    const doubles a = well_behaved(n);
    for (const named_call& call : every_call()) {
      INFO(call.name, " of side ", n);
      CHECK(fails_cleanly([&](operands& o) { o.keep(call.run(a)); }, {2, 2}));
    }
    CHECK(fails_cleanly([&](operands& o) { o.keep(linalg::matrix_rank(a)); }, {2, 2}));
    CHECK(fails_cleanly([&](operands& o) { o.keep(linalg::vector_norm(a, 3, 1)); }, {2, 2}));
    CHECK(is_near(host_stack(a), host_stack(well_behaved(n)), 0));
  }
}

TEST_CASE("a graph refuses the calls that may wait, at any size") {
  const doubles a = well_behaved(3);
  for (const named_call& call : every_call()) {
    CHECK(throws<ga::value_error>([&] { return ga::graph([&] { call.run(a); }); },
                                  {call.name.c_str(), "a graph cannot record"}));
  }
}

TEST_CASE("a graph records norms and powers") {
  doubles a{{0, 0}, {0, 0}};
  doubles norm(ga::dims{});
  const ga::graph step([&] { norm = linalg::matrix_norm(linalg::matrix_power(a, 3), 1); });
  a.copy_from(std::vector<double>{1, 1, 0, 1});
  step.launch();
  CHECK(holds(norm, {}, {4}));
}

TEST_CASE("threads solve at once on streams of their own, also after trim_memory" *
          doctest::test_suite("repetitive")) {
  const auto calls = every_call();
  for (const int64_t n : sides) {
    const doubles a = on(ga::stream(), [&] { return well_behaved(n); });
    const auto run_all = [&] {
      std::vector<doubles> results;
      results.reserve(calls.size());
      for (const named_call& call : calls) results.push_back(call.run(a));
      return results;
    };
    const auto expected = run_all();
    ga::trim_memory();
    std::vector<std::vector<doubles>> found(4);
    on_threads(4, [&](int thread) { found[thread] = on(ga::stream(), run_all); });
    for (const auto& own : found) {
      for (std::size_t i = 0; i < calls.size(); ++i) {
        INFO(calls[i].name, " of side ", n);
        CHECK(holds(own[i], expected[i].shape(), expected[i].to_host(), {1e-10, 1e-10}));
      }
    }
  }
}

TEST_SUITE_END();
