// An assignment behaves as if its right side were evaluated first, and pays for a temporary only
// when it must. The arrays are large because small ones hide races.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"

using namespace support;

namespace {

constexpr int64_t n = int64_t{1} << 21;

}  // namespace

TEST_CASE("a matrix adds its own transpose") {
  auto x = counting({512, 512});
  x += x.T();
  CHECK(follows(x, {512, 512}, [](int64_t i) { return 513 * ((i / 512) + (i % 512)); }));
}

TEST_CASE("a square matrix is transposed in its own memory") {
  auto x = counting({1500, 1500});
  const ga::device_view<int> older = x;
  x = x.T();
  CHECK(follows(older, {1500, 1500}, [](int64_t i) { return (i % 1500 * 1500) + (i / 1500); }));
}

TEST_CASE("columns shift right") {
  auto x = counting({4096, 1024});
  x(_, slice(1, _)) = x(_, slice(_, -1));
  CHECK(follows(x, {4096, 1024}, [](int64_t i) { return i % 1024 == 0 ? i : i - 1; }));
}

TEST_CASE("contiguous elements shift either way") {
  auto x = counting(n);
  x(slice(_, -5)) = x(slice(5, _));
  CHECK(follows(x, {n}, [](int64_t i) { return i < n - 5 ? i + 5 : i; }));
  x = counting(n);
  x(slice(5, _)) = x(slice(_, -5));
  CHECK(follows(x, {n}, [](int64_t i) { return i < 5 ? i : i - 5; }));
}

TEST_CASE("ranges that share a single element overlap") {
  auto x = counting((2 * n) - 1);
  x(slice(n - 1, _)) = x(slice(_, n));
  CHECK(follows(x, {(2 * n) - 1}, [](int64_t i) { return i < n - 1 ? i : i - (n - 1); }));
}

TEST_CASE("an array reverses itself") {
  auto x = counting(n);
  x = ga::flip(x, 0);
  CHECK(follows(x, {n}, [](int64_t i) { return n - 1 - i; }));
}

TEST_CASE("a broadcast part of the destination keeps its old value") {
  auto x = counting({2048, 1024});
  x += x(0);
  CHECK(follows(x, {2048, 1024}, [](int64_t i) { return i + (i % 1024); }));
  x = counting({2048, 1024});
  x += x(_, 0, newaxis);
  CHECK(follows(x, {2048, 1024}, [](int64_t i) { return i + (i / 1024 * 1024); }));
  x = counting({2048, 1024});
  x += x(0, 1);
  CHECK(follows(x, {2048, 1024}, [](int64_t i) { return i + 1; }));
}

TEST_CASE("overlap goes by address, so it covers borrowed memory") {
  auto x = counting(n);
  ga::borrow(x.data() + 1, n - 1) = ga::borrow(x.data(), n - 1);
  CHECK(follows(x, {n}, [](int64_t i) { return std::max<int64_t>(i - 1, 0); }));
}

TEST_CASE("overlap is seen between types of different widths") {
  auto x = tabulate<int>(n, [](int64_t i) { return i % 100 * 0x01010101; });
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast): bytes may alias anything.
  x.assign(ga::borrow(reinterpret_cast<const std::uint8_t*>(x.data()), n));
  CHECK(follows(x, {n}, [](int64_t i) { return i / 4 % 100; }));
}

TEST_CASE("a reduction may be written over its own input") {
  auto x = constant<int>({2048, 1024}, 1);
  x(-1) = ga::sum(x, 0);
  CHECK(follows(x, {2048, 1024}, [](int64_t i) { return i / 1024 == 2047 ? 2048 : 1; }));
  x = 1;
  x(0) = ga::sum(x(slice(_, 1024)), 1);
  CHECK(follows(x, {2048, 1024}, [](int64_t i) { return i < 1024 ? 1024 : 1; }));
}

TEST_CASE("a tie sees the old values of an output that another reads out of place") {
  auto x = counting(n);
  auto y = constant<int>(n, -1);
  ga::tie(x, y).assign(ga::flip(y, 0), ga::flip(x, 0));
  CHECK(holds_only(x, {n}, -1));
  CHECK(follows(y, {n}, [](int64_t i) { return n - 1 - i; }));
}

TEST_CASE("an operand with the destination's layout needs no temporary") {
  auto a = counting({300, 200});
  CHECK(is_one_kernel([&] { a *= 2; }));
  CHECK(is_one_kernel([&] { a.T() *= 2; }));
  CHECK(is_one_kernel([&] { a(slice(_, _, -1)) += ga::flip(a, 0); }));
  CHECK(is_one_kernel([&] { a(newaxis) += a(ellipsis); }));
  CHECK(follows(a, {300, 200}, [](int64_t i) { return 16 * i; }));
}

TEST_CASE("other elements of the same array need no temporary") {
  const ga::dims shape{300, 200};
  auto a = counting(shape);
  SUBCASE("another column") {
    CHECK(is_one_kernel([&] { a(_, 0) = a(_, 1); }));
    CHECK(follows(a, shape, [](int64_t i) { return i % 200 == 0 ? i + 1 : i; }));
  }
  SUBCASE("another block of columns") {
    CHECK(is_one_kernel([&] { a(_, slice(100, _)) = a(_, slice(_, 100)); }));
    CHECK(follows(a, shape, [](int64_t i) { return i % 200 < 100 ? i : i - 100; }));
  }
  SUBCASE("the adjoining rows") {
    CHECK(is_one_kernel([&] { a(slice(_, 150)) = a(slice(150, _)); }));
    CHECK(follows(a, shape, [](int64_t i) { return i < 30000 ? i + 30000 : i; }));
  }
  SUBCASE("the odd elements") {
    CHECK(is_one_kernel([&] { a(_, slice(0, _, 2)) = a(_, slice(1, _, 2)); }));
    CHECK(follows(a, shape, [](int64_t i) { return i % 2 == 0 ? i + 1 : i; }));
  }
}

TEST_CASE("a real overlap costs one temporary of the destination's size") {
  auto x = counting({512, 512});
  const auto profile = ga::profile([&] { x += x.T(); });
  CHECK(profile.launches() == 2);
  CHECK(profile.temporary_bytes() == x.nbytes());
}
