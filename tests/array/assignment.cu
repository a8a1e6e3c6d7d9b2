// What each form of assignment does to shapes, memory and older views, and tie.
#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <utility>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"

using namespace support;

TEST_CASE("an array of the same shape is written in place") {
  auto a = counting({2, 2});
  const auto older = a(1);
  const auto b = constant<int>({2, 2}, 7);
  a = b + b;
  CHECK(holds(older, {2}, {14, 14}));
  a = b;
  CHECK(holds(older, {2}, {7, 7}));
}

TEST_CASE("an array takes a new shape in new memory, and older views keep the old") {
  auto a = counting({2, 2});
  const auto older = a(1);
  const auto b = constant<int>(4, 7);
  a = b + b;
  CHECK(holds_only(a, {4}, 14));
  CHECK(holds(older, {2}, {2, 3}));

  const auto single = constant<int>(1, 5);
  a = single;
  CHECK(holds(a, {1}, {5}));
}

TEST_CASE("an array takes over the memory of an expiring array") {
  auto a = counting(2);
  const ga::device_view<int> older = a;
  auto b = constant<int>(2, 7);
  const int* const memory = b.data();
  CHECK(launches_only(0, [&] { a = std::move(b); }));
  CHECK(a.data() == memory);
  CHECK(holds(older, {2}, {0, 1}));
}

TEST_CASE("an array may be assigned a part of itself") {
  auto a = counting({2, 3});
  a = a.T();
  CHECK(holds(a, {3, 2}, {0, 3, 1, 4, 2, 5}));
  a = a(1);
  CHECK(holds(a, {2}, {1, 4}));
}

TEST_CASE("a scalar fills, but empty braces clear") {
  auto a = counting({2, 3});
  a = 7;
  CHECK(holds_only(a, {2, 3}, 7));
  a(_, slice(_, _, 2)) = 0;
  CHECK(holds(a, {2, 3}, {0, 7, 0, 0, 7, 0}));
  a.assign(-1);
  CHECK(holds_only(a, {2, 3}, -1));
  a = {};
  CHECK(holds(a, {0}, {}));
}

TEST_CASE("a fill keeps the sign of zero") {
  auto a = counting<float>(3);
  a = -0.F;
  CHECK(std::signbit(a(2).item()));
}

TEST_CASE("views, assign and compound assignments keep the shape and broadcast") {
  auto a = counting({2, 3});
  const ga::device_array<int> row{1, 2, 3};
  const ga::device_array<int> column{{10}, {20}};
  a.assign(row);
  CHECK(holds(a, {2, 3}, {1, 2, 3, 1, 2, 3}));
  a += column;
  CHECK(holds(a, {2, 3}, {11, 12, 13, 21, 22, 23}));
  a(_, slice(1, _)) = column;
  CHECK(holds(a, {2, 3}, {11, 10, 10, 21, 20, 20}));
  auto named = a(0);
  named = row + row;
  CHECK(holds(a, {2, 3}, {2, 4, 6, 21, 20, 20}));
}

TEST_CASE("an unnamed view is written by another view") {
  auto a = counting({2, 2});
  auto b = counting({3, 2});
  a(0) = b(2);
  a(1) = std::as_const(b)(0);
  CHECK(holds(a, {2, 2}, {4, 5, 0, 1}));
}

TEST_CASE("a named view either assigns or rebinds") {
  auto a = counting({3, 2});
  auto v = a(0);
  v.assign(a(1));
  CHECK(holds(a, {3, 2}, {2, 3, 2, 3, 4, 5}));
  v.rebind(a(_, 1));
  CHECK(holds(a, {3, 2}, {2, 3, 2, 3, 4, 5}));
  v = 9;
  CHECK(holds(a, {3, 2}, {2, 9, 2, 9, 4, 9}));
}

TEST_CASE("a read-only view rebinds") {
  auto a = counting({2, 2});
  ga::device_view<const int> v = a(0);
  v = a(_, 1);
  CHECK(holds(v, {2}, {1, 3}));
  CHECK(holds(a, {2, 2}, {0, 1, 2, 3}));
}

TEST_CASE("every compound assignment applies its operator") {
  ga::device_array<int> a{12, -7};
  CHECK(holds(a -= 2, {2}, {10, -9}));
  CHECK(holds(a *= 3, {2}, {30, -27}));
  CHECK(holds(a %= 8, {2}, {6, 5}));
  CHECK(holds(a <<= 2, {2}, {24, 20}));
  CHECK(holds(a |= 9, {2}, {25, 29}));
  CHECK(holds(a &= 14, {2}, {8, 12}));
  CHECK(holds(a ^= 10, {2}, {2, 6}));
  CHECK(holds(a >>= 1, {2}, {1, 3}));

  ga::device_array<float> b{1, 3};
  CHECK(holds(b /= 2, {2}, {0.5, 1.5}));
}

TEST_CASE("every right side of a tie sees the old values") {
  constexpr int64_t n = 100003;
  auto previous = counting(n);
  auto current = constant<int>(n, 1);
  CHECK(is_one_kernel([&] { ga::tie(previous, current).assign(current, previous + current); }));
  CHECK(holds_only(previous, {n}, 1));
  CHECK(follows(current, {n}, [](int64_t i) { return i + 1; }));
}

TEST_CASE("a tie takes mixed types, scalars and right sides that broadcast") {
  const auto row = counting(3);
  auto wide = ga::empty<double>({2, 3});
  auto mask = ga::empty<bool>({2, 3});
  auto bytes = ga::empty<std::uint8_t>({2, 3});
  CHECK(is_one_kernel([&] { ga::tie(wide, mask, bytes).assign(row, row > 0, 7); }));
  CHECK(holds(wide, {2, 3}, {0, 1, 2, 0, 1, 2}));
  CHECK(holds(mask, {2, 3}, {false, true, true, false, true, true}));
  CHECK(holds_only(bytes, {2, 3}, 7));
}

TEST_CASE("a tie swaps two columns in one kernel") {
  auto a = counting({3, 2});
  CHECK(is_one_kernel([&] { ga::tie(a(_, 0), a(_, 1)).assign(a(_, 1), a(_, 0)); }));
  CHECK(holds(a, {3, 2}, {1, 0, 3, 2, 5, 4}));
}

TEST_CASE("a bad tie throws and writes nothing") {
  auto a = counting({2, 2});
  const auto b = constant<int>(3, 9);
  const auto fits = b(slice(0, 2));
  CHECK(throws<ga::value_error>([&] { ga::tie(a(0), a(0)).assign(fits, fits); }, {"overlap"}));
  CHECK(throws<ga::value_error>([&] { ga::tie(a(0), a(_, 1)).assign(fits, fits); }, {"overlap"}));
  const auto repeated = ga::borrow(a.data(), {2}, {0});
  CHECK(throws<ga::value_error>([&] { ga::tie(a(1), repeated).assign(fits, fits); }, {"overlap"}));
  CHECK(throws<ga::shape_error>([&] { ga::tie(a(0), a(1)).assign(fits, b(_)); }, {"(2,)", "(3,)"}));
  CHECK(holds(a, {2, 2}, {0, 1, 2, 3}));
}

TEST_CASE("an Adam step is one kernel") {
  constexpr int64_t n = 5003;
  const auto g = tabulate<float>(n, noise);
  auto m = constant(n, 0.5);
  auto v = constant(n, 0.25);
  auto p = constant(n, 2);
  const auto next_m = 0.9F * m + 0.1F * g;
  const auto next_v = 0.99F * v + 0.01F * g * g;
  CHECK(is_one_kernel([&] {
    ga::tie(m, v, p).assign(next_m, next_v, p - 0.5F * next_m / (ga::sqrt(next_v) + 1e-8F));
  }));

  const auto expected_m = [](int64_t i) { return 0.45 + (0.1 * noise(i)); };
  const auto expected_v = [](int64_t i) { return 0.2475 + (0.01 * noise(i) * noise(i)); };
  const auto expected_p = [&](int64_t i) {
    return 2 - (0.5 * expected_m(i) / std::sqrt(expected_v(i)));
  };
  CHECK(follows(m, {n}, expected_m, {.relative = 1e-6}));
  CHECK(follows(v, {n}, expected_v, {.relative = 1e-6}));
  CHECK(follows(p, {n}, expected_p, {.relative = 1e-6}));
}
