#pragma once

#include <cstdint>

#include <gpuarray/formula/arithmetic.hpp>

// The task of `polyval`.
namespace GPUARRAY_NAMESPACE::detail {

/// Horner's rule. It starts from 0, as NumPy does, so an infinite point gives NaN.
template <class T, class Coefficient, class Point>
struct evaluate_polynomial {
  const Coefficient* coefficients;
  std::int64_t count;
  const Point* points;
  T* values;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    using arithmetic::wrapping;
    using number = compute_t<T>;
    const auto x = convert<number>(points[i]);
    number value = 0;
    for (std::int64_t k = 0; k < count; ++k) {
      const auto next = convert<number>(coefficients[k]);
      if constexpr (is_floating<T>) {
        value = arithmetic::multiply_add(value, x, next);
      } else {
        value = convert<number>(wrapping(value) * wrapping(x) + wrapping(next));
      }
    }
    values[i] = convert<T>(value);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
