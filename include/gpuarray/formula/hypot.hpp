#pragma once

#include <cmath>

#include <gpuarray/formula/rounding.hpp>
#include <gpuarray/types/element.hpp>

namespace GPUARRAY_NAMESPACE::detail::arithmetic {

template <class T>
GPUARRAY_FN T hypot(T x, T y) {
#ifdef __CUDA_ARCH__
  // CUDA's can round the largest finite number up to infinity, even where the other argument is
  // far too small to count.
  const T larger = std::fmax(std::fabs(x), std::fabs(y));
  return std::fmin(std::fabs(x), std::fabs(y)) < larger * T{0x1p-30} ? larger : std::hypot(x, y);
#else
  // The C library's is several times slower, and needed only where a square leaves the range.
  const double squares = unfused_sum(double{x} * x, double{y} * y);
  const bool in_range = squares > 0x1p-960 && squares < highest<double>;
  return in_range ? static_cast<T>(std::sqrt(squares)) : std::hypot(x, y);
#endif
}

}  // namespace GPUARRAY_NAMESPACE::detail::arithmetic
