#pragma once

#include <cmath>

#include <gpuarray/functors/elementwise.hpp>

// Comparisons with a tolerance.
namespace GPUARRAY_NAMESPACE::detail {

struct close_to : uniform<false, rules::quotient, rules::boolean> {
  static constexpr const char* name = "allclose";
  static constexpr bool takes_complex = true;

  double relative;
  double absolute;

  template <class T>
  GPUARRAY_DEVICE bool operator()(T a, T b) const {
    using real = real_t<T>;
    const real tolerance = static_cast<real>(absolute) + static_cast<real>(relative) * size_of(b);
    return a == b || (size_of(b) < highest<real> && size_of(a - b) <= tolerance);
  }

  template <class T>
  GPUARRAY_DEVICE static real_t<T> size_of(T x) {
    if constexpr (is_complex<T>) {
      return arithmetic::hypot(x.real(), x.imag());
    } else {
      return std::fabs(x);
    }
  }
};

struct each_close_to : close_to {
  static constexpr const char* name = "isclose";

  bool equal_nan;

  template <class T>
  GPUARRAY_DEVICE bool operator()(T a, T b) const {
    return close_to::operator()(a, b) ||
           (equal_nan && arithmetic::is_nan(a) && arithmetic::is_nan(b));
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
