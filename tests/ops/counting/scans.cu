#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <numeric>

#include <gpuarray.hpp>

#include "support/allocation_failure.hpp"
#include "support/lines.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;

void sum_line(line& values) { std::partial_sum(values.begin(), values.end(), values.begin()); }

// Small integers, so that every sum is exact.
template <class T>
verdict cumsum_property(trial& t) {
  const drawn_lines<T> a(t, -9, 9);
  return matches(ga::cumsum(a.view, a.axis), along_lines(a.values, a.axis, sum_line));
}

}  // namespace

TEST_CASE("cumsum runs along an axis, or over all elements") {
  const floats a{{1, 2, 3}, {4, 5, 6}};
  CHECK(holds(ga::cumsum(a), 6, {1, 3, 6, 10, 15, 21}));
  CHECK(holds(ga::cumsum(a.T()), 6, {1, 5, 7, 12, 15, 21}));
  CHECK(holds(ga::cumsum(a, 0), {2, 3}, {1, 2, 3, 5, 7, 9}));
  CHECK(holds(ga::cumsum(-a, -1), {2, 3}, {-1, -3, -6, -4, -9, -15}));
  CHECK(holds(ga::cumsum(a(1, 1), 0), 1, {5}));
  CHECK(holds(ga::cumsum(floats(ga::dims{0, 3}), 1), {0, 3}, {}));
  CHECK(throws<ga::index_error>([&] { return ga::cumsum(a, 2); }, {"cumsum", "axis 2"}));
}

TEST_CASE("a NaN stays in its own line") {
  CHECK(holds(ga::cumsum(floats{{1, not_a_number, 1}, {1, 1, 1}}, 1), {2, 3},
              {1, not_a_number, not_a_number, 1, 2, 3}));
}

TEST_CASE("scans accumulate in the types of sum") {
  const auto bytes = ga::cumsum(constant<std::uint8_t>(3, 200));
  static_assert(has_elements<decltype(bytes), std::uint64_t>);
  CHECK(holds(bytes, 3, {200, 400, 600}));
  const auto wide = ga::cumsum(constant<int>(3, -(1 << 30)));
  static_assert(has_elements<decltype(wide), int64_t>);
  CHECK(holds(wide, 3, {-(1LL << 30), -(2LL << 30), -(3LL << 30)}));
  // In half, adding 1 would stop at 2048.
  const auto ones = constant<ga::half>({8192, 2}, 1);
  CHECK(holds(ga::cumsum(ones)(-1), {}, {16384}));
  CHECK(holds(ga::cumsum(ones, 0)(-1), 2, {8192, 8192}));
}

TEST_CASE("cumprod multiplies") {
  const ga::device_array<int> a{{1, -2, 3}, {1 << 20, 1 << 20, 0}};
  CHECK(holds(ga::cumprod(a, 1), {2, 3}, {1, -2, -6, 1 << 20, 1LL << 40, 0}));
  CHECK(holds(ga::cumprod(a(0)), 3, {1, -2, -6}));
  CHECK(follows(ga::cumprod(constant<int>({5000, 2}, -1), 0), {5000, 2},
                [](int64_t i) { return i / 2 % 2 == 0 ? -1 : 1; }));
}

TEST_CASE("long lines are scanned in segments, also beyond the limit of CUB") {
  constexpr int64_t n = 1 << 21;
  const auto ones = constant(n, 1);
  CHECK(follows(ga::cumsum(ones.reshape({-1, 2}), 0), {n / 2, 2},
                [](int64_t i) { return (i / 2) + 1; }));
  const piece_limit_scope pieces(n);
  CHECK(follows(ga::cumsum(ones), n, [](int64_t i) { return i + 1; }));
}

TEST_CASE("a graph replays a scan on new values") {
  floats a(5000);
  const ga::graph step([&] { a.assign(ga::cumsum(a)); });
  a.assign(constant(5000, 1));
  step.launch();
  CHECK(follows(a, 5000, [](int64_t i) { return i + 1; }));
}

TEST_CASE("a failed allocation changes nothing in a scan") {
  CHECK(fails_cleanly([](operands& o) { o.x = ga::cumsum(o.x.T()); }));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::cumsum(-o.x, 1); }));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::cumsum(o.x, 0); }, {5000, 2}));
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::cumprod(o.whole, 1)); }));
}

TEST_CASE("property: cumsum of views") {
  for_all({4, 2}, cumsum_property<float>);
  for_all({2, 2}, cumsum_property<int>);
}
