#pragma once

#include <cstdint>

#include <gpuarray/array/creation.hpp>
#include <gpuarray/array/misuse.hpp>
#include <gpuarray/functors/sequences.hpp>

// Symmetric windows for spectral analysis.
namespace GPUARRAY_NAMESPACE {
namespace detail {

template <class T>
device_array<T> cosine_window(const char* name, std::int64_t length, double mean, double first,
                              double second = 0) {
  static_assert(is_floating<T>, "gpuarray: a window needs a floating type");
  const auto count = max_of<std::int64_t>(length, 0);
  const cosine_sum<T> rule{count - 1, mean, first, second};
  return filled<T>(name, count, detail::apply(rule, positions(count)));
}

}  // namespace detail

namespace since_0_2 {

template <element T>
[[nodiscard]] device_array<T> hanning(std::int64_t length) {
  return detail::cosine_window<T>("hanning", length, 0.5, 0.5);
}

template <element T>
[[nodiscard]] device_array<T> hamming(std::int64_t length) {
  return detail::cosine_window<T>("hamming", length, 0.54, 0.46);
}

template <element T>
[[nodiscard]] device_array<T> blackman(std::int64_t length) {
  return detail::cosine_window<T>("blackman", length, 0.42, 0.5, 0.08);
}

// NOLINTBEGIN(readability-named-parameter)
GPUARRAY_NEEDS_TYPE(hanning, detail::any_number, "(64)")
GPUARRAY_NEEDS_TYPE(hamming, detail::any_number, "(64)")
GPUARRAY_NEEDS_TYPE(blackman, detail::any_number, "(64)")
// NOLINTEND(readability-named-parameter)

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
