// Weights are small integers, so that sums are exact in any order.
#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include <gpuarray.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"
#include "support/piece_limit.hpp"

using namespace support;

namespace bins_tests {

using floats = ga::device_array<float>;
using ints = ga::device_array<int>;
using rule = std::function<int64_t(int64_t)>;

int64_t random_below(int64_t limit, int64_t i) {
  return static_cast<int64_t>(scramble(static_cast<std::uint64_t>(i)) >> 1U) % limit;
}

int64_t weight(int64_t i) { return i % 7 - 2; }

// Even, mostly one bin, and sorted.
std::vector<rule> spreads(int64_t count, int64_t bins) {
  return {[=](int64_t i) { return random_below(bins, i); },
          [=](int64_t i) { return random_below(10, ~i) > 0 ? bins / 2 : random_below(bins, i); },
          [=](int64_t i) { return i * bins / count; }};
}

// What `count` rows of `weight_of` add up to in each element of (bins, cols).
rule sums_of(int64_t count, int64_t bins, int64_t cols, const rule& bin_of,
             const rule& weight_of = weight) {
  std::vector<int64_t> sums(bins * cols);
  for (int64_t i = 0; i < count * cols; ++i)
    sums[bin_of(i / cols) * cols + i % cols] += weight_of(i);
  return [sums](int64_t i) { return sums[i]; };
}

TEST_CASE("few bins and many get the same sums, however the samples spread") {
  constexpr int64_t count = 50021;
  const auto weights = tabulate<float>(count, weight);
  for (const int64_t bins : {1, 64, 1000, 6144, 12288, 12289, 60000}) {
    for (const rule& bin_of : spreads(count, bins)) {
      CAPTURE(bins);
      const auto indices = tabulate<int>(count, bin_of);
      const rule expected = sums_of(count, bins, 1, bin_of);
      floats sums(ga::dims{bins});
      ga::add_at(sums, indices, weights);
      CHECK(follows(sums, bins, expected));
      CHECK(follows(ga::bincount(indices, weights, bins), bins, expected));
      CHECK(follows(ga::histogram(indices, weights, bins, -0.5, static_cast<double>(bins) - 0.5),
                    bins, expected));
      CHECK(follows(ga::bincount(indices, bins), bins,
                    sums_of(count, bins, 1, bin_of, [](int64_t) { return 1; })));
    }
  }
}

TEST_CASE("add_at adds rows, in pieces too") {
  constexpr int64_t count = 701;
  for (const int64_t cols : {3, 32, 45, 300}) {
    for (const rule& bin_of : spreads(count, 64)) {
      CAPTURE(cols);
      const auto indices = tabulate<int>(count, bin_of);
      const auto points = tabulate<float>({count, cols}, weight);
      const rule expected = sums_of(count, 64, cols, bin_of);
      floats centres(ga::dims{64, cols});
      ga::add_at(centres, indices, points);
      CHECK(follows(centres, {64, cols}, expected));
      const piece_limit_scope pieces(2000);
      ga::add_at(centres, indices, points);
      CHECK(follows(centres, {64, cols}, [&](int64_t i) { return 2 * expected(i); }));
    }
  }
}

TEST_CASE("add_at leaves alone what it does not pick, down to the sign of a zero") {
  for (const int64_t count : {3, 3000}) {
    const auto indices = tabulate<int>(count, [](int64_t i) { return i % 3; });
    const auto ones = constant(count, 1);
    auto grid = constant({4, 2}, -0.0);
    ga::add_at(ga::flip(grid(_, 1)), indices, ones);
    ga::add_at(ga::flip(grid.reshape({8})), indices, ones);
    const float n = static_cast<float>(count) / 3;
    CHECK(holds(grid, {4, 2}, {0, 0, 0, n, 0, 2 * n, n, 2 * n}));
    const auto values = grid.to_host();
    for (const int untouched : {0, 1, 2, 4}) CHECK(std::signbit(values[untouched]));
  }
}

TEST_CASE("add_at rounds the sum of many 16-bit values once, and can be recorded") {
  const auto indices = tabulate<int>(4096, [](int64_t i) { return i % 2; });
  auto sums = constant<ga::bfloat16>(4, 16);
  const ga::graph step([&] { ga::add_at(sums, indices, 1); });
  step.launch();
  step.launch();
  CHECK(holds(sums, 4, {4096, 4096, 16, 16}));
  ga::add_at(sums, ints{2, 2}, 1);
  CHECK(holds(sums, 4, {4096, 4096, 18, 16}));
}

TEST_CASE("add_at fuses lazy indices and values, whatever parts they have") {
  constexpr int64_t count = 5000;
  const auto order = counting(count);
  const auto weights = tabulate<float>(count, weight);
  const rule bin_of = [](int64_t i) { return i % 5; };
  floats sums(5);
  CHECK(is_one_kernel([&] { ga::add_at(sums, ga::wrapped(order + 5), weights * 2); }));
  ga::add_at(sums, ga::wrapped(order), -weights(ga::clipped(order)));
  CHECK(follows(sums, 5, sums_of(count, 5, 1, bin_of)));

  // Two parts of one type run as a program.
  const auto u = weights * 2;
  const auto v = weights * 3;
  floats squares(5);
  ga::add_at(squares, order % 5, u * u + v);
  CHECK(follows(squares, 5, sums_of(count, 5, 1, bin_of, [](int64_t i) {
                  return 4 * weight(i) * weight(i) + 3 * weight(i);
                })));
}

TEST_CASE("a histogram of a 16-bit formula counts its rounded values") {
  const auto samples = constant<ga::bfloat16>(3, 256);
  CHECK(holds(ga::histogram(samples - 0.25, 2, 255, 257), 2, {0, 3}));
}

TEST_CASE("a weighted histogram finds its range") {
  const floats weights{1, 2, 4, 8};
  CHECK(holds(ga::histogram(ints{-3, 5, 0, 1}, weights, 2), 2, {5, 10}));
  CHECK(holds(ga::histogram(ints{7, 7, 7, 7}, weights, 3), 3, {0, 15, 0}));
  CHECK(holds_only(ga::histogram(ints(), floats()), 10, 0));
  const ints samples{1, 2, 3};
  CHECK(throws<ga::shape_error>([&] { return ga::histogram(samples, weights, 2); },
                                {"histogram", "(4,)", "(3,)"}));
  CHECK(throws<ga::value_error>(
      [&] { return ga::graph([&] { return ga::histogram(samples, weights(slice(3)), 2); }); },
      {"histogram", "graph"}));
}

TEST_CASE("a failed allocation changes nothing in sums by bins") {
  // Bins that fit in shared memory, and bins that do not.
  for (const int64_t bins : {4, 60000}) {
    CAPTURE(bins);
    CHECK(fails_cleanly([&](operands& o) { o.y = ga::histogram(o.indices, o.y, bins, -0.5, 3.5); },
                        6));
    CHECK(fails_cleanly([&](operands& o) { o.y = ga::histogram(o.indices, o.y, bins); }, 6));
  }
  CHECK(fails_cleanly([](operands& o) { ga::add_at(o.x, o.indices, ga::flip(o.x)); }, {6, 45}));
}

}  // namespace bins_tests
