#pragma once

#include <cstdint>

#include <gpuarray/array/creation.hpp>
#include <gpuarray/functors/fft.hpp>
#include <gpuarray/ops/rearranging/shift.hpp>

// Which frequency lies where in a spectrum.
namespace GPUARRAY_NAMESPACE {
namespace detail {

template <class T>
device_array<T> frequencies(const char* name, std::int64_t length, double spacing, bool is_half) {
  static_assert(is_floating<T>, "gpuarray: frequencies need a real floating type");
  if (length < 1) throw value_error(message(name, ": the length ", length, " is below 1"));
  if (spacing == 0) throw value_error(message(name, ": the spacing of the samples is zero"));
  const std::int64_t count = is_half ? length / 2 + 1 : length;
  const frequency<T> rule{length, is_half ? count : length - length / 2,
                          1 / (static_cast<double>(length) * spacing)};
  return filled<T>(name, count, detail::apply(rule, positions(count)));
}

/// Rolls each of `axes`, or every axis, by half its length in the direction of `sign`.
inline remapping rolling_by_half(const char* name, const dims& shape, dims axes, int sign) {
  if (axes.empty()) axes = every_axis(shape.size());
  dims shifts;
  for (const std::int64_t axis : axes) {
    shifts.push_back(sign * (shape[checked_axis(name, axis, shape.size())] / 2));
  }
  remapping how = rolling(shape, shifts, axes);
  how.name = name;
  return how;
}

template <operand E>
auto shifted_by_half(const char* name, const E& e, const dims& axes, int sign) {
  return unless_marked<E>(name, detail::remapped(e, rolling_by_half(name, e.shape(), axes, sign)));
}

}  // namespace detail

namespace fft {

/// The frequency of each element of `fft`, for `n` samples that lie `d` apart.
template <element T = double>
[[nodiscard]] device_array<T> fftfreq(std::int64_t n, double d = 1) {
  return detail::frequencies<T>("fftfreq", n, d, false);
}

/// The same for `rfft`.
template <element T = double>
[[nodiscard]] device_array<T> rfftfreq(std::int64_t n, double d = 1) {
  return detail::frequencies<T>("rfftfreq", n, d, true);
}

/// Moves frequency 0 to the middle of `axes`, or of all. Like `roll`, it keeps a marked operand
/// lazy.
template <operand E>
[[nodiscard]] auto fftshift(const E& e, const dims& axes = {}) {
  return detail::shifted_by_half("fftshift", e, axes, 1);
}

/// Undoes `fftshift`.
template <operand E>
[[nodiscard]] auto ifftshift(const E& e, const dims& axes = {}) {
  return detail::shifted_by_half("ifftshift", e, axes, -1);
}

}  // namespace fft
}  // namespace GPUARRAY_NAMESPACE
