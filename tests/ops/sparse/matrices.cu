#include <cstdint>
#include <utility>

#include <gpuarray/sparse.hpp>

#include "support/allocation_failure.hpp"
#include "support/property.hpp"
#include "support/sparse.hpp"

using namespace support;
namespace sparse = ga::sparse;

namespace {

using floats = ga::device_array<float>;

sparse::csr_matrix<float> single(int64_t row, int64_t col, const ga::dims& shape = {2, 3}) {
  return sparse::from_coo(index_array{row}, index_array{col}, floats{1}, shape);
}

struct with_matrix : operands {
  sparse::csr_matrix<float> a = sparse::from_dense(x);

  // A matrix keeps its order by columns even if the call that made it then fails, which would count
  // as memory in use.
  explicit with_matrix(const ga::dims& shape) : operands(shape) { static_cast<void>(a.T()); }

  [[nodiscard]] description describe() const {
    description parts = operands::describe();
    parts["the matrix"] = bytes_in_array(a.to_dense());
    return parts;
  }
};

}  // namespace

TEST_CASE("a sparse matrix sorts its entries and adds up duplicates") {
  const auto a =
      sparse::from_csr(index_array{0, 3, 3}, index_array{1, 0, 1}, floats{1, 5, 2}, {2, 2});
  CHECK(holds(a.to_dense(), {2, 2}, {5, 3, 0, 0}));
  CHECK(holds(a.indptr(), {3}, {0, 2, 2}));
  CHECK(holds(a.indices(), {2}, {0, 1}));
  CHECK(holds(a.values(), {2}, {5, 3}));

  const auto b = sparse::from_coo(ga::device_array{2, 0, 1, 0}, index_array{0, 1, 1, 0},
                                  floats{4, 1, 3, 2}, {3, 2});
  CHECK(holds(ga::matmul(b, floats{1, 10}).eval(), {3}, {12, 30, 4}));
  CHECK(holds(b.diagonal(), {2}, {2, 3}));
  CHECK(holds(b.diagonal(-2), {1}, {4}));
  CHECK(b.diagonal(INT64_MIN).size() == 0);
}

TEST_CASE("sparse matrices from diagonals and dense arrays") {
  CHECK(holds(sparse::diags<float>({-1, 2, 7}, {-1, 0, 2}, {3, 4}).to_dense(), {3, 4},
              {2, 0, 7, 0, -1, 2, 0, 7, 0, -1, 2, 0}));
  CHECK(holds(sparse::eye<float>(2, 3, 1).to_dense(), {2, 3}, {0, 1, 0, 0, 0, 1}));
  CHECK(sparse::diags<float>({0, 1}, {0, 1}, {2, 2}).nnz() == 1);
  const auto a = sparse::from_dense(floats{{0, not_a_number}, {-0.F, 0}, {3, 0}}.T());
  CHECK(a.nnz() == 2);
  CHECK(holds(a.to_dense(), {2, 3}, {0, 0, 3, not_a_number, 0, 0}));
}

TEST_CASE("sparse arithmetic has NumPy's types and SciPy's entries") {
  const auto a = sparse::eye<float>(2);
  CHECK((a - a).nnz() == 0);
  CHECK((a * 0).nnz() == 2);
  CHECK(holds((-(2 * a) / 4).values(), {2}, {-0.5, -0.5}));
  const sparse::csr_matrix<int> whole;
  CHECK(has_elements<decltype(a * 2.0), float>);
  CHECK(has_elements<decltype(whole / 2), double>);
  CHECK(has_elements<decltype(whole + a), double>);
  CHECK(has_elements<decltype(ga::matmul(a, ga::device_array<ga::complex64>())), ga::complex64>);
  CHECK(is_matrix(sparse::csr_matrix<float>().T(), {0, 0}, [](int64_t, int64_t) { return 0; }));
}

TEST_CASE("a sparse matrix is a value") {
  auto a = single(0, 1);
  const auto copy = a;
  const auto product = ga::matmul(a, floats{1, 10, 100});
  a.values() *= 3;
  CHECK(holds(copy.values(), {1}, {1}));
  a = single(1, 2);
  CHECK(holds(product.eval(), {2}, {30, 0}));
  const auto moved = std::move(a);
  CHECK(a.shape() == ga::dims{0, 0});  // NOLINT(bugprone-use-after-move)
}

TEST_CASE("indices take 32 bits where they fit") {
  CHECK(pattern_of(single(0, 1))->columns().itemsize == 4);
  const int64_t far = int64_t{1} << 40;
  CHECK(holds((single(1, far, {2, far + 1}) * 2).indices(), {1}, {far}));
}

TEST_CASE("bad sparse matrices are refused") {
  CHECK(throws<ga::index_error>([] { return single(2, 0); }, {"row 2 of entry 0", "(2, 3)"}));
  CHECK(throws<ga::index_error>([] { return single(0, -1); }, {"column -1"}));
  CHECK(throws<ga::index_error>([] { return single(0, 0, {0, 0}); }));
  CHECK(throws<ga::shape_error>([] { return single(0, 0, {2}); }, {"no matrix"}));
  CHECK(throws<ga::shape_error>([] { return single(0, 0, {4, INT64_MAX / 2}); }, {"overflows"}));
  const auto with_starts = [](const index_array& starts) {
    return [&starts] { return sparse::from_csr(starts, index_array{0, 1}, floats{1, 2}, {2, 2}); };
  };
  CHECK(throws<ga::shape_error>(with_starts({0, 2}), {"indptr", "(3,)"}));
  CHECK(throws<ga::value_error>(with_starts({0, 1, 1}), {"2 entries"}));
  CHECK(throws<ga::value_error>(with_starts({0, 3, 2}), {"falls at row 1"}));
  CHECK(throws<ga::index_error>([] { return sparse::diags<float>({1}, {3}, {2, 2}); }));
  CHECK(throws<ga::value_error>([] { return sparse::diags<float>({1, 2}, {0, 0}, {2, 2}); }));
  CHECK(throws<ga::value_error>([] { return sparse::diags<float>({1}, {0, 1}, {2, 2}); }));
  CHECK(throws<ga::shape_error>([] { return single(0, 0) + single(0, 0).T(); }, {"(3, 2)"}));
  CHECK(throws<ga::shape_error>([] { return ga::matmul(single(0, 0), single(0, 0)); }, {"3 != 2"}));
  CHECK(throws<ga::value_error>([] { return ga::graph([] { (void)sparse::eye<float>(2); }); },
                                {"eye", "graph"}));
}

TEST_CASE("property: sparse matrices agree with their dense forms") {
  for_all({2, 0}, [](trial& t) {
    const auto side = [&] { return t.pick({0, 1, 2, 5, 9, 70}); };
    const int64_t m = side();
    const int64_t k = side();
    const int64_t n = t.between(0, 6);
    t.note("sides ", m, " ", k, " ", n);
    const drawn_matrix<float> a(m, k, t.between(0, 150), 1);
    const drawn_matrix<float> b(m, k, t.between(0, 9), 2);
    const drawn_matrix<float> c(k, n, t.between(0, 40), 3);
    const auto product = [&](int64_t i, int64_t j) {
      int64_t sum = 0;
      for (int64_t p = 0; p < k; ++p) sum += a(i, p) * c(p, j);
      return sum;
    };
    const auto& matrix = a.matrix;
    for (const verdict& each :
         {is_matrix(matrix, {m, k}, a),
          is_matrix(matrix.T(), {k, m}, [&](int64_t i, int64_t j) { return a(j, i); }),
          is_matrix(
              sparse::from_csr(matrix.indptr(), matrix.indices(), floats(matrix.values()), {m, k}),
              {m, k}, a),
          is_matrix(matrix - b.matrix, {m, k}, [&](auto i, auto j) { return a(i, j) - b(i, j); }),
          is_matrix(ga::matmul(matrix, c.matrix), {m, n}, product),
          is_matrix(sparse::kron(matrix, c.matrix), {m * k, k * n},
                    [&](int64_t i, int64_t j) { return a(i / k, j / n) * c(i % k, j % n); }),
          follows(matrix.diagonal(), {std::min(m, k)}, [&](int64_t i) { return a(i, i); })}) {
      if (!each) return each;
    }
    return verdict{};
  });
}

TEST_CASE("a failed allocation changes nothing in a sparse call" *
          doctest::test_suite("repetitive")) {
  CHECK(fails_cleanly(
      [](operands& o) {
        const auto a = sparse::from_dense(o.x);
        const auto sum = ga::matmul(a, a.T()) + sparse::kron(sparse::eye<float>(1), a);
        o.y = ga::matmul(o.y, sum);
      },
      {5, 5}));
  CHECK(fails_cleanly([](operands& o) { o.y = ga::matmul(o.y, sparse::from_dense(o.x)); }, {5, 5}));
  const auto is_clean = [](void (*call)(with_matrix&)) {
    return fails_cleanly<with_matrix>(call, {5, 5});
  };
  CHECK(is_clean([](with_matrix& o) { o.a = single(0, 1); }));
  CHECK(is_clean([](with_matrix& o) {
    o.a = sparse::from_csr(o.a.indptr(), o.a.indices(), floats(o.a.values()), {5, 5});
  }));
  CHECK(is_clean([](with_matrix& o) { o.a = sparse::diags<float>({1, 2}, {0, 1}, {3, 3}); }));
  CHECK(is_clean([](with_matrix& o) { o.a = o.a - o.a * 2; }));
  CHECK(is_clean([](with_matrix& o) { o.a = o.a.T(); }));
  CHECK(is_clean([](with_matrix& o) { o.x = o.a.diagonal(); }));
  CHECK(is_clean([](with_matrix& o) { o.x = o.a.to_dense(); }));
  CHECK(is_clean([](with_matrix& o) { o.x = ga::matmul(o.a, o.x); }));
  CHECK(is_clean([](with_matrix& o) { o.x = ga::matmul(o.x, o.a); }));
  CHECK(is_clean([](with_matrix& o) { o.x(0) = ga::matmul(o.a, o.x(0)); }));
}
