// A statement that is too much for one kernel says so, and writes nothing.
#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"
#include "support/layouts.hpp"

using namespace support;

namespace {

constexpr int64_t length = 1027;

template <int Floats>
struct add_first {
  float table[Floats];

  GPUARRAY_FN float operator()(float x) const { return x + table[0]; }
};

// Parts of one type, of which number k is x + k.
template <int Floats>
auto offsets_of(const ga::device_array<float>& x, int count) {
  std::vector<decltype(ga::map(add_first<Floats>{}, x))> parts;
  parts.reserve(static_cast<std::size_t>(count));
  for (int k = 0; k < count; ++k) {
    parts.push_back(ga::map(add_first<Floats>{{static_cast<float>(k)}}, x));
  }
  return parts;
}

template <int Levels, class Part>
auto sum_by_fours(const std::vector<Part>& parts) {
  if constexpr (Levels == 0) {
    return parts.front();
  } else {
    const auto four_from = [&](std::size_t k) {
      return parts[k] + parts[k + 1] + parts[k + 2] + parts[k + 3];
    };
    std::vector<decltype(four_from(0))> sums;
    for (std::size_t k = 0; k < parts.size(); k += 4) sums.push_back(four_from(k));
    return sum_by_fours<Levels - 1>(sums);
  }
}

// Every part waits in shared memory from the first sum to the second.
template <int Levels>
auto summed_twice(const ga::device_array<float>& x) {
  const auto parts = offsets_of<1>(x, 1 << (2 * Levels));
  return sum_by_fours<Levels>(parts) + sum_by_fours<Levels>(parts);
}

}  // namespace

TEST_CASE("values that wait may fill a block's shared memory, and no more") {
  const auto x = small_integers(length);
  auto y = ga::empty_like(x);
  const auto expected = [](int64_t i) { return (128 * small_integer(i)) + (64L * 63); };
  CHECK(is_one_kernel([&] { y = summed_twice<3>(x); }));
  CHECK(follows(y, length, expected));

  CHECK(throws<ga::value_error>([&] { y = summed_twice<5>(x); }, {"shared memory", "eval()"}));
  CHECK(follows(y, length, expected));
}

TEST_CASE("parts that do not fit in a kernel's arguments are refused") {
  const auto x = small_integers(length);
  auto y = constant(length, 7);
  CHECK(throws<ga::value_error>([&] { y = sum_by_fours<3>(offsets_of<64>(x, 64)); },
                                {"arguments", "eval()"}));
  CHECK(holds_only(y, length, 7));
}
