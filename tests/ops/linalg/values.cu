// The solvers' values, beside NumPy's and SciPy's.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

#include <gpuarray/linalg.hpp>

#include "numpy/records.hpp"
#include "support/complex.hpp"
#include "support/files.hpp"
#include "support/matrices.hpp"

using namespace support;
namespace linalg = ga::linalg;

namespace {

using doubles = ga::device_array<double>;
using numbers = std::vector<ga::complex128>;

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr tolerance tight{1e-12, 1e-12};

constexpr numpy::record records[] = {
#include "numpy/linalg.inc"
};

host_stack sample(int64_t rows, int64_t cols) {
  return {1, rows, cols, [=](int64_t, int64_t i, int64_t j) {
            const auto k = static_cast<double>((i * cols) + j + 1);
            return ga::complex128(std::sin(k * k), std::cos(3 * k * k));
          }};
}

template <class... Arrays>
numbers listed(const Arrays&... arrays) {
  numbers all;
  for (const numbers& part : {host_stack(arrays, 0).values...}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

// Eigenvalues come in any order.
numbers sorted_parts(const numbers& values) {
  std::vector<double> parts;
  parts.reserve(2 * values.size());
  for (const auto value : values) parts.push_back(value.real());
  for (const auto value : values) parts.push_back(value.imag());
  std::sort(parts.begin(), parts.begin() + std::ssize(values));
  std::sort(parts.begin() + std::ssize(values), parts.end());
  return {parts.begin(), parts.end()};
}

struct recorded_values {
  std::string group;
  double relative;

  void operator()(const std::string& name, const numbers& found) const {
    INFO(group, " ", name);
    const auto words = numpy::look_up(records, group, name);
    REQUIRE(words.size() == 2 * found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      const ga::complex128 wanted(std::stod(words[2 * i]), std::stod(words[(2 * i) + 1]));
      INFO(wrong_element(i, found[i], wanted));
      CHECK(agrees(found[i], wanted, {relative, relative / 10}));
    }
  }
};

template <class T>
void check_records(int64_t n, const recorded_values& expect) {
  using view = ga::device_view<const T>;
  const view a = sample(n, n).on_device<T>({n, n});
  const view tall = sample(n + 2, n).on_device<T>({n + 2, n});
  const view b = sample(n, 1).on_device<T>(n);
  const view dominant =
      (sample(n, n) + 2 * static_cast<double>(n) * identities(1, n)).on_device<T>({n, n});

  expect("solve", listed(linalg::solve(a.T(), b)));
  expect("inv", listed(linalg::inv(a)(1)));
  expect("det", listed(linalg::det(a)));
  const auto [sign, logabsdet] = linalg::slogdet(a);
  expect("slogdet", listed(sign, logabsdet));
  const auto [lu, pivots] = linalg::lu_factor(a);
  expect("lu", listed(lu(-1)));
  expect("pivots", listed(pivots));
  expect("cholesky", listed(linalg::cholesky(dominant)(-1)));
  expect("cho_solve", listed(linalg::cho_solve(dominant, b)));
  expect("solve_triangular", listed(linalg::solve_triangular(dominant, b)));
  const auto [q, r] = linalg::qr(tall);
  expect("q", listed(q(-1)));
  expect("r", listed(linalg::diagonal(r)));
  expect("eigvalsh", listed(linalg::eigvalsh(a, linalg::upper)));
  if (ga::detail::backend::has_eig) expect("eigvals", sorted_parts(listed(linalg::eigvals(a))));
  const auto fit = linalg::lstsq(tall, sample(n + 2, 1).on_device<T>(n + 2));
  CHECK(fit.rank == n);
  expect("singular_values", listed(fit.singular_values));
  expect("lstsq", listed(fit.solution, fit.residuals));
  expect("pinv", listed(linalg::pinv(tall.T())(1)));

  numbers powers;
  for (const int power : {-3, -1, 0, 1, 2, 5, 6}) {
    powers.emplace_back(linalg::matrix_power(a, power)(1, 0).item());
  }
  expect("powers", powers);
  numbers conditions;
  numbers norms;
  const linalg::matrix_order orders[] = {linalg::frobenius, linalg::nuclear, 1, -1, 2, -2,
                                         endless,           -endless};
  for (const auto& order : orders) {
    conditions.emplace_back(linalg::cond(a, order).item());
    norms.emplace_back(linalg::matrix_norm(tall, order).item());
  }
  expect("cond", conditions);
  expect("matrix_norm", norms);
  norms.clear();
  for (const double order : {0.0, 1.0, 2.0, 3.0, 0.5, -1.0, -2.5, endless, -endless}) {
    norms.emplace_back(linalg::vector_norm(tall, order).item());
  }
  expect("vector_norm", norms);
}

}  // namespace

TEST_SUITE_BEGIN("solvers");

TEST_CASE("the solvers give NumPy's and SciPy's values") {
  for (const int64_t n : {3, 17}) {
    check_records<double>(n, {text("real ", n), 1e-9});
    check_records<ga::complex64>(n, {text("complex ", n), 1e-3});
  }
}

TEST_CASE("solve takes a right side of one axis for a vector, and broadcasts stacks") {
  const doubles a{{{2, 0}, {0, 2}}, {{4, 0}, {0, 4}}};
  CHECK(holds(linalg::solve(a, doubles{4, 8}), {2, 2}, {2, 4, 1, 2}));
  const doubles b{{2, 4}, {8, 16}};
  CHECK(holds(linalg::solve(a, b), {2, 2, 2}, {1, 2, 4, 8, 0.5, 1, 2, 4}));
  CHECK(holds(linalg::solve(a(_, newaxis), b(_, _, newaxis)), {2, 2, 2, 1},
              {1, 2, 4, 8, 0.5, 1, 2, 4}));
  CHECK(holds(linalg::det(ga::broadcast_to(a, {2, 2, 2, 2})), {2, 2}, {4, 16, 4, 16}));
}

TEST_CASE("the solvers take expressions, and promote as NumPy does") {
  const ga::device_array<int> whole{{2, 1}, {1, 1}};
  const ga::device_array<float> b{3, 2};
  CHECK(holds(linalg::solve(whole * 2, b), 2, {0.5, 0.5}));
  CHECK(holds(linalg::matrix_power(whole, 3), {2, 2}, {13, 8, 8, 5}));
  CHECK(holds(linalg::inv(tabulate<ga::half>({1, 1}, [](int64_t) { return 4; })), {1, 1}, {0.25}));
  static_assert(has_elements<decltype(linalg::solve(whole, b)), double>);
  static_assert(has_elements<decltype(linalg::matrix_power(whole, 3)), int>);
  static_assert(has_elements<decltype(linalg::inv(ga::device_array<ga::half>())), float>);
  static_assert(has_elements<decltype(linalg::eigvals(b)), ga::complex64>);
  static_assert(has_elements<decltype(linalg::svdvals(ga::device_array<ga::complex64>())), float>);
}

TEST_CASE("eigh reads one triangle, and does not conjugate it") {
  const auto [w, v] = linalg::eigh(ga::to_device(numbers{2, 1i, -1i, 2}, {2, 2}));
  CHECK(holds(w, 2, {1, 3}, tight));
  const host_stack vectors(v);
  CHECK(agrees(vectors(0, 1, 0) / vectors(0, 0, 0), 1i, tight));
  CHECK(agrees(vectors(0, 1, 1) / vectors(0, 0, 1), -1i, tight));
  const doubles lopsided{{2, 99}, {1, 2}};
  CHECK(holds(linalg::eigh(lopsided).eigenvalues, 2, {1, 3}, tight));
  CHECK(holds(linalg::eigh(lopsided, linalg::upper).eigenvalues, 2, {-97, 101}, tight));
}

TEST_CASE("qr is reduced and svd is complete, unless told otherwise") {
  const doubles tall{{1, 2}, {3, 4}, {5, 6}};
  CHECK(linalg::qr(tall).q.shape() == ga::dims{3, 2});
  CHECK(linalg::svd(tall).u.shape() == ga::dims{3, 3});
  CHECK(holds(linalg::svd(doubles(ga::dims{2, 0})).u, {2, 2}, {1, 0, 0, 1}));
}

TEST_CASE("det overflows only if its result does") {
  const doubles graded{{1e200, 0, 0}, {0, 1e200, 0}, {0, 0, -1e-300}};
  CHECK(holds(linalg::det(graded), {}, {-1e100}, tight));
  const auto huge = graded(slice(2), slice(2));
  CHECK(holds(linalg::det(huge), {}, {endless}));
  CHECK(holds(linalg::slogdet(huge).logabsdet, {}, {400 * std::log(10.0)}, tight));
  CHECK(holds(linalg::det(doubles(ga::dims{2, 0, 0})), 2, {1, 1}));
  CHECK(holds(linalg::det(doubles(ga::dims{0, 2, 2})), 0, {}));
}

TEST_CASE("lstsq, pinv and matrix_rank pass over negligible singular values") {
  const doubles dependent{{1, 1}, {2, 2}, {3, 3}};
  const auto [x, residuals, rank, values] = linalg::lstsq(dependent, doubles{2, 4, 6});
  CHECK(holds(x, 2, {1, 1}, tight));
  CHECK(holds(residuals, 0, {}));
  CHECK(rank == 1);
  CHECK(holds(values, 2, {std::sqrt(28.0), 0}, tight));

  const doubles graded{{{4, 0}, {0, 0.25}}, {{0, 0}, {0, 0}}, {{0, 2}, {0, 0}}};
  CHECK(holds(linalg::matrix_rank(graded), 3, {2, 0, 1}));
  CHECK(holds(linalg::matrix_rank(graded, {.tol = 3}), 3, {1, 0, 0}));
  CHECK(holds(linalg::matrix_rank(graded, {.rtol = 0.1}), 3, {1, 0, 1}));
  CHECK(holds(linalg::matrix_rank(doubles{0, 3}), {}, {1}));
  CHECK(holds(linalg::pinv(graded), {3, 2, 2}, {0.25, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0.5, 0}, tight));
  CHECK(holds(linalg::pinv(graded(0), {.rtol = 0.1}), {2, 2}, {0.25, 0, 0, 0}, tight));
  CHECK(linalg::lstsq(graded(0), doubles{1, 1}, {.rcond = 0.1}).rank == 1);
  for (const int64_t n : {7, 40, 80}) {
    const host_stack left(noise_stack(1, n, 3, 1).on_device<double>({n, 3}));
    CHECK(holds(linalg::matrix_rank((left * adjoint(left)).on_device<float>({n, n})), {}, {3}));
  }
}

TEST_CASE("lstsq takes several right sides, and wide and empty matrices") {
  const auto fit = linalg::lstsq(doubles{{1}, {1}}, doubles{{1, 0}, {3, 4}});
  CHECK(holds(fit.solution, {1, 2}, {2, 2}, tight));
  CHECK(holds(fit.residuals, 2, {2, 8}, tight));
  CHECK(holds(linalg::lstsq(doubles{{3, 4}}, doubles{25}).solution, 2, {3, 4}, tight));
  CHECK(holds(linalg::lstsq(doubles(ga::dims{0, 2}), doubles()).solution, 2, {0, 0}));
  CHECK(holds(linalg::lstsq(doubles(ga::dims{2, 0}), doubles{3, 4}).residuals, 1, {25}));
  CHECK(holds(linalg::pinv(doubles(ga::dims{2, 0, 3})), {2, 3, 0}, {}));
  CHECK(holds(linalg::matrix_rank(doubles(ga::dims{2, 0, 3})), 2, {0, 0}));
}

TEST_CASE("lstsq fits Longley's ill-conditioned data (needs GPUARRAY_DATA)" *
          doctest::skip(no_data())) {
  std::ifstream file(public_file("tables/longley.csv"));
  std::string header;
  std::getline(file, header);
  std::vector<double> cells;
  for (double cell = 0; file >> cell; file.ignore()) cells.push_back(cell);
  const auto table = ga::to_device(cells, {16, 8});
  const auto design = tabulate<double>({16, 7}, [&](int64_t i) {
    return i % 7 == 0 ? 1 : cells[static_cast<std::size_t>((i / 7 * 8) + (i % 7) + 1)];
  });
  CHECK(holds(linalg::lstsq(design, table(_, 1)).solution(0), {}, {-3482258.6346}, {1e-9}));
}

TEST_CASE("vector_norm neither overflows nor underflows") {
  using floats = ga::device_array<float>;
  const floats rows{{3e20, 4e20},   {3e-25, 4e-25},           {0, 0},
                    {1, infinity},  {infinity, not_a_number}, {9e11, 1.2e12},
                    {6e-13, 8e-13}, {9e-13, 1.2e-12}};
  CHECK(holds(linalg::vector_norm(rows, 2, 1), 8,
              {5e20, 5e-25, 0, infinity, not_a_number, 1.5e12, 1e-12, 1.5e-12}, {1e-6}));
  const auto some = rows(slice(5));
  CHECK(holds(linalg::vector_norm(some, 3, 1), 5,
              {4.497941e20, 4.497941e-25, 0, infinity, not_a_number}, {1e-6}));
  CHECK(holds(linalg::vector_norm(some, -2, 1), 5, {2.4e20, 2.4e-25, 0, 1, not_a_number}, {1e-6}));
  CHECK(holds(linalg::vector_norm(some, endless, 1), 5, {4e20, 4e-25, 0, infinity, not_a_number}));
  CHECK(holds(linalg::vector_norm(doubles{{3e200, 4e200}, {3e-200, 4e-200}}, 2, -1), 2,
              {5e200, 5e-200}, {1e-15}));
}

TEST_CASE("norms take axes, stacks and keepdims") {
  const doubles a{{{3, 4}, {0, 0}}, {{0, -6}, {8, 0}}};
  CHECK(holds(linalg::vector_norm(a), {}, {std::sqrt(125.0)}, tight));
  CHECK(holds(linalg::vector_norm(a, 1, {0, 2}, ga::keepdims), {1, 2, 1}, {13, 8}));
  CHECK(holds(linalg::vector_norm(a, 0, ga::keepdims), {1, 1, 1}, {4}));
  CHECK(holds(linalg::vector_norm(doubles(), 3), {}, {0}));
  CHECK(holds(linalg::vector_norm(constant<double>(90000, 2), 4), {}, {std::sqrt(1200.0)}, tight));
  CHECK(holds(linalg::matrix_norm(a), 2, {5, 10}));
  CHECK(holds(linalg::matrix_norm(a, linalg::nuclear, ga::keepdims), {2, 1, 1}, {5, 14}, tight));
  CHECK(holds(linalg::matrix_norm(a, -1), 2, {3, 6}));
}

TEST_CASE("linalg has the Array API standard's spellings, over the last two axes") {
  auto stack = counting<double>({2, 2, 2});
  CHECK(holds(linalg::matrix_transpose(stack), {2, 2, 2}, {0, 2, 1, 3, 4, 6, 5, 7}));
  CHECK(holds(linalg::diagonal(stack), {2, 2}, {0, 3, 4, 7}));
  CHECK(holds(linalg::diagonal(stack, -1), {2, 1}, {2, 6}));
  CHECK(holds(linalg::trace(stack), 2, {3, 11}));
  CHECK(holds(linalg::trace(stack, 1), 2, {1, 5}));
  const doubles x{1, 2};
  CHECK(holds(linalg::vecdot(stack, x), {2, 2}, {2, 8, 14, 20}));
  CHECK(holds(linalg::tensordot(x, stack, 1), {2, 2}, {8, 11, 14, 17}));
  CHECK(holds(linalg::cross(doubles{1, 2, 3}, doubles{4, 5, 6}), 3, {-3, 6, -3}));
  CHECK(holds(linalg::matmul(stack, x), {2, 2}, {2, 8, 14, 20}));
  CHECK(holds(linalg::outer(x, x), {2, 2}, {1, 2, 2, 4}));
}

TEST_SUITE_END();
