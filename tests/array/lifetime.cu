// Views and expressions keep their operands' memory alive. Each test allocates again before it
// reads, so memory that was wrongly freed has been overwritten.
#include <doctest/doctest.h>

#include <utility>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"

using namespace support;

namespace {

auto thrice(const ga::device_array<int>& a) {
  const auto t = (a * 2).eval();
  return t + a;
}

}  // namespace

TEST_CASE("an expression outlives a local array") {
  const auto e = thrice({1, 2, 3});
  const auto reuse = ga::full<int>(3, 99);
  CHECK(holds(e, {3}, {3, 6, 9}));
}

TEST_CASE("an expression outlives temporary arrays") {
  const auto e = ga::arange<int>(1, 3) + ga::full<int>(2, 10);
  const auto reuse = ga::full<int>(2, 99);
  CHECK(holds(e, {2}, {11, 12}));
}

TEST_CASE("a reduction outlives a temporary array") {
  const auto total = ga::sum(counting(5));
  const auto reuse = ga::full<int>(5, 99);
  CHECK(total.item() == 10);
}

TEST_CASE("a view outlives its array") {
  const auto row = counting({2, 3})(1);
  const auto reuse = ga::full<int>({2, 3}, 99);
  CHECK(holds(row, {3}, {3, 4, 5}));
  row *= 2;
  CHECK(holds_only(reuse, {2, 3}, 99));
}

TEST_CASE("an expression keeps the old memory of an array that changes shape") {
  auto a = counting(3);
  const auto e = a + a;
  a = counting(5);
  const auto reuse = ga::full<int>(3, 99);
  CHECK(holds(e, {3}, {0, 2, 4}));
}

TEST_CASE("an expression follows memory that moves to another array") {
  auto a = counting(3);
  const auto e = a + a;
  auto b = std::move(a);
  b = 5;
  CHECK(holds_only(e, {3}, 10));
}

TEST_CASE("memory is released with its last view or expression") {
  const auto before = ga::memory_stats().in_use;
  {
    const auto e = [] {
      const auto a = counting(1000);
      return a(slice(_, 1)) + 1;
    }();
    CHECK(ga::memory_stats().in_use >= before + 4000);
    CHECK(e.size() == 1);
  }
  CHECK(ga::memory_stats().in_use == before);
}
