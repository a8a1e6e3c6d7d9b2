// Every factorisation rebuilds its input, on drawn shapes, layouts and types.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <gpuarray/linalg.hpp>

#include "support/matrices.hpp"
#include "support/property.hpp"

using namespace support;
namespace linalg = ga::linalg;

namespace {

// Blocks on the diagonal, and around them elements whose squares are barely `float`s.
host_stack weakly_coupled(const host_stack& a) {
  return {a.count, a.rows, a.cols, [&](int64_t k, int64_t i, int64_t j) {
            return a(k, i, j) * (i / 5 == j / 5 ? 1 : 1e-23);
          }};
}

// Sides and stacks that reach our own tasks, the batched routines and the loops over a library.
class problem {
 public:
  problem(trial& drawn, double epsilon) : t(drawn) {
    const ga::dims stacks[] = {{}, {}, {1}, {3}, {2, 1, 2}, {9}, {3, 4}, {0}};
    stack = stacks[t.below(t.one_in(4) ? 8 : 7)];
    m = side();
    n = t.one_in(3) ? m : side();
    if (std::max(m, n) <= 8 && t.one_in(8)) stack = {131};
    count = stack.product();
    allowed = 8 * epsilon * static_cast<double>(std::max(m, n) + 2);
    t.note("stack ", stack, ", m ", m, ", n ", n, ", epsilon ", epsilon);
  }

  [[nodiscard]] ga::dims shape(const ga::dims& each) const {
    ga::dims result = stack;
    for (const int64_t extent : each) result.push_back(extent);
    return result;
  }

  host_stack noise(int64_t rows, int64_t cols) {
    return noise_stack(count, rows, cols, t.between(0, 1 << 20));
  }

  // Often of low rank, or so large or small that its squares do not fit in `float`.
  host_stack awkward(int64_t rows, int64_t cols) {
    const int64_t kind = t.between(0, 8);
    t.note("kind ", kind);
    if (kind == 0) return 0 * noise(rows, cols);
    if (kind == 1) return {count, rows, cols, [](int64_t, int64_t, int64_t) { return 1.0; }};
    if (kind == 2) return noise(rows, 2) * noise(2, cols);
    if (kind == 5) return weakly_coupled(noise(rows, cols));
    return (kind == 3 ? 1e25 : kind == 4 ? 1e-25 : 1) * noise(rows, cols);
  }

  // The matrices as a view with drawn strides.
  template <class T>
  ga::device_view<const T> place(const host_stack& a) {
    const int64_t layout = t.between(0, 4);
    t.note("layout ", layout);
    const auto from = [&](int64_t rows, int64_t cols, const auto& formula) {
      return host_stack(count, rows, cols, formula).on_device<T>(shape({rows, cols}));
    };
    if (layout == 0) {
      return from(a.cols, a.rows, [&](int64_t k, int64_t i, int64_t j) { return a(k, j, i); }).mT();
    }
    if (layout == 1) {
      return from(a.rows, 2 * a.cols, [&](int64_t k, int64_t i, int64_t j) {
        return j % 2 == 1 ? a(k, i, j / 2) : not_a_number;
      })(ellipsis, slice(1, _, 2));
    }
    if (layout == 2) {
      host_stack reversed = a;
      std::reverse(reversed.values.begin(), reversed.values.end());
      return ga::flip(reversed.on_device<T>(shape({a.rows, a.cols})));
    }
    return a.on_device<T>(shape({a.rows, a.cols}));
  }

  void expect(const char* what, const verdict& found) {
    if (outcome && !found) outcome = {text(what, ": ", found)};
  }

  void expect_shape(const ga::dims& found, const ga::dims& each) {
    if (found != shape(each)) expect("shape", {text(found, ", not ", shape(each))});
  }

  // Backward error: the residual is small beside the terms that make it up.
  void expect_solution(const char* what, const host_stack& a, const host_stack& x,
                       const host_stack& b) {
    expect(what, is_near(a * x, b, allowed * a.largest() * x.largest()));
  }

  void expect_sorted(const host_stack& values, double direction) {
    for (int64_t k = 0; k < values.count; ++k) {
      for (int64_t i = 1; i < values.rows; ++i) {
        if (direction * (values(k, i) - values(k, i - 1)).real() < 0) expect("order", {"wrong"});
      }
    }
  }

  trial& t;
  ga::dims stack;
  int64_t count = 0;
  int64_t m = 0;
  int64_t n = 0;
  double allowed = 0;
  verdict outcome;

 private:
  int64_t side() {
    return t.one_in(25) ? 0 : t.pick({1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 20, 33, 34, 41});
  }
};

template <class T>
struct systems {
  static void check(problem& p) {
    const auto a = p.place<T>(p.noise(p.m, p.m));
    const auto b = p.place<T>(p.noise(p.m, p.n));
    const host_stack matrix(a);
    const host_stack sides(b);
    const auto x = linalg::solve(a, b);
    p.expect_shape(x.shape(), {p.m, p.n});
    p.expect_solution("solve", matrix, host_stack(x), sides);
    p.expect_solution("inv", matrix, host_stack(linalg::inv(a)), identities(1, p.m));

    const auto factors = linalg::lu_factor(a);
    const auto v = noise_stack(1, p.m, 1, 5).on_device<T>(p.m);
    const auto y = linalg::lu_solve(factors, v);
    p.expect_shape(y.shape(), p.m);
    p.expect_solution("lu_solve", matrix, host_stack(y, 1), host_stack(v, 1));

    const auto shared = noise_stack(1, p.m, p.m, 6).on_device<T>({p.m, p.m});
    p.expect_solution("one matrix", host_stack(shared), host_stack(linalg::solve(shared, b)),
                      sides);
    p.expect("a", is_near(host_stack(a), matrix, 0));
    p.expect("b", is_near(host_stack(b), sides, 0));
  }
};

// L U, with the swaps undone.
host_stack from_lu(const host_stack& lu, const host_stack& pivots) {
  const host_stack l(lu.count, lu.rows, pivots.rows, [&](int64_t k, int64_t i, int64_t j) {
    return i > j ? lu(k, i, j) : i == j ? 1.0 : 0.0;
  });
  const host_stack u(lu.count, pivots.rows, lu.cols,
                     [&](int64_t k, int64_t i, int64_t j) { return i <= j ? lu(k, i, j) : 0.0; });
  const host_stack product = l * u;
  return {lu.count, lu.rows, lu.cols, [&](int64_t k, int64_t i, int64_t j) {
            for (int64_t c = 0; c < pivots.rows; ++c) {
              const auto other = static_cast<int64_t>(pivots(k, c).real());
              i = i == c ? other : i == other ? c : i;
            }
            return product(k, i, j);
          }};
}

template <class T>
struct triangles {
  static void check(problem& p) {
    const auto any = p.place<T>(p.noise(p.m, p.n));
    const auto [lu, pivots] = linalg::lu_factor(any);
    p.expect_shape(pivots.shape(), std::min(p.m, p.n));
    p.expect("lu",
             is_near(from_lu(host_stack(lu), host_stack(pivots, 1)), host_stack(any), p.allowed));

    const bool is_lower = p.t.one_in(2);
    const auto half = is_lower ? linalg::lower : linalg::upper;
    const host_stack sides(any);
    const host_stack matrix = sides * adjoint(sides) + identities(1, p.m);
    const auto a = p.place<T>(triangle_of(matrix, is_lower, not_a_number));
    const auto factor = linalg::cholesky(a, half);
    p.expect_shape(factor.shape(), {p.m, p.m});
    const host_stack found(factor);
    const host_stack l = is_lower ? found : adjoint(found);
    p.expect("zeros", is_near(l, triangle_of(l, true), 0));
    p.expect("cholesky", is_near(l * adjoint(l), matrix, p.allowed * matrix.largest()));

    const auto given = p.place<T>(triangle_of(found, is_lower, not_a_number));
    p.expect_solution("cho_solve", matrix, host_stack(linalg::cho_solve(given, any, half)), sides);
    p.expect_solution("solve_triangular", found,
                      host_stack(linalg::solve_triangular(given, any, half)), sides);
  }
};

template <class T>
struct orthogonal_factors {
  static void check(problem& p) {
    const auto a = p.place<T>(p.awkward(p.m, p.n));
    const host_stack matrix(a);
    const double allowed = p.allowed * matrix.largest();
    const bool is_complete = p.t.one_in(2);
    const auto mode = is_complete ? linalg::complete : linalg::reduced;
    const int64_t shorter = std::min(p.m, p.n);
    const int64_t left = is_complete ? p.m : shorter;
    const int64_t right = is_complete ? p.n : shorter;

    const auto [q, r] = linalg::qr(a, mode);
    p.expect_shape(q.shape(), {p.m, left});
    p.expect_shape(r.shape(), {left, p.n});
    p.expect("q", is_orthonormal(host_stack(q), p.allowed));
    p.expect("r", is_near(host_stack(r), triangle_of(host_stack(r), false), 0));
    p.expect("qr", is_near(host_stack(q) * host_stack(r), matrix, allowed));

    const auto [u, s, vh] = linalg::svd(a, mode);
    p.expect_shape(u.shape(), {p.m, left});
    p.expect_shape(s.shape(), shorter);
    p.expect_shape(vh.shape(), {right, p.n});
    const host_stack values(s, 1);
    const double spread = p.allowed * values.largest();
    p.expect_sorted(values, -1);
    p.expect("u", is_orthonormal(host_stack(u), p.allowed));
    p.expect("vh", is_orthonormal(adjoint(host_stack(vh)), p.allowed));
    p.expect("svd", is_near(host_stack(u) * diagonals(values, left, right) * host_stack(vh), matrix,
                            spread));
    p.expect("svdvals", is_near(host_stack(linalg::svdvals(a), 1), values, spread));
    p.expect("a", is_near(host_stack(a), matrix, 0));
  }
};

template <class T>
struct eigenpairs {
  static void check(problem& p) {
    const auto any = p.place<T>(p.awkward(p.m, p.m));
    const host_stack general(any);
    const host_stack matrix = general + adjoint(general);
    const bool is_lower = p.t.one_in(2);
    const auto half = is_lower ? linalg::lower : linalg::upper;
    const auto a = p.place<T>(triangle_of(matrix, is_lower, not_a_number));
    const auto [w, v] = linalg::eigh(a, half);
    p.expect_shape(w.shape(), p.m);
    p.expect_shape(v.shape(), {p.m, p.m});
    const host_stack values(w, 1);
    const host_stack vectors(v);
    const double allowed = p.allowed * values.largest();
    p.expect_sorted(values, 1);
    p.expect("vectors", is_orthonormal(vectors, p.allowed));
    p.expect("eigh", is_near(matrix * vectors, vectors * diagonals(values, p.m, p.m), allowed));
    p.expect("eigvalsh", is_near(host_stack(linalg::eigvalsh(a, half), 1), values, allowed));
    if (!ga::detail::backend::has_eig) return;

    const auto pairs = linalg::eig(any);
    const host_stack columns(pairs.eigenvectors);
    const host_stack lengths = triangle_of(triangle_of(adjoint(columns) * columns, true), false);
    p.expect("lengths", is_near(lengths, identities(1, p.m), p.allowed));
    p.expect("eig", is_near(general * columns,
                            columns * diagonals(host_stack(pairs.eigenvalues, 1), p.m, p.m),
                            p.allowed * general.largest() * static_cast<double>(p.m)));
  }
};

// For symmetric matrices too large to multiply in the host's plain loops.
template <class T>
verdict decomposes(const ga::device_array<T>& a) {
  using view = ga::device_view<const T>;
  const int64_t n = a.shape(0);
  const double allowed = 8 * epsilon_of<T> * static_cast<double>(n);
  const auto product = [](const view& x, const view& y) {
    return host_stack(ga::matmul(x, y).eval());
  };
  const auto [w, v] = linalg::eigh(a);
  const auto [u, s, vh] = linalg::svd(a);
  const double spread = allowed * host_stack(s, 1).largest();
  for (const verdict& found :
       {is_near(product(v.T(), v), identities(1, n), allowed),
        is_near(product(u.T(), u), identities(1, n), allowed),
        is_near(product(vh.T(), vh), identities(1, n), allowed),
        is_near(product((v * w).eval(), v.T()), host_stack(a), spread),
        is_near(product((u * s).eval(), vh), host_stack(a), spread),
        is_near(host_stack(linalg::eigvalsh(a), 1), host_stack(w, 1), spread),
        is_near(host_stack(linalg::svdvals(a), 1), host_stack(s, 1), spread)}) {
    if (!found) return found;
  }
  return {};
}

template <template <class> class Property>
void for_all_types() {
  for_all({4, 0}, [](trial& t) {
    const std::size_t type = t.below(4);
    t.note("type ", type);
    problem p(t, type % 2 == 0 ? epsilon_of<float> : epsilon_of<double>);
    const int64_t limit = t.one_in(2) ? 32 : 64;
    t.note("library beyond ", limit);
    const setting_scope routes(ga::detail::settings().small_matrix_limit, limit);
    const std::array checks{Property<float>::check, Property<double>::check,
                            Property<ga::complex64>::check, Property<ga::complex128>::check};
    checks[type](p);
    return p.outcome;
  });
}

void check_underflow(int64_t n) {
  const host_stack any(noise_stack(1, n, n, 3).on_device<float>({n, n}));
  const host_stack both = any + adjoint(any);
  const auto graded = [&](int64_t k, int64_t i, int64_t j) {
    return both(k, i, j) * std::pow(1e-13, static_cast<double>(i + j) / static_cast<double>(n));
  };
  const auto blocks = [](int64_t, int64_t i, int64_t j) { return i / 20 == j / 20 ? 2.0 : 1.0; };
  const auto ones = [](int64_t, int64_t, int64_t) { return 1.0; };
  int kind = 0;
  for (const host_stack& matrix :
       {weakly_coupled(both), 1e-12 * weakly_coupled(both), host_stack(1, n, n, graded),
        host_stack(1, n, n, blocks), host_stack(1, n, n, ones)}) {
    INFO("side ", n, ", kind ", kind);
    CHECK(decomposes(matrix.on_device<float>({n, n})));
    CHECK(decomposes(matrix.on_device<double>({n, n})));
    ++kind;
  }
}

}  // namespace

TEST_SUITE_BEGIN("solvers");

TEST_CASE("solve, inv and lu_solve leave small residuals") { for_all_types<systems>(); }

TEST_CASE("triangular factors rebuild the matrix, and solve with it") {
  for_all_types<triangles>();
}

TEST_CASE("qr and svd give orthonormal factors that rebuild the matrix") {
  for_all_types<orthogonal_factors>();
}

TEST_CASE("eigh and eig give eigenpairs") { for_all_types<eigenpairs>(); }

TEST_CASE("underflow does not spoil the eigenpairs or the SVD of a large matrix") {
  check_underflow(95);
}

// Under initcheck, cuSOLVER does not finish one SVD of this size in five minutes.
TEST_CASE("underflow does not spoil those of a larger one" * doctest::test_suite("repetitive")) {
  check_underflow(176);
}

TEST_SUITE_END();
