#pragma once

#include <cstdint>

#include <gpuarray/formula/arithmetic.hpp>
#include <gpuarray/plan/product_rule.hpp>

// A window of weights that slides over a signal with zeros around it. Along each axis, result i is
// the sum of weight t times signal element `start + i + t`. A weight's place t is called a tap.
namespace GPUARRAY_NAMESPACE::detail {

/// The default is the axis that a signal of one dimension lacks.
struct convolution_axis {
  std::int64_t results = 1;
  std::int64_t length = 1;  ///< of the signal
  std::int64_t taps = 1;
  std::int64_t start = 0;
  std::int64_t result_stride = 0;
  std::int64_t signal_stride = 0;
  std::int64_t tap_stride = 0;

  /// Whether any of so many places, from `first` on, is in the signal.
  [[nodiscard]] GPUARRAY_FN bool meets_signal(std::int64_t first, std::int64_t count) const {
    return first < length && first + count > 0;
  }
};

/// No axis is empty, and the results are contiguous.
template <class T>
struct convolution_plan {
  T* result;
  const T* signal;
  const T* weights;
  convolution_axis rows;
  convolution_axis cols;
  /// Whether products with the zeros may be left out. They matter if a weight is not finite.
  bool may_skip_padding;
};

template <class Sum>
GPUARRAY_DEVICE Sum plus_product(Sum total, Sum weight, Sum value) {
  using arithmetic::multiply_add;
  if constexpr (is_complex<Sum>) {
    return {multiply_add(-weight.imag(), value.imag(),
                         multiply_add(weight.real(), value.real(), total.real())),
            multiply_add(weight.imag(), value.real(),
                         multiply_add(weight.real(), value.imag(), total.imag()))};
  } else if constexpr (is_floating<Sum>) {
    return multiply_add(weight, value, total);
  } else {
    return total + weight * value;
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
