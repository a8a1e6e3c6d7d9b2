// Indexing, the calls that rearrange axes, and borrowed memory.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"

using namespace support;

namespace {

using ints = ga::device_array<int>;
using view = ga::device_view<int>;
using read_only_view = ga::device_view<const int>;

static_assert(std::is_same_v<decltype(std::declval<ints&>()(0)), view>);
static_assert(std::is_same_v<decltype(std::declval<const view&>().T()), view>);
static_assert(std::is_same_v<decltype(ga::flip(std::declval<ints&>(), 0)), view>);
static_assert(std::is_same_v<decltype(std::declval<const ints&>()(0)), read_only_view>);
static_assert(std::is_same_v<decltype(std::declval<const ints&>().T()), read_only_view>);
static_assert(std::is_same_v<decltype(ga::ravel(std::declval<const ints&>())), read_only_view>);
static_assert(std::is_same_v<decltype(ga::broadcast_to(std::declval<ints&>(), 1)), read_only_view>);
static_assert(std::is_same_v<decltype((std::declval<ints&>() + 1)(0)), read_only_view>);
static_assert(std::is_same_v<decltype(ga::borrow(std::declval<const int*>(), 1)), read_only_view>);
static_assert(has_elements<read_only_view, int>);

static_assert(std::is_convertible_v<ints&, view>);
static_assert(std::is_convertible_v<view, read_only_view>);
static_assert(!std::is_convertible_v<const ints&, view>);
static_assert(!std::is_convertible_v<read_only_view, view>);
static_assert(!std::is_convertible_v<decltype(std::declval<ints&>() + 1), view>);

// The positions that Python's range(length)[start:stop:step] selects.
std::vector<int> python_slice(int length, int start, int stop, int step) {
  const int lowest = step < 0 ? -1 : 0;
  const auto settle = [&](int end) {
    return std::clamp(end < 0 ? end + length : end, lowest, lowest + length);
  };
  std::vector<int> positions;
  for (int i = settle(start); step > 0 ? i < settle(stop) : i > settle(stop); i += step) {
    positions.push_back(i);
  }
  return positions;
}

std::vector<int> read_through_view(const read_only_view& x) { return x.to_host(); }

}  // namespace

TEST_CASE("an integer index removes its axis") {
  const auto a = counting({3, 4});
  CHECK(holds(a(2), {4}, {8, 9, 10, 11}));
  CHECK(holds(a[1], {4}, {4, 5, 6, 7}));
  CHECK(holds(a(-1, _), {4}, {8, 9, 10, 11}));
  CHECK(holds(a(_, -3), {3}, {1, 5, 9}));
  CHECK(holds(a(1, 2), {}, {6}));
  CHECK(a[-3][3].item() == 3);
  CHECK(a(std::size_t{2}, std::int8_t{-1}).item() == 11);
}

TEST_CASE("slices take open ends and negative steps") {
  const auto a = counting(7);
  CHECK(a(slice(_, _, -1)).to_host() == std::vector<int>{6, 5, 4, 3, 2, 1, 0});
  CHECK(a(slice(5, 0, -2)).to_host() == std::vector<int>{5, 3, 1});
  CHECK(a(slice(99, -99, -3)).to_host() == std::vector<int>{6, 3, 0});
  CHECK(a(slice(3, -1, -1)).to_host().empty());
  CHECK(holds(a(slice(5, _)), {2}, {5, 6}));
  CHECK(holds(a(slice(_, -5)), {2}, {0, 1}));
  CHECK(holds(a(slice(2, _, -1)), {3}, {2, 1, 0}));
  CHECK(holds(a(slice(_, 4, -1)), {2}, {6, 5}));
  CHECK(holds(a[slice(_, _, 3)], {3}, {0, 3, 6}));
  CHECK(holds(counting({4, 5})(slice(1, -1), slice(_, _, -2)), {2, 3}, {9, 7, 5, 14, 12, 10}));
}

TEST_CASE("every short slice follows Python's rules") {
  for (const int length : {0, 1, 4}) {
    const auto a = counting(length);
    for (int start = -6; start <= 6; ++start) {
      for (int stop = -6; stop <= 6; ++stop) {
        for (const int step : {-3, -1, 1, 2}) {
          INFO("range(", length, ")[", start, ":", stop, ":", step, "]");
          REQUIRE(a(slice(start, stop, step)).to_host() == python_slice(length, start, stop, step));
        }
      }
    }
  }
}

TEST_CASE("extreme slice arguments do not overflow") {
  constexpr int64_t lowest = std::numeric_limits<int64_t>::min();
  constexpr int64_t highest = std::numeric_limits<int64_t>::max();
  const auto a = counting({3, 2});
  CHECK(holds(a(slice(lowest, highest)), {3, 2}, {0, 1, 2, 3, 4, 5}));
  CHECK(holds(a(slice(highest, lowest, -1)), {3, 2}, {4, 5, 2, 3, 0, 1}));
  CHECK(holds(a(slice(1, _, highest)), {1, 2}, {2, 3}));
  CHECK(holds(a(slice(_, _, lowest)), {1, 2}, {4, 5}));
}

TEST_CASE("ellipsis stands for the unnamed axes, and newaxis adds one") {
  const auto a = counting({2, 3, 2});
  CHECK(holds(a(ellipsis, 0), {2, 3}, {0, 2, 4, 6, 8, 10}));
  CHECK(holds(a(1, ellipsis, 1), {3}, {7, 9, 11}));
  CHECK(holds(a(1, 2, ellipsis, 0), {}, {10}));
  CHECK(a(ellipsis).shape() == ga::dims{2, 3, 2});
  CHECK(a(_, newaxis).shape() == ga::dims{2, 1, 3, 2});
  CHECK(a(newaxis, ellipsis, newaxis).shape() == ga::dims{1, 2, 3, 2, 1});
  CHECK(holds(a(0, newaxis, _, 1), {1, 3}, {1, 3, 5}));
  CHECK(holds(constant<int>({}, 5)(newaxis), {1}, {5}));
}

TEST_CASE("rank 8 takes every kind of index") {
  const auto a = counting({2, 2, 2, 2, 2, 2, 2, 2});
  CHECK(a(1, 0, 1, 0, 1, 0, 1, 1).item() == 0b10101011);
  CHECK(a.T()(1, 0, 1, 0, 1, 0, 1, 1).item() == 0b11010101);
  CHECK(holds(a(newaxis, 1, 0, 0, 0, 0, 0, 0, slice(_, _, -1), newaxis), {1, 2, 1}, {129, 128}));
}

TEST_CASE("a view describes the memory that it shares") {
  auto a = counting({4, 6});
  const auto v = a(slice(1, _), slice(_, _, -2));
  CHECK(v.strides() == ga::dims{6, -2});
  CHECK(v.data() == a.data() + 11);
  CHECK(v.size() == 9);
  CHECK_FALSE(v.is_contiguous());
  CHECK_FALSE(a.T().is_contiguous());
  CHECK(a(slice(1, 3)).is_contiguous());
  CHECK(a(slice(1, 2), slice(2, 5)).is_contiguous());
  CHECK(a(_, newaxis).is_contiguous());
}

TEST_CASE("taking views launches nothing") {
  auto a = counting({4, 6});
  CHECK(launches_only(0, [&] {
    CHECK(ga::flip(a.reshape({2, 2, 6}).T(), 0)(slice(1, _), 0).shape() == ga::dims{5, 2});
  }));
}

TEST_CASE("transposes reorder axes") {
  const auto matrix = counting({2, 3});
  CHECK(holds(matrix.T().eval(), {3, 2}, {0, 3, 1, 4, 2, 5}));
  CHECK(matrix.T().eval().is_contiguous());
  CHECK(holds(counting(3).T(), {3}, {0, 1, 2}));

  const auto a = counting({2, 3, 2});
  CHECK(holds(a.T(), {2, 3, 2}, {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}));
  CHECK(holds(ga::transpose(a, {2, 0, 1}), {2, 2, 3}, {0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11}));
  CHECK(ga::transpose(a, {-1, 0, -2}).strides() == ga::dims{1, 6, 2});
  CHECK(holds(ga::swapaxes(a, 0, -2), {3, 2, 2}, {0, 1, 6, 7, 2, 3, 8, 9, 4, 5, 10, 11}));
}

TEST_CASE("reshape and ravel give a view where strides allow") {
  auto a = counting({4, 6});
  CHECK(a.reshape({-1, 8}).shape() == ga::dims{3, 8});
  CHECK(a.reshape({2, 2, 6}).data() == a.data());
  CHECK(ga::ravel(a).data() == a.data());
  CHECK(ga::ravel(a(_, slice(_, _, 2))).strides() == ga::dims{2});
  CHECK(a.T().reshape({3, 2, 4}).strides() == ga::dims{2, 1, 6});
  CHECK(holds(a(1, 1).reshape({1, 1}), {1, 1}, {7}));
  CHECK(holds(counting(1).reshape({}), {}, {0}));
  CHECK(holds(counting({0, 3}).reshape({3, -1}), {3, 0}, {}));
}

TEST_CASE("reshape takes the extents without braces too") {
  auto a = counting({4, 6});
  a.reshape(-1, std::size_t{8})(1, 0) = -1;
  CHECK(a(1, 2).item() == -1);
  CHECK((a + 1).reshape(2, 3, 4).shape() == ga::dims{2, 3, 4});
}

TEST_CASE("reshape and ravel copy otherwise") {
  auto a = counting({2, 3});
  const auto reshaped = a.T().reshape(6);
  const auto raveled = ga::ravel(a(_, slice(1, _)));
  a = -1;
  CHECK(holds(reshaped, {6}, {0, 3, 1, 4, 2, 5}));
  CHECK(holds(raveled, {4}, {1, 2, 4, 5}));
}

TEST_CASE("squeeze and expand_dims remove and add axes of length 1") {
  const auto a = counting({1, 2, 1, 3});
  CHECK(holds(ga::squeeze(a), {2, 3}, {0, 1, 2, 3, 4, 5}));
  CHECK(holds(ga::squeeze(counting({1, 1})), {}, {0}));
  CHECK(ga::expand_dims(a, 2).shape() == ga::dims{1, 2, 1, 1, 3});
  CHECK(ga::expand_dims(a, -1).shape() == ga::dims{1, 2, 1, 3, 1});
  CHECK(ga::expand_dims(a, -5).shape() == ga::dims{1, 1, 2, 1, 3});
}

TEST_CASE("flip reverses one axis") {
  const auto a = counting({2, 3});
  CHECK(holds(ga::flip(a, 0), {2, 3}, {3, 4, 5, 0, 1, 2}));
  CHECK(holds(ga::flip(a, -1), {2, 3}, {2, 1, 0, 5, 4, 3}));
  CHECK(holds(ga::flip(counting({0, 3}), 0), {0, 3}, {}));
}

TEST_CASE("diagonal takes the first two axes, and writes through") {
  CHECK(holds(ga::diagonal(counting({4, 2})), {2}, {0, 3}));
  CHECK(holds(ga::diagonal(counting({2, 2, 3})), {3, 2}, {0, 9, 1, 10, 2, 11}));
  auto a = counting({2, 3});
  ga::diagonal(a) = -1;
  CHECK(holds(a, {2, 3}, {-1, 1, 2, 3, -1, 5}));
}

TEST_CASE("broadcast_to repeats without copying") {
  const auto column = counting({2, 1});
  const auto repeated = ga::broadcast_to(column, {2, 2, 3});
  CHECK(holds(repeated, {2, 2, 3}, {0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1}));
  CHECK(repeated.strides() == ga::dims{0, 1, 0});
  CHECK(repeated.data() == column.data());
  CHECK(holds(ga::broadcast_to(column, {2, 0}), {2, 0}, {}));
}

TEST_CASE("a view of an expression evaluates it at once") {
  auto a = counting({2, 2});
  const auto e = a + 1;
  const auto row = e(1);
  const auto transposed = e.T();
  CHECK(holds(e[0], {2}, {1, 2}));
  CHECK(holds(e.reshape({1, 4}), {1, 4}, {1, 2, 3, 4}));
  CHECK(holds(ga::ravel(e), {4}, {1, 2, 3, 4}));
  CHECK(holds(ga::squeeze(ga::expand_dims(e, 0)), {2, 2}, {1, 2, 3, 4}));
  CHECK(holds(ga::transpose(e, {1, 0}), {2, 2}, {1, 3, 2, 4}));
  CHECK(holds(ga::swapaxes(e, 0, 1), {2, 2}, {1, 3, 2, 4}));
  CHECK(holds(ga::flip(e, 1), {2, 2}, {2, 1, 4, 3}));
  CHECK(holds(ga::diagonal(e), {2}, {1, 4}));
  CHECK(holds(ga::broadcast_to(e, {1, 2, 2}), {1, 2, 2}, {1, 2, 3, 4}));
  a = -1;
  CHECK(holds(row, {2}, {3, 4}));
  CHECK(holds(transposed, {2, 2}, {1, 3, 2, 4}));
}

TEST_CASE("a read-only view parameter takes any operand") {
  auto a = counting(3);
  CHECK(read_through_view(a) == std::vector<int>{0, 1, 2});
  CHECK(read_through_view(ga::flip(a, 0)) == std::vector<int>{2, 1, 0});
  CHECK(read_through_view(a + 1) == std::vector<int>{1, 2, 3});
  CHECK(read_only_view(a).data() == a.data());
}

TEST_CASE("a const variable holding a writable view still writes") {
  auto a = counting({2, 3});
  const view whole = a;
  whole(1, 2) = 50;
  const auto first = whole(0);
  first = 9;
  CHECK(holds(a, {2, 3}, {9, 9, 9, 3, 4, 50}));
}

TEST_CASE("borrow views memory that it does not own") {
  auto owner = counting(6);
  CHECK(holds(ga::borrow(owner.data(), {2, 3}), {2, 3}, {0, 1, 2, 3, 4, 5}));
  CHECK(holds(ga::borrow(owner.data(), {2, 3}, {1, 2}), {2, 3}, {0, 2, 4, 1, 3, 5}));
  CHECK(holds(ga::borrow(owner.data() + 5, {2, 2}, {0, -3}), {2, 2}, {5, 2, 5, 2}));
  CHECK(holds(ga::borrow(static_cast<int*>(nullptr), 0), {0}, {}));
  ga::borrow(owner.data() + 1, {2}, {3}) = -1;
  CHECK(holds(owner, {6}, {0, -1, 2, 3, -1, 5}));
}

TEST_CASE("borrow checks its arguments") {
  auto owner = counting(6);
  CHECK(throws<ga::shape_error>([&] { return ga::borrow(owner.data(), {2, 3}, {1}); },
                                {"borrow", "(2, 3)", "(1,)"}));
  CHECK(throws<ga::shape_error>([&] { return ga::borrow(owner.data(), -6); }, {"-6"}));
  CHECK(throws<ga::value_error>([] { return ga::borrow(static_cast<int*>(nullptr), 6); },
                                {"borrow"}));
}

TEST_CASE("borrow takes a plain host pointer only on the CPU") {
  std::vector<int> host{1, 2, 3};
#if defined(__NVCC__) || defined(GPUARRAY_JIT)
  CHECK(throws<ga::value_error>([&] { return ga::borrow(host.data(), 3); }, {"borrow", "host"}));
#else
  ga::borrow(host.data(), 3)(1) = -1;
  CHECK(host == std::vector<int>{1, -1, 3});
#endif
}
