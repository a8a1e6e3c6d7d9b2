// Arrays with no elements, with more rows than a grid has blocks, and beyond 32-bit offsets.
#include <doctest/doctest.h>

#include <cstdint>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"
#include "support/piece_limit.hpp"

using namespace support;

TEST_CASE("an empty array goes through expressions, copies and transfers") {
  auto e = ga::zeros<float>({0, 3});
  const auto copy = e;
  CHECK(holds((e + e).eval(), {0, 3}, {}));
  CHECK(holds(copy, {0, 3}, {}));
  CHECK(holds(e(_, 2), {0}, {}));
  CHECK(holds(e.T(), {3, 0}, {}));
  CHECK(e.to_host().empty());
  CHECK(launches_only(0, [&] { e += copy; }));
}

TEST_CASE("an empty array reduces as in NumPy") {
  const auto e = ga::zeros<float>({0, 3});
  CHECK(holds(ga::mean(e, 1), {0}, {}));
  CHECK(holds(ga::max(e, 1), {0}, {}));
  CHECK(holds(ga::sum(e, 0), {3}, {0, 0, 0}));
  CHECK(holds_only(ga::mean(e, 0), {3}, not_a_number));
  CHECK(throws<ga::value_error>([&] { return ga::max(e, 0); }, {"max", "(0, 3)"}));
  CHECK(throws<ga::value_error>([&] { return ga::min(e); }, {"min", "(0, 3)"}));
  CHECK(throws<ga::value_error>([&] { return ga::argmax(e); }, {"argmax", "(0, 3)"}));
  CHECK(throws<ga::value_error>([&] { return ga::argmin(e, 0); }, {"argmin", "(0, 3)"}));
}

TEST_CASE("no grid limit shows") {
  CHECK(holds_only(ga::ones<float>({3000000, 2}).T().eval(), {2, 3000000}, 1));
  CHECK(holds_only(ga::sum(ga::ones<float>({70000, 2, 2}), 1), {70000, 2}, 2));
  const auto batches = counting<float>({70000, 5, 4});
  CHECK(follows(ga::swapaxes(batches, 1, 2), {70000, 4, 5},
                [](int64_t i) { return (i / 20 * 20) + (i % 5 * 4) + (i % 20 / 5); }));
}

TEST_CASE("work is split into pieces without changing its result") {
  const piece_limit_scope small_pieces(256);
  CHECK(follows(ga::arange<float>(1001), {1001}, [](int64_t i) { return i; }));

  auto a = counting<float>({37, 37});
  const auto profile = ga::profile([&] { a += a; });
  CHECK(profile.launches() >= 6);
  CHECK(profile.temporary_bytes() == 0);

  // An early piece writes what a later one reads.
  a += a.T();
  CHECK(follows(a, {37, 37}, [](int64_t i) { return 76 * ((i / 37) + (i % 37)); }));
}

TEST_CASE("a reduction in pieces counts positions from the start of the whole") {
  const piece_limit_scope small_pieces(64);
  const auto x = tabulate<std::uint8_t>(1001, [](int64_t i) { return i == 700 || i == 990; });
  CHECK(ga::argmax(x).item() == 700);
  CHECK(ga::sum(x).item() == 2);
  CHECK(holds(ga::mean(counting<float>({1001, 2}), 0), {2}, {1000, 1001}));
}

TEST_CASE("the last of billions of elements is found" * doctest::test_suite("large")) {
  for (const int64_t n : {(int64_t{1} << 31) - 1, int64_t{1} << 31, (int64_t{1} << 32) + 5}) {
    CAPTURE(n);
    auto x = ga::zeros<std::uint8_t>(n);
    x(-1) = 1;
    CHECK(ga::argmax(x).item() == n - 1);
    CHECK(ga::sum(x).item() == 1);
  }
}

TEST_CASE("expressions and views reach beyond 2^32 elements" * doctest::test_suite("large")) {
  constexpr int64_t width = (int64_t{1} << 31) + 3;
  auto x = ga::zeros<std::uint8_t>({2, width});
  x(_, slice(-2, _)) = ga::device_array<std::uint8_t>{{10, 20}, {30, 40}};
  CHECK(ga::profile([&] { x += 1; }).temporary_bytes() == 0);
  CHECK(holds(x(_, slice(-3, _)), {2, 3}, {1, 11, 21, 1, 31, 41}));
  CHECK(holds(ga::ravel(x)(slice(_, _, -width)), {2}, {41, 21}));
  CHECK(holds_only(ga::ravel(x)(slice(_, _, 1 << 20)), {4097}, 1));
}
