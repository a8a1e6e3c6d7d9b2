// The seeds are fixed, so no test here fails by chance. Statistical bounds lie five standard
// deviations out.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numbers>
#include <numeric>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"
#include "support/thread_count.hpp"

using namespace support;
using ga::random::generator;

namespace {

// By Pearson's test. `bin(value)` numbers `bins` equally likely classes.
template <class Values, class Bin>
verdict is_even(const Values& values, std::size_t bins, Bin bin) {
  std::vector<double> counts(bins);
  for (const auto& value : values) counts.at(static_cast<std::size_t>(bin(value))) += 1;
  const double expected = static_cast<double>(values.size()) / static_cast<double>(bins);
  double statistic = 0;
  for (const double count : counts) statistic += (count - expected) * (count - expected) / expected;
  const auto freedom = static_cast<double>(bins - 1);
  if (std::abs(statistic - freedom) < 5 * std::sqrt(2 * freedom)) return {};
  return {text("chi-squared is ", statistic, " for ", bins, " bins")};
}

// Values whose images under `cdf` are uniform: alone, and in neighbouring pairs.
template <class T, class Cdf>
void check_distribution(const ga::device_array<T>& drawn, Cdf cdf) {
  const std::vector<T> values = drawn.to_host();
  const auto bin = [&](double x, int bins) { return static_cast<int>(cdf(x) * bins); };
  CHECK(is_even(values, 1000, [&](double x) { return bin(x, 1000); }));
  for (const std::size_t first : {0, 1}) {
    std::vector<int> pairs;
    for (std::size_t i = first; i + 1 < values.size(); i += 2) {
      pairs.push_back(bin(values[i], 30) * 30 + bin(values[i + 1], 30));
    }
    CHECK(is_even(pairs, 900, [](int pair) { return pair; }));
  }
}

double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

template <class T>
std::vector<T> distinct(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace

TEST_CASE("Philox4x32-10 gives its published test vectors") {
  using words = std::vector<std::uint32_t>;
  const auto output = [](ga::detail::philox_block counter, std::uint64_t key) {
    const auto bits = ga::detail::philox(counter, key);
    return words(bits.words, bits.words + 4);
  };
  CHECK(output({}, 0) == words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(output({{~0U, ~0U, ~0U, ~0U}}, UINT64_MAX) ==
        words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(output({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, 0x299f31d0a4093822) ==
        words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("values depend on the seed and the position alone") {
  const auto at = [](int64_t i) {
    return (ga::detail::philox_sequence{1, 0}[i / 4].words[i % 4] >> 8) * 0x1p-24;
  };
  CHECK(follows(generator(1).uniform<float>(1 << 22), {1 << 22}, at));
  generator rng(1);
  CHECK(follows(rng.uniform<float>({3, 5}), {3, 5}, at));
  generator copy = rng;
  const auto scaled = [&](int64_t i) {
    return std::fma(static_cast<float>(at(16 + i)), 3.25F, -1.F);
  };
  CHECK(follows(rng.uniform<float>(1001, -1, 2.25), {1001}, scaled));
  CHECK(follows(copy.uniform<float>(1001, -1, 2.25), {1001}, scaled));
  CHECK(generator(1 + (1ULL << 32)).uniform<float>({}).item() != at(0));
}

TEST_CASE("values do not depend on the number of threads (needs OpenMP on the CPU)" *
          doctest::skip(!runs_on_openmp)) {
  const auto expected = generator(1).uniform<float>(1 << 22).to_host();
  for (const int threads : {1, 3, 7}) {
    CAPTURE(threads);
    const thread_count_scope scope(threads);
    CHECK(holds(generator(1).uniform<float>(1 << 22), 1 << 22, expected));
  }
}

TEST_CASE("every back end draws the same integers and permutations") {
  generator rng(0);
  // 0xe169c58d6627e8d5 and 0x9b00dbd8bc57ac4c as fractions of 2^64.
  CHECK(holds(rng.integers<int>(2, 0, 1000000), {2}, {880520, 605481}));
  CHECK(holds(rng.permutation(10), {10}, {8, 1, 9, 2, 5, 0, 6, 7, 3, 4}));
}

TEST_CASE("uniform values are evenly spread and independent") {
  generator rng(2);
  check_distribution(rng.uniform<float>(1 << 19), [](double x) { return x; });
  check_distribution(rng.uniform<double>(1 << 19, -3, 5), [](double x) { return (x + 3) / 8; });
  CHECK(is_even(rng.uniform<ga::half>(1 << 16).to_host(), 8, [](float x) { return 8 * x; }));
}

TEST_CASE("uniform values stay below the upper bound") {
  generator rng(3);
  const float most = ga::max(rng.uniform<float>(1 << 28)).item();
  CHECK(most < 1);
  CHECK(most > 0.9999F);
  CHECK(distinct(rng.uniform<ga::half>(1 << 20).to_host()).back() == 1 - 0x1p-11F);
  CHECK(distinct(rng.uniform<float>(1000, -1 - 0x1p-22, -1).to_host()) ==
        std::vector{-1 - 0x1p-22F, -1 - 0x1p-23F});
  CHECK(distinct(rng.uniform<ga::half>(1000, -0x1p-23, 0).to_host()).back() == -0x1p-24F);
  CHECK(holds_only(rng.uniform<float>(5, 2, 2), {5}, 2));
}

TEST_CASE("normal values follow the normal distribution, tails included") {
  generator rng(4);
  check_distribution(rng.normal<double>(1 << 19, 10, 2),
                     [](double x) { return normal_cdf((x - 10) / 2); });
  const auto drawn = rng.normal<float>(1 << 21);
  check_distribution(drawn, normal_cdf);
  const auto values = drawn.to_host();
  const auto far =
      std::count_if(values.begin(), values.end(), [](float x) { return std::abs(x) > 4; });
  const double expected = 2 * normal_cdf(-4) * (1 << 21);
  CHECK(std::abs(static_cast<double>(far) - expected) < 5 * std::sqrt(expected));
}

TEST_CASE("integers cover their range evenly, whatever its size") {
  generator rng(5);
  CHECK(is_even(rng.integers<int>(100001, -50, 50).to_host(), 100, [](int x) { return x + 50; }));
  CHECK(
      is_even(rng.integers<std::uint8_t>(100001, 0, 256).to_host(), 256, [](int x) { return x; }));
  // Scaling 64 bits to this range would favour every third value twofold.
  const auto wide = rng.integers<int64_t>(100001, INT64_MIN, int64_t{1} << 62).to_host();
  CHECK(is_even(wide, 99, [](int64_t x) { return (x % 99 + 99) % 99; }));
  CHECK(is_even(wide, 96, [](int64_t x) { return (x >> 57) + 64; }));
  const auto all = rng.integers<int64_t>(100001, INT64_MIN, std::uint64_t{1} << 63).to_host();
  CHECK(is_even(all, 128, [](int64_t x) { return (x >> 57) + 64; }));
  CHECK(holds_only(rng.integers<int>(3, -7, -6), {3}, -7));
}

TEST_CASE("a permutation holds every index once") {
  generator rng(6);
  for (const int n : {0, 1, 2, 255, 256, 257, 100000}) {
    std::vector<int64_t> all(n);
    std::iota(all.begin(), all.end(), 0);
    const auto drawn = rng.permutation(n).to_host();
    CHECK(drawn.size() == all.size());
    CHECK(distinct(drawn) == all);
  }
}

TEST_CASE("permutations favour no order" * doctest::test_suite("repetitive")) {
  generator rng(7);
  std::vector<std::vector<int64_t>> orders(4800);
  for (auto& order : orders) order = rng.permutation(5).to_host();
  std::map<std::vector<int64_t>, std::size_t> numbers;
  CHECK(is_even(orders, 120, [&](const auto& order) {
    return numbers.emplace(order, numbers.size()).first->second;
  }));

  constexpr int64_t n = 1 << 18;
  const auto drawn = rng.permutation(n).to_host();
  std::vector<int64_t> places(n - 1);
  std::iota(places.begin(), places.end(), 0);
  // The bijection fixes the totals of rows and columns, which costs 61 of 1023 degrees of freedom.
  CHECK(is_even(places, 1024, [&](int64_t i) { return i * 32 / n * 32 + drawn[i] * 32 / n; }));
  CHECK(is_even(places, 1024, [&](int64_t i) { return drawn[i] % 32 * 32 + drawn[i + 1] % 32; }));
}

TEST_CASE("a bad draw throws and leaves the generator as it was") {
  generator rng(8);
  CHECK(
      throws<ga::value_error>([&] { return rng.uniform<float>(3, 2, 1); }, {"uniform", "2", "1"}));
  CHECK(throws<ga::value_error>([&] { return rng.uniform<float>(3, 0, not_a_number); }, {"nan"}));
  CHECK(throws<ga::value_error>([&] { return rng.uniform<ga::half>(3, 0, 1e5); }, {"float16"}));
  CHECK(throws<ga::value_error>([&] { return rng.normal<float>(3, 0, -1); }, {"normal", "-1"}));
  CHECK(throws<ga::value_error>([&] { return rng.integers<int>(3, 4, 4); }, {"integers", "4"}));
  CHECK(throws<ga::value_error>([&] { return rng.integers<std::uint8_t>(3, 0, 257); },
                                {"257", "uint8"}));
  CHECK(throws<ga::value_error>([&] { return rng.integers<std::uint8_t>(3, -1, 2); }, {"-1"}));
  CHECK(throws<ga::shape_error>([&] { return rng.permutation(-1); }, {"permutation", "-1"}));
  const ga::graph never_launched([&] { return rng.normal<float>(3); });
  CHECK(holds(rng.uniform<float>(9), {9}, generator(8).uniform<float>(9).to_host()));
}

TEST_CASE("a failed allocation changes nothing in a draw") {
  CHECK(fails_cleanly([](operands& o) { o.x = o.rng.uniform<float>(9); }));
  CHECK(fails_cleanly([](operands& o) { o.x = o.rng.normal<float>(9); }));
  CHECK(fails_cleanly([](operands& o) { o.whole = o.rng.integers<int>(9, 0, 5); }));
  CHECK(fails_cleanly([](operands& o) { o.keep(o.rng.permutation(9)); }));
}
