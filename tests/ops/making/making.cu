// The expected values are NumPy's.
#include <doctest/doctest.h>

#include <cstdint>
#include <tuple>
#include <type_traits>

#include <gpuarray.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"

using namespace support;

TEST_CASE("arange, linspace and full deduce their type") {
  static_assert(has_elements<decltype(ga::arange(10)), int64_t>);
  static_assert(has_elements<decltype(ga::arange(1U, 10UL, true)), int64_t>);
  static_assert(has_elements<decltype(ga::arange(0, 1, 0.5)), double>);
  static_assert(has_elements<decltype(ga::arange(4.F)), float>);
  static_assert(has_elements<decltype(ga::linspace(0, 1)), double>);
  static_assert(has_elements<decltype(ga::linspace(0, 1.F, 5)), float>);
  static_assert(has_elements<decltype(ga::full({2, 3}, 2.F)), float>);
  static_assert(has_elements<decltype(ga::full(3, 2)), int64_t>);
  static_assert(has_elements<decltype(ga::full(3, true)), bool>);
  static_assert(has_elements<decltype(ga::full<float>(3, 2.)), float>);
  CHECK(holds(ga::arange(3), {3}, {0, 1, 2}));
  CHECK(holds(ga::arange(5U, 0U, -2), {3}, {5, 3, 1}));
  CHECK(holds(ga::arange(0, 1, 0.25), {4}, {0, 0.25, 0.5, 0.75}));
  CHECK(holds(ga::linspace(0., 1., 5), {5}, {0, 0.25, 0.5, 0.75, 1}));
  CHECK(holds(ga::full({1, 2}, 2.F), {1, 2}, {2, 2}));
  CHECK(throws<ga::value_error>([] { return ga::arange(UINT64_MAX - 1, UINT64_MAX); },
                                {"arange", "int64"}));
}

TEST_CASE("logspace raises a base to even steps") {
  constexpr tolerance close{1e-15};
  CHECK(holds(ga::logspace(-1, 0.5, 4), {4}, {0.1, 0.31622776601683794, 1, 3.1622776601683795},
              close));
  CHECK(holds(ga::logspace(0, 4, 3, {.base = 3}), {3}, {1, 9, 81}));
  CHECK(holds(ga::logspace<int>(0, 3, 7), {7}, {1, 3, 10, 31, 100, 316, 1000}));
  CHECK(holds(ga::logspace(2, 9, 1), {1}, {100}));
  CHECK(holds(ga::logspace(2, 9, 0), {0}, {}));
  CHECK(ga::logspace(0, 1).size() == 50);
  CHECK(throws<ga::value_error>([] { return ga::logspace(0, 1, -1); }, {"logspace", "-1"}));
}

TEST_CASE("geomspace has one ratio, and exact ends") {
  const auto falling = ga::geomspace(-7, -0.3, 3);
  CHECK(holds(falling, {3}, {-7, -1.449137674618944, -0.3}, {1e-15}));
  CHECK(holds(falling(slice(_, _, 2)), {2}, {-7, -0.3}));
  CHECK(holds(ga::geomspace(1, 1000, 4), {4}, {1, 10, 100, 1000}));
  CHECK(holds(ga::geomspace(1, -1, 3), {3}, {1, not_a_number, -1}));
  CHECK(holds(ga::geomspace(2, 8, 1), {1}, {2}));
  CHECK(throws<ga::value_error>([] { return ga::geomspace(0, 8); }, {"geomspace", "from 0"}));
}

TEST_CASE("identity and diag make and take diagonals") {
  CHECK(holds(ga::identity<float>(2), {2, 2}, {1, 0, 0, 1}));
  CHECK(throws<ga::shape_error>([] { return ga::identity<float>(-1); }, {"identity", "-1"}));
  const auto a = counting<float>({2, 3});
  CHECK(holds(ga::diag(a(_, 1)), {2, 2}, {1, 0, 0, 4}));
  CHECK(holds(ga::diag(a(_, 1), -1), {3, 3}, {0, 0, 0, 1, 0, 0, 0, 4, 0}));
  CHECK(holds(ga::diag(a(0, slice(0)), 1), {1, 1}, {0}));
  CHECK(holds(ga::diag(a(_), 1), {2}, {1, 5}));
  CHECK(holds(ga::diag(a(_), 3), {0}, {}));
  CHECK(throws<ga::shape_error>([&] { return ga::diag(a(0, 0)); }, {"diag", "()"}));
  CHECK(throws<ga::shape_error>([&] { return ga::diag(a(0), INT64_MIN); }, {"diag", "overflows"}));
}

TEST_CASE("meshgrid gives read-only views, each in its own type") {
  const auto x = counting<float>(3);
  const ga::device_array<int> y{7, 8};
  const auto [across, down] = ga::meshgrid(x, y);
  static_assert(std::is_same_v<decltype(down), const ga::device_view<const int>>);
  CHECK(holds(across, {2, 3}, {0, 1, 2, 0, 1, 2}));
  CHECK(holds(down, {2, 3}, {7, 7, 7, 8, 8, 8}));
  CHECK(across.data() == x.data());

  const auto square = counting({2, 2});
  const auto [i, j, k] = ga::meshgrid(ga::indexing::ij, ga::flip(y), y(0), square.T());
  CHECK(holds(i, {2, 1, 4}, {8, 8, 8, 8, 7, 7, 7, 7}));
  CHECK(holds_only(j, {2, 1, 4}, 7));
  CHECK(holds(k, {2, 1, 4}, {0, 2, 1, 3, 0, 2, 1, 3}));
  CHECK(std::get<2>(ga::meshgrid(x, y, square)).shape() == ga::dims{2, 3, 4});
  CHECK(holds(std::get<0>(ga::meshgrid(y + 8)), {2}, {15, 16}));
  CHECK(holds(std::get<0>(ga::meshgrid(y, y(slice(0)))), {0, 2}, {}));
}

TEST_CASE("windows are symmetric, and 1 for a length of 1") {
  constexpr tolerance close{0, 1e-15};
  CHECK(holds(ga::hanning<double>(4), {4}, {0, 0.75, 0.75, 0}, close));
  CHECK(holds(ga::hamming<double>(5), {5}, {0.08, 0.54, 1, 0.54, 0.08}, close));
  CHECK(holds(ga::blackman<double>(4), {4}, {0, 0.63, 0.63, 0}, close));
  CHECK(holds(ga::blackman<double>(1), {1}, {1}));
  CHECK(holds(ga::hanning<double>(-1), {0}, {}));
  const auto wide = ga::blackman<double>(1000);
  CHECK(wide.to_host() == ga::flip(wide).to_host());
}

TEST_CASE("a failed allocation changes nothing in making an array") {
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::logspace(0, 1)); }));
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::geomspace(1, 1000, 4)); }));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::identity<float>(3); }));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::diag(o.x(_, 1), -1); }));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::diag(o.x(_), 1); }));
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::blackman<double>(9)); }));
  CHECK(fails_cleanly([](operands& o) {
    o.result = bytes_in_array(std::get<0>(ga::meshgrid(o.indices + 8, o.whole.T())));
  }));
}
