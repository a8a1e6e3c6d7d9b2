#include <cmath>
#include <cstdint>

#include <gpuarray/sparse.hpp>

#include "support/allocation_failure.hpp"
#include "support/sparse.hpp"

using namespace support;
namespace sparse = ga::sparse;

namespace {

using doubles = ga::device_array<double>;
using options = sparse::solver_options<double>;

// Without drift it is symmetric and positive definite.
sparse::csr_matrix<double> chain(int64_t size, double drift = 0) {
  return sparse::diags<double>({-1 - drift, 2, -1 + drift}, {-1, 0, 1}, {size, size});
}

double norm_of(const doubles& v) {
  double norm = 0;
  for (const double element : v.to_host()) norm = std::hypot(norm, element);
  return norm;
}

sparse::solver_result<double> solve(bool by_cg, const sparse::csr_matrix<double>& a,
                                    const doubles& b, const options& given = {}) {
  auto result = by_cg ? sparse::cg(a, b, given) : sparse::gmres(a, b, given);
  CHECK(agrees(result.residual, norm_of(b - ga::matmul(a, result.x)), {1e-12}));
  return result;
}

}  // namespace

TEST_CASE("cg and gmres find a known solution at any scale") {
  for (const bool by_cg : {true, false}) {
    const auto a = chain(50, by_cg ? 0 : 0.3);
    for (const double scale : {1.0, 1e-200, 1e200}) {
      CAPTURE(by_cg);
      CAPTURE(scale);
      const auto exact = tabulate<double>(50, [&](int64_t i) { return noise(i) * scale; });
      const auto [x, iterations, converged, residual] =
          solve(by_cg, a, ga::matmul(a, exact), {.rtol = 1e-12, .max_iterations = 5000});
      CHECK(converged);
      CHECK(holds(x, {50}, exact.to_host(), {0, 1e-8 * scale}));
      CHECK(solve(by_cg, a, ga::matmul(a, exact), {.x0 = x}).iterations == 0);
    }
  }
}

TEST_CASE("cg and gmres accept no guess if the norm of b overflows") {
  const auto b = constant<double>(4, 1e308);
  const doubles guess = b / 2;
  CHECK_FALSE(sparse::cg(sparse::eye<double>(4), b, {.x0 = guess}).converged);
  CHECK_FALSE(sparse::gmres(sparse::eye<double>(4), b, {.x0 = guess}).converged);
}

TEST_CASE("cg and gmres take one step for each distinct eigenvalue") {
  auto a = sparse::eye<double>(30);
  a.values() = tabulate<double>(30, [](int64_t i) { return 1 + (i % 3); });
  const auto b = constant<double>(30, 1);
  const doubles diagonal = a.diagonal();
  const auto jacobi = [&](const doubles& r) { return r / diagonal; };
  for (const bool by_cg : {true, false}) {
    CHECK(solve(by_cg, a, b).iterations == 3);
    const auto at_once = solve(by_cg, a, b, {.preconditioner = jacobi});
    CHECK(at_once.iterations == 1);
    CHECK(at_once.converged);
    CHECK(solve(by_cg, a, b, {.atol = 6}).iterations == 0);
    CHECK(holds_only(solve(by_cg, a, doubles(30), {.x0 = b}).x, {30}, 0));
    CHECK(solve(by_cg, {}, {}).converged);
  }
  const auto by_callable = sparse::cg([&](const auto& x) { return diagonal * x; }, b);
  CHECK(follows(by_callable.x, {30}, [](int64_t i) { return 1 / (1.0 + (i % 3)); }, {1e-12}));
}

TEST_CASE("cg and gmres report what they cannot solve") {
  const auto b = tabulate<double>(200, noise);
  const auto singular = sparse::from_dense(doubles{{1, 0}, {0, 0}});
  for (const bool by_cg : {true, false}) {
    CAPTURE(by_cg);
    const auto cut_short = solve(by_cg, chain(200), b, {.max_iterations = 11, .restart = 4});
    CHECK_FALSE(cut_short.converged);
    CHECK(cut_short.iterations == 11);
    const auto too_fine =
        solve(by_cg, chain(20), b(slice(20)), {.rtol = 0, .max_iterations = 9999});
    CHECK(too_fine.iterations < 9999);
    CHECK(too_fine.residual < 1e-12);
    const auto unsolvable = solve(by_cg, singular, {1, 1});
    CHECK_FALSE(unsolvable.converged);
    CHECK(unsolvable.residual <= std::sqrt(2.0));
    CHECK_FALSE(solve(by_cg, chain(2), {1, not_a_number}).converged);
    CHECK_FALSE(solve(by_cg, chain(2), {1, infinity}).converged);
    CHECK_FALSE(solve(by_cg, chain(2) * 0, {1, 1}).converged);
  }
  const auto indefinite = sparse::from_dense(doubles{{1, 0}, {0, -1}});
  CHECK_FALSE(solve(true, indefinite, {1, 1}).converged);
  CHECK(holds(solve(false, indefinite, {1, 1}).x, {2}, {1, -1}, {1e-12}));
}

TEST_CASE("cg and gmres solve complex systems") {
  using z = ga::complex64;
  const ga::device_array<z> b{z{2, 1}, z{2, -1}};
  const auto hermitian = sparse::diags<z>({{0, -1}, 2, {0, 1}}, {-1, 0, 1}, {2, 2});
  CHECK(holds(sparse::cg(hermitian, b).x, {2}, {1, 1}, {1e-5}));
  const auto result = sparse::gmres(sparse::diags<z>({{0, 1}, 2}, {0, 1}, {2, 2}), b);
  CHECK(holds(result.x, {2}, {{5, -4}, {-1, -2}}, {1e-5}));
  CHECK(result.iterations == 2);
}

TEST_CASE("cg and gmres refuse bad problems") {
  const doubles b{1, 2};
  CHECK(throws<ga::shape_error>([&] { return sparse::cg(chain(3), b); }, {"cg", "(3, 3)", "(2,)"}));
  CHECK(throws<ga::shape_error>([&] { return sparse::cg(chain(2), b, {.x0 = doubles(3)}); }));
  CHECK(throws<ga::value_error>([&] { return sparse::cg(chain(2), b, {.rtol = -1}); }, {"rtol"}));
  CHECK(throws<ga::value_error>([&] { return sparse::gmres(chain(2), b, {.restart = 0}); }));
  const options shrinking{.preconditioner = [](const doubles&) { return doubles(1); }};
  CHECK(throws<ga::shape_error>([&] { return sparse::gmres(chain(2), b, shrinking); },
                                {"gmres", "preconditioner", "(1,)"}));
}

TEST_CASE("a failed allocation changes nothing in cg or gmres" *
          doctest::test_suite("repetitive")) {
  const auto a = chain(6);
  const auto b = counting<double>(6);
  const doubles diagonal = a.diagonal();
  const options given{
      .x0 = b, .max_iterations = 3, .restart = 2, .preconditioner = [&](const doubles& r) {
        return r / diagonal;
      }};
  CHECK(fails_cleanly([&](operands& o) { o.keep(sparse::cg(a, b, given).x); }, 1));
  CHECK(fails_cleanly([&](operands& o) { o.keep(sparse::gmres(a, b, given).x); }, 1));
  CHECK(follows(b, 6, [](int64_t i) { return i; }));
}
