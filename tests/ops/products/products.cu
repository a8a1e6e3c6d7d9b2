#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;
using view = ga::device_view<const float>;

// Views, so that all cases share one type of expression.
auto times(const view& a, const view& b) { return ga::matmul(a, b); }
auto dot_of(const view& a, const view& b) { return ga::dot(a, b); }

// Small whole numbers, whose products sum exactly in any order.
double small(int64_t i) { return std::floor(4 * noise(i)); }

// Element i of the (rows, depth) by (depth, cols) product of tabulated `small`.
double small_product(int64_t i, int64_t depth, int64_t cols) {
  double sum = 0;
  for (int64_t k = 0; k < depth; ++k)
    sum += small(i / cols * depth + k) * small(k * cols + i % cols);
  return sum;
}

template <class T>
verdict multiplies_exactly(int64_t rows, int64_t depth, int64_t cols) {
  const ga::device_array c =
      ga::matmul(tabulate<T>({rows, depth}, small), tabulate<T>({depth, cols}, small));
  using wide = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
  return follows(c, {rows, cols}, [&](int64_t i) {
    return element_from<T>(static_cast<wide>(small_product(i, depth, cols)));
  });
}

}  // namespace

TEST_CASE("matmul takes vectors, matrices and broadcast batches") {
  const floats m = counting<float>({2, 3});
  CHECK(holds(times(m, floats{1, 10, 100}), {2}, {210, 543}));
  CHECK(holds(times(floats{1, 10}, m), {3}, {30, 41, 52}));
  CHECK(holds(times(m.T(), floats{{1}, {10}}), {3, 1}, {30, 41, 52}));
  CHECK(times(floats{1, 2, 3}, floats{4, 5, 6}).ndim() == 0);
  CHECK(times(floats{1, 2, 3}, floats{4, 5, 6}).item() == 32);
  CHECK(holds(times(counting<float>({2, 1, 1, 2}), counting<float>({3, 2, 1})), {2, 3, 1, 1},
              {1, 3, 5, 3, 13, 23}));
  CHECK(holds(times(floats{1, 10}, counting<float>({2, 2, 2})), {2, 2}, {20, 31, 64, 75}));
}

TEST_CASE("dot and outer follow NumPy") {
  CHECK(dot_of(floats{1, 2, 3}, floats{4, 5, 6}).item() == 32);
  CHECK(holds(dot_of(floats{{1, 2}, {3, 4}}, floats{1, 10}), {2}, {21, 43}));
  CHECK(holds(dot_of(constant({}, 3), floats{{1, 2}, {3, 4}}), {2, 2}, {3, 6, 9, 12}));
  CHECK(holds(dot_of(floats{1, 2}, constant({}, 3)), {2}, {3, 6}));
  CHECK(holds(dot_of(floats{{1, 10}, {2, 0}}, counting<float>({3, 2, 2})), {2, 3, 2},
              {20, 31, 64, 75, 108, 119, 0, 2, 8, 10, 16, 18}));
  CHECK(dot_of(constant(1 << 22, 1), constant(1 << 22, 2)).item() == 1 << 23);
  CHECK(holds(ga::outer(floats{{1}, {2}}, floats{1, 10, 100}), {2, 3}, {1, 10, 100, 2, 20, 200}));
}

TEST_CASE("matmul and gemv take stepped and reversed views") {
  const floats m = counting<float>({4, 6});
  const auto check = [](const view& a, const view& x, const std::vector<float>& expected) {
    CHECK(holds(times(a, x), expected.size(), expected));
    floats y = constant(expected.size(), not_a_number);
    ga::gemv(1, a, x, 0, y);
    CHECK(holds(y, expected.size(), expected));
  };
  check(m(slice(_, _, 2), slice(_, _, 2)), floats{1, 10, 100}, {420, 1752});
  check(m(slice(_, _, -1), slice(1, 3)), floats{1, 10}, {219, 153, 87, 21});
  check(m, ga::broadcast_to(floats{2}, 6), {30, 102, 174, 246});
}

TEST_CASE("gemv and gemm scale, and add to the output") {
  const floats a{{1, 2}, {3, 4}};
  floats y{1, -1};
  ga::gemv(2, a, floats{1, 10}, 3, y);
  CHECK(holds(y, {2}, {45, 83}));
  floats c{{1, 0}, {5, 1}};
  ga::gemm(0.5, a, a.T(), -1, c.T());
  CHECK(holds(c, {2, 2}, {1.5, 5.5, 0.5, 11.5}));
  ga::gemv(1, a, counting<int>(2), 1, c(_, 1));
  CHECK(holds(c, {2, 2}, {1.5, 7.5, 0.5, 15.5}));
}

TEST_CASE("with alpha 0 the output is only scaled, also where it overlaps a factor") {
  floats a{{1, 2}, {3, 4}};
  ga::gemv(0, a, floats{1, 10}, 1, a(0));
  ga::gemm(0, a, a, 2, a);
  CHECK(holds(a, {2, 2}, {2, 4, 6, 8}));
}

TEST_CASE("products of empty operands") {
  floats y = constant(3, 7);
  ga::gemv(1, constant({3, 0}, 1), constant(0, 1), 2, y);
  CHECK(holds_only(y, {3}, 14));
  ga::gemv(1, constant({3, 0}, 1), constant(0, 1), 0, y);
  CHECK(holds_only(y, {3}, 0));
  CHECK(holds_only(times(constant({4, 0}, 1), constant({0, 5}, 1)), {4, 5}, 0));
  CHECK(holds(times(constant({0, 2, 3}, 1), constant({3, 5}, 1)), {0, 2, 5}, {}));
}

TEST_CASE("float products keep full precision unless TF32 is asked for") {
  const floats a = constant({256, 256}, 1 + 0x1p-12);
  const floats identity = tabulate<float>({256, 256}, [](int64_t i) { return i % 257 == 0; });
  CHECK(holds_only(times(a, identity), {256, 256}, 1.000244140625));
  const bool has_tf32 = ga::devices().front().compute_capability.major >= 8;
  CHECK(holds_only(ga::matmul(view(a), view(identity), ga::precision::tf32), {256, 256},
                   has_tf32 ? 1 : 1.000244140625));
}

TEST_CASE("an output may be a factor") {
  floats a = constant({1024, 1024}, 1);
  a = ga::matmul(a, a);
  CHECK(holds_only(a, {1024, 1024}, 1024));
  floats b = constant({300, 300}, 1);
  ga::gemm(1, b, b.T(), 2, b);
  CHECK(holds_only(b, {300, 300}, 302));
  ga::gemv(1, b, b(0), 0, b(0));
  CHECK(holds_only(b(0), {300}, 300 * 302 * 302));
}

TEST_CASE("no grid limit shows in a long batch") {
  for (const int side : {2, 9}) {
    const floats b = constant({70000, side, side}, 1);
    CHECK(holds_only(times(b, b), {70000, side, side}, side));
  }
}

TEST_CASE("a view that a leading dimension describes is not copied") {
  const floats a = constant({2, 300, 300}, 1);
  floats c(ga::dims{200, 200});
  floats batch(ga::dims{2, 300, 300});
  const auto part = slice(3, 203);
  CHECK(is_one_kernel([&] { c = times(a(0, part, part).T(), a(1, part, part)); }));
  CHECK(is_one_kernel([&] { c.T() = times(a(0, part, part), a(1, part, part).T()); }));
  CHECK(is_one_kernel([&] { ga::gemv(1, a(0, part).T(), a(1, part, 7), 0, batch(0, _, 1)); }));
  CHECK(is_one_kernel([&] { batch = times(a, a(0)); }));
  CHECK(is_one_kernel([&] { batch = times(a(0), ga::swapaxes(a, 1, 2)); }));
}

TEST_CASE("every type multiplies exactly where it can hold the result") {
  for (const int side : {5, 270}) {
    CHECK(multiplies_exactly<double>(side, 70, side + 1));
    CHECK(multiplies_exactly<ga::half>(side, 72, side + 2));
    CHECK(multiplies_exactly<std::int8_t>(side, 70, side + 1));
  }
}

TEST_CASE("integer products lose no bit, and bools combine by and and or") {
  constexpr int64_t large = (int64_t{1} << 60) + 1;
  const ga::device_array<int64_t> a{{large, -3}};
  CHECK(ga::matmul(a, ga::device_array<int64_t>{3, 1}).item() == 3 * large - 3);
  const auto first_rows = tabulate<bool>({2, 256}, [](int64_t i) { return i < 256; });
  CHECK(holds(ga::matmul(first_rows, constant<bool>(256, 1)), {2}, {true, false}));
}

TEST_CASE("half products accumulate in float") {
  const auto large =
      tabulate<ga::half>({64, 8192}, [](int64_t i) { return i % 8192 < 4096 ? 3e4 : -3e4; });
  const auto ones = constant<ga::half>({8192, 64}, 1);
  CHECK(holds_only(ga::matmul(large, ones), {64, 64}, 0));
  ga::device_array<float> wide = ga::matmul(constant<ga::half>({64, 8192}, 3e4), ones);
  CHECK(holds_only(wide, {64, 64}, 3e4 * 8192));
}

TEST_CASE("factors may be expressions of other types, and results go to other types") {
  const ga::device_array<int> a{{1, 2}, {3, 4}};
  const floats x{0.5, 1};
  static_assert(has_elements<decltype(ga::matmul(a, x)), double>);
  floats narrowed = ga::matmul(a, x);
  CHECK(holds(narrowed, {2}, {2.5, 5.5}));
  floats rows(ga::dims{2, 2});
  rows.assign(times(x, floats{{2, 4}, {1, 1}}));
  CHECK(holds(rows, {2, 2}, {2, 3, 2, 3}));
}

TEST_CASE("a product is computed once in an assignment") {
  const floats a{{1, 1}, {0, 1}};
  floats result(ga::dims{2, 2});
  const auto square = times(a, a);
  CHECK(ga::profile([&] { result = ga::matmul(square, square); }).launches() == 2);
  CHECK(holds(result, {2, 2}, {1, 4, 0, 1}));
  CHECK(ga::profile([&] { result = square * square; }).launches() == 2);
  CHECK(holds(result, {2, 2}, {1, 4, 0, 1}));
}

TEST_CASE("shapes that do not fit throw before anything is written") {
  const floats a(ga::dims{128, 256});
  const floats b(ga::dims{10, 256});
  floats y = constant(10, 7);
  CHECK(
      throws<ga::shape_error>([&] { return times(a, b); },
                              {"matmul: shapes (128, 256) and (10, 256) do not align: 256 != 10"}));
  CHECK(throws<ga::shape_error>(
      [&] { return times(floats(ga::dims{2, 1, 1}), floats(ga::dims{3, 1, 1})); },
      {"matmul", "(3, 1, 1)"}));
  CHECK(throws<ga::shape_error>([&] { return times(a, y(0)); }, {"matmul", "()", "scalar"}));
  CHECK(throws<ga::shape_error>([&] { return dot_of(y, a(0)); }, {"dot", "(10,)", "(256,)"}));
  CHECK(throws<ga::shape_error>([&] { ga::gemv(1, a, a(0), 0, y); }, {"gemv", "(128,)", "(10,)"}));
  CHECK(throws<ga::shape_error>([&] { ga::gemv(1, b, a.T(), 0, y); }, {"gemv", "a vector"}));
  CHECK(throws<ga::shape_error>([&] { ga::gemm(1, a, b, 0, y); }, {"gemm", "256 != 10"}));
  CHECK(throws<ga::value_error>([&] { ga::gemv(1, b, a(0), 0, ga::borrow(y.data(), 10, 0)); },
                                {"gemv", "overlaps itself"}));
  CHECK(holds_only(y, {10}, 7));
}

TEST_CASE("a failed allocation changes nothing in a product") {
  // Too small for BLAS, and large enough.
  for (const ga::dims& shape : {ga::dims{8, 8}, ga::dims{300, 300}}) {
    CAPTURE(shape);
    CHECK(fails_cleanly([](operands& o) { o.resized = times(o.x, o.y); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.x = times(ga::flip(o.x), ga::flip(o.y)); }, shape));
    CHECK(fails_cleanly([](operands& o) { ga::gemm(1, o.x, o.y, 2, o.x); }, shape));
    if (!ga::detail::backend::has_blas<float>) continue;  // Only BLAS copies reversed operands.
    CHECK(fails_cleanly([](operands& o) { ga::gemm(1, o.x, o.x, 2, ga::flip(o.y)); }, shape));
    CHECK(fails_cleanly([](operands& o) { ga::gemv(1, o.x, ga::flip(o.y(0)), 2, o.y(1)); }, shape));
  }
  // A deep product, for which cuBLAS may want a workspace.
  CHECK(fails_cleanly([](operands& o) { o.resized = times(o.x, o.y.T()); }, {64, 8192}));
  CHECK(fails_cleanly([](operands& o) { o.resized = dot_of(o.x, o.y); }, 100000));
  CHECK(fails_cleanly([](operands& o) { o.resized = ga::outer(o.x, o.y); }, 9));
  CHECK(fails_cleanly(
      [](operands& o) {
        const auto square = times(o.x, o.y);
        o.x = ga::matmul(square, square);
      },
      {8, 8}));
}

#ifdef __GLIBC__
TEST_CASE("the reference layer gives its published scores") {
  std::srand(1);  // as if never seeded
  const auto drawn = [](int64_t) { return static_cast<float>(std::rand()) / 0x1p31F; };
  const floats batch = tabulate<float>({128, 256}, drawn);
  const floats weights = tabulate<float>({256, 10}, drawn);
  const std::vector first{66.7555F, 68.8272F, 68.0738F, 61.9798F, 67.4468F,
                          64.2662F, 68.7616F, 64.612F,  60.7305F, 67.7168F};
  const std::vector last{59.9778F, 64.5877F, 62.6627F, 59.9616F, 63.6875F,
                         61.2707F, 64.3955F, 62.7954F, 56.4131F, 61.5952F};
  floats one(10);
  ga::gemv(1, weights.T(), batch(0), 0, one);
  CHECK(holds(one, {10}, first, {0, 1e-4}));
  const floats all = times(batch, weights);
  CHECK(holds(all(0), {10}, first, {0, 1e-4}));
  CHECK(holds(all(127), {10}, last, {0, 1e-4}));
}
#endif
