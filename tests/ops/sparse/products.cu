#include <cstdint>
#include <utility>
#include <vector>

#include <gpuarray/sparse.hpp>

#include "support/on_stream.hpp"
#include "support/on_threads.hpp"
#include "support/piece_limit.hpp"
#include "support/sparse.hpp"
#include "support/thread_count.hpp"

using namespace support;
namespace sparse = ga::sparse;

namespace {

using floats = ga::device_array<float>;

// Checks `A X` and `X' A'`, written over old values in a view of the given strides.
verdict multiplies(const drawn_matrix<float>& a, const ga::device_view<const float>& x) {
  const int64_t width = x.shape(1);
  const auto dense = x.to_host();
  const auto expected = [&](int64_t i) {
    float sum = 0;
    for (int64_t p = 0; p < a.cols; ++p) {
      sum += static_cast<float>(a(i / width, p)) * dense[(p * width) + (i % width)];
    }
    return sum;
  };
  auto packed = constant({a.rows, width}, not_a_number);
  auto roomy = constant({width + 1, a.rows + 1}, not_a_number);
  for (const ga::device_view<float>& y : {packed(), roomy(slice(1, _), slice(1, _)).T()}) {
    y = ga::matmul(a.matrix, x);
    if (verdict left = follows(y, y.shape(), expected); !left) return left;
    y = not_a_number;
    y.T() = ga::matmul(x.T(), a.matrix.T());
    if (verdict right = follows(y, y.shape(), expected); !right) return right;
  }
  return {};
}

verdict multiplies_every_layout(const drawn_matrix<float>& a) {
  for (const int64_t width : {0, 1, 3, 32}) {
    for (const laid_out& x : every_layout(a.cols, width)) {
      if (const verdict found = multiplies(a, x.view); !found) {
        return {text(a.matrix.shape(), " by ", width, ", ", x.layout, ": ", found.fault)};
      }
    }
  }
  return {};
}

template <class T>
verdict multiplies_in(int64_t width) {
  const drawn_matrix<T> a(7, 9, 12);
  const ga::device_array<T> y = ga::matmul(a.matrix, small_integers<T>({9, width}));
  return follows(y, {7, width}, [&](int64_t i) {
    int64_t sum = 0;
    for (int64_t p = 0; p < 9; ++p)
      sum += a(i / width, p) * small_integer((p * width) + (i % width));
    return sum;
  });
}

}  // namespace

TEST_CASE("sparse products take any shape and layout") {
  struct sample {
    int64_t rows, cols, entries;
    bool hub;
  };
  const sample samples[] = {{0, 3, 0, false},     {3, 0, 0, false},      {4, 5, 0, false},
                            {1, 1, 1, false},     {131, 67, 500, false}, {9, 200, 900, false},
                            {5, 3001, 6000, true}};
  for (const sample& each : samples) {
    const auto draw = [&] {
      return drawn_matrix<float>(each.rows, each.cols, each.entries, 0, each.hub);
    };
    const auto with_wide_indices = [&] {
      const piece_limit_scope low(64);
      return draw();
    };
    CHECK(multiplies_every_layout(draw()));
    CHECK(multiplies_every_layout(with_wide_indices()));
  }
}

TEST_CASE("sparse products run in pieces") {
  const piece_limit_scope pieces(64);
  CHECK(multiplies_every_layout(drawn_matrix<float>(11, 13, 100)));
}

TEST_CASE("sparse products of other types") {
  for (const int64_t width : {1, 64}) {
    CHECK(multiplies_in<std::int8_t>(width));
    CHECK(multiplies_in<ga::half>(width));
  }
  using z = ga::complex64;
  const auto a = sparse::diags<z>({{0, 1}, 2}, {0, 1}, {2, 2});
  const ga::device_array<z> x{z{1, 1}, z{3}};
  CHECK(holds(ga::matmul(a, x).eval(), {2}, {{5, 1}, {0, 3}}));
  CHECK(holds(ga::matmul(x, a).eval(), {2}, {{-1, 1}, {2, 5}}));
}

TEST_CASE("a sparse product is a lazy operand") {
  const auto a = sparse::diags<float>({1, 10}, {0, 1}, {3, 3});
  floats x{1, 2, 3};
  const auto product = ga::matmul(a, x);
  CHECK(holds((product * product - x).eval(), {3}, {440, 1022, 6}));
  CHECK(holds(ga::device_array<double>(product), {3}, {21, 32, 3}));
  CHECK(ga::sum(ga::matmul(a, x + 1)).item() == 79);
  x = product;
  CHECK(holds(x, {3}, {21, 32, 3}));
  CHECK(holds(ga::matmul(a, floats{1, infinity, 1}).eval(), {3}, {infinity, infinity, 1}));
  CHECK(holds(ga::matmul(a, floats{not_a_number, 1, 1}).eval(), {3}, {not_a_number, 11, 1}));
  CHECK(throws<ga::shape_error>([&] { return ga::matmul(a, floats{1, 2}); }, {"(3, 3)", "(2,)"}));
  CHECK(
      throws<ga::shape_error>([&] { return ga::matmul(constant({2, 2, 3}, 1), a); }, {"reshape"}));
}

TEST_CASE("sparse products repeat bit for bit, on any stream and in any thread") {
  drawn_matrix<float> a(3000, 2000, 200000, 0, true);
  a.matrix.values() = tabulate<float>(a.matrix.nnz(), noise);
  const auto x = tabulate<float>(2000, noise);
  const auto twice = [&] { return ga::matmul(ga::matmul(a.matrix, x), a.matrix).to_host(); };
  std::vector<std::vector<float>> results(3);
  on_threads(3, [&](int thread) {
    const thread_count_scope workers(thread + 1);
    results[thread] = on(ga::stream(), twice);
  });
  for (const auto& result : results) CHECK(result == twice());
}

TEST_CASE("a graph records a product with one long row") {
  const auto check = []<class T>(T /*type*/) {
    ga::trim_memory();
    const drawn_matrix<T> a(5, 3001, 6000, 0, true);
    const auto x = small_integers<T>(3001);
    auto y = ga::empty<T>(5);
    ga::graph([&] { y = ga::matmul(a.matrix, x); }).launch();
    return follows(y, 5, [&](int64_t i) {
      int64_t sum = 0;
      for (int64_t p = 0; p < a.cols; ++p) sum += a(i, p) * small_integer(p);
      return sum;
    });
  };
  CHECK(check(float{}));
  CHECK(check(double{}));
}

TEST_CASE("a graph records sparse products, even as their first call") {
  auto a = sparse::diags<float>({1, 10}, {0, 1}, {2, 2});
  floats x{1, 2};
  const auto both = [&] { x = ga::matmul(ga::matmul(a, x), a); };
  const ga::graph step(both);
  both();
  CHECK(holds(x, {2}, {21, 212}));
  x = floats{1, 2};
  a = a * 2;
  step.launch();
  CHECK(holds(x, {2}, {84, 848}));
  a = a.T();
  CHECK(throws<ga::value_error>([&] { step.launch(); }, {"record again"}));
}

TEST_CASE("a recording refuses to give an older matrix another pattern, and leaves it whole") {
  auto a = sparse::diags<float>({1}, {0}, {2, 2});
  auto across = sparse::from_dense(floats{{0, 4}, {5, 0}});
  const auto full = sparse::from_dense(constant({2, 2}, 3));
  const auto is_refused = [](auto work) {
    return throws<ga::value_error>([&] { return ga::graph(work); }, {"another pattern"});
  };
  CHECK(is_refused([&] { a = across; }));
  CHECK(is_refused([&] { a = full; }));
  CHECK(is_refused([&] { std::swap(a, across); }));
  CHECK(holds(across.to_dense(), {2, 2}, {0, 4, 5, 0}));
  ga::graph([&] { a = a * 2; }).launch(2);
  CHECK(holds(a.to_dense(), {2, 2}, {4, 0, 0, 4}));
}
