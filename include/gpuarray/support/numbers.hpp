#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/support/config.hpp>

namespace GPUARRAY_NAMESPACE::detail {

template <class T>
concept integer = std::is_integral_v<T> && !std::is_same_v<T, bool>;

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

constexpr std::int64_t magnitude(std::int64_t value) { return value < 0 ? -value : value; }

// std::min and std::max, without the compile time of <algorithm>.

template <class T>
constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

/// The exponent of the first power of two that reaches `value`, but at most that of `limit`.
constexpr int shift_to_cover(std::int64_t value, std::int64_t limit = INT64_MAX) {
  int shift = 0;
  while (std::int64_t{1} << shift < value && std::int64_t{1} << shift < limit) ++shift;
  return shift;
}

}  // namespace GPUARRAY_NAMESPACE::detail
