// Bad input throws the named error, whose message has the values, and nothing is lost.
#include <doctest/doctest.h>

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"

using namespace support;
using ga::index_error, ga::shape_error, ga::value_error;

static_assert(std::is_base_of_v<std::runtime_error, ga::error>);
static_assert(std::is_base_of_v<ga::error, shape_error>);
static_assert(std::is_base_of_v<ga::error, index_error>);
static_assert(std::is_base_of_v<ga::error, value_error>);
static_assert(std::is_base_of_v<ga::error, ga::out_of_memory>);
static_assert(std::is_base_of_v<ga::error, ga::device_error>);
static_assert(std::is_base_of_v<ga::error, ga::io_error>);

TEST_CASE("a negative extent throws") {
  CHECK(throws<shape_error>([] { return ga::zeros<float>({2, -3}); }, {"-3"}));
  CHECK(throws<shape_error>([] { return ga::device_array<float>(-7); }, {"-7"}));
  CHECK(throws<shape_error>([] { return ga::broadcast_to(counting(1), {-2, 1}); }, {"-2"}));
}

TEST_CASE("an overflowing size throws") {
  static constexpr int64_t huge = int64_t{1} << 32;
  CHECK(throws<shape_error>([] { return ga::empty<float>({huge, huge}); }, {"4294967296"}));
  // The count of elements fits, but not that of bytes.
  CHECK(throws<shape_error>([] { return ga::empty<double>(huge << 30); }, {"4611686018427387904"}));

  const auto column = ga::broadcast_to(counting(1), {huge, 1});
  CHECK(throws<shape_error>([&] { return column + column.T(); }, {"4294967296"}));
  // These extents multiply to 0 modulo 2^64.
  CHECK(throws<shape_error>([] { return counting(0).reshape({huge, huge}); }, {"4294967296"}));
}

TEST_CASE("a rank over 8 throws") {
  const auto a = counting({1, 1, 1, 1, 1, 1, 1, 1});
  CHECK(throws<shape_error>([&] { return a(newaxis); }, {"8"}));
  CHECK(throws<shape_error>([&] { return ga::expand_dims(a, 0); }, {"8"}));
}

TEST_CASE("ragged braces throw") {
  using ints = ga::device_array<int>;
  CHECK(throws<shape_error>([] { return ints{{1, 2, 3}, {4, 5}}; }, {"3", "2"}));
  CHECK(throws<shape_error>([] { return ints{{{1, 2}, {3, 4}}, {{5, 6}, {7, 8, 9}}}; }));
  CHECK(throws<shape_error>([] { return ints{{1, 2}, {{3, 4}, {5, 6}}}; }));
}

TEST_CASE("a range without a length throws") {
  CHECK(throws<value_error>([] { return ga::arange<float>(0, 5, 0); }, {"arange", "step"}));
  CHECK(throws<ga::error>([] { return ga::arange<float>(0, infinity); }, {"arange"}));
  CHECK(throws<ga::error>([] { return ga::arange<float>(not_a_number); }, {"arange"}));
  CHECK(throws<ga::error>([] { return ga::linspace<float>(0, 1, -4); }, {"-4"}));
}

TEST_CASE("a transfer of the wrong size throws and writes nothing") {
  auto a = counting({2, 3});
  std::vector<int> host(5, -1);
  CHECK(throws<shape_error>([&] { a.copy_from(host); }, {"copy_from", "5", "(2, 3)"}));
  CHECK(throws<shape_error>([&] { a.copy_to(host); }, {"copy_to", "5", "(2, 3)"}));
  CHECK(throws<shape_error>([&] { return ga::to_device(host, {2, 3}); }, {"5", "(2, 3)"}));
  CHECK(holds(a, {2, 3}, {0, 1, 2, 3, 4, 5}));
  CHECK(host == std::vector<int>(5, -1));
}

TEST_CASE("item needs exactly one element") {
  CHECK(throws<shape_error>([] { return counting({2, 3}).item(); }, {"item", "(2, 3)"}));
  CHECK(throws<shape_error>([] { return counting(0).item(); }, {"item", "(0,)"}));
}

TEST_CASE("a bad index throws") {
  const auto a = counting({4, 6});
  CHECK(throws<index_error>([&] { return a(4); }, {"4"}));
  CHECK(throws<index_error>([&] { return a[-5]; }, {"-5", "4"}));
  CHECK(throws<index_error>([&] { return a(0, 17); }, {"17", "6"}));
  CHECK(throws<index_error>([&] { return a(ellipsis, -7); }, {"-7", "6"}));
  CHECK(throws<index_error>([&] { return a(0, 0, 0); }, {"3"}));
  CHECK(throws<index_error>([&] { return a(_, _, _); }, {"3"}));
  CHECK(throws<index_error>([] { return counting(0)(0); }));
  CHECK(throws<value_error>([&] { return a(slice(0, 4, 0)); }, {"step"}));
}

TEST_CASE("an index is not wrapped into range") {
  const auto a = counting(4);
  CHECK(throws<index_error>([&] { return a(int64_t{1} << 32); }, {"4294967296"}));
  CHECK(throws<index_error>([&] { return a(std::numeric_limits<int64_t>::min()); }));
  CHECK(throws<index_error>([&] { return a(std::numeric_limits<std::uint64_t>::max()); }));
}

TEST_CASE("a bad or repeated axis throws") {
  const auto a = counting({4, 6});
  CHECK(throws<index_error>([&] { return a.shape(2); }, {"axis", "2"}));
  CHECK(throws<index_error>([&] { return ga::flip(a, -3); }, {"flip", "-3"}));
  CHECK(throws<index_error>([&] { return ga::swapaxes(a, 0, 5); }, {"swapaxes", "5"}));
  CHECK(throws<index_error>([&] { return ga::expand_dims(a, 3); }, {"expand_dims", "3"}));
  CHECK(throws<index_error>([&] { return ga::transpose(a, {0, 7}); }, {"transpose", "7"}));
  CHECK(throws<index_error>([&] { return ga::transpose(a, {1, -1}); }, {"transpose", "1"}));
  CHECK(throws<ga::error>([&] { return ga::transpose(a, {0}); }, {"transpose"}));

  CHECK(throws<index_error>([&] { return ga::sum(a, 5); }, {"sum", "5"}));
  CHECK(throws<index_error>([&] { return ga::mean(a, -3, ga::keepdims); }, {"mean", "-3"}));
  CHECK(throws<index_error>([&] { return ga::max(a, {1, -1}); }, {"max", "1"}));
  CHECK(throws<index_error>([&] { return ga::argmin(a, 7); }, {"argmin", "7"}));
  CHECK(throws<index_error>([] { return ga::softmax(counting<float>(3), 4); }, {"softmax", "4"}));
}

TEST_CASE("a view of an impossible shape throws") {
  const auto a = counting({4, 6});
  CHECK(throws<shape_error>([&] { return a.reshape({5, 5}); }, {"reshape", "(4, 6)", "(5, 5)"}));
  CHECK(throws<shape_error>([&] { return a.reshape({-1, 7}); }, {"reshape", "(-1, 7)"}));
  CHECK(throws<shape_error>([&] { return a.reshape({-1, -1}); }, {"reshape", "(-1, -1)"}));
  CHECK(throws<shape_error>([&] { return a.reshape({-4, -6}); }, {"reshape", "(-4, -6)"}));
  CHECK(throws<shape_error>([] { return counting(0).reshape({0, -1}); }, {"reshape", "(0, -1)"}));
  CHECK(throws<shape_error>([&] { return ga::broadcast_to(a, {4, 7}); }, {"(4, 6)", "(4, 7)"}));
  CHECK(throws<shape_error>([&] { return ga::broadcast_to(a, 6); }, {"(4, 6)", "(6,)"}));
  CHECK(throws<ga::error>([&] { return ga::diagonal(a(0)); }, {"diagonal"}));
}

TEST_CASE("shapes are checked where the expression is written") {
  const auto a = counting({4, 6});
  const auto b = counting(4);
  CHECK(throws<shape_error>([&] { return a + b; }, {"(4, 6)", "(4,)"}));
  CHECK(throws<shape_error>([&] { return a < a.T(); }, {"(4, 6)", "(6, 4)"}));
  CHECK(throws<shape_error>([&] { return ga::where(a > 0, 1, b); }, {"where", "(4, 6)", "(4,)"}));
  CHECK(throws<shape_error>([&] { return ga::sum(a, 0) * b; }, {"(6,)", "(4,)"}));
  CHECK(throws<shape_error>([&] { return b + counting(0); }, {"(4,)", "(0,)"}));
}

TEST_CASE("an assignment that does not broadcast throws and writes nothing") {
  auto a = counting(3);
  const auto longer = counting(4);
  const auto higher = counting({2, 3});
  CHECK(throws<shape_error>([&] { a.assign(longer); }, {"(3,)", "(4,)"}));
  CHECK(throws<shape_error>([&] { a += higher; }, {"(3,)", "(2, 3)"}));
  CHECK(throws<shape_error>([&] { a(slice(1, _)) = longer; }, {"(2,)", "(4,)"}));
  CHECK(holds(a, {3}, {0, 1, 2}));
  a += a;
  CHECK(holds(a, {3}, {0, 2, 4}));
}

TEST_CASE("an integer scalar that does not fit throws and writes nothing") {
  auto bytes = counting<std::uint8_t>(3);
  CHECK(throws<value_error>([&] { return bytes + 256; }, {"256", "uint8"}));
  CHECK(throws<value_error>([&] { return -1 * bytes; }, {"-1", "uint8"}));
  CHECK(throws<value_error>([&] { bytes += 300; }, {"300"}));
  CHECK(throws<value_error>([&] { bytes = 300; }, {"300"}));
  CHECK(throws<value_error>([] { return counting(3) - (int64_t{1} << 31); }, {"2147483648"}));
  CHECK(holds(bytes, {3}, {0, 1, 2}));
}

TEST_CASE("an array keeps its value when memory for a new shape is refused") {
  auto a = counting(3);
  const auto petabyte = ga::broadcast_to(counting(1), int64_t{1} << 48);
  CHECK(throws<ga::out_of_memory>([&] { a = petabyte; }, {"1125899906842624"}));
  CHECK(holds(a, {3}, {0, 1, 2}));
  a += a;
  CHECK(holds(a, {3}, {0, 2, 4}));
}
