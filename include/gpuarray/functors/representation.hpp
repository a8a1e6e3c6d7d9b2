#pragma once

#include <cmath>
#include <type_traits>

#include <gpuarray/functors/elementwise.hpp>

// Operations that depend on how a floating type is stored.
namespace GPUARRAY_NAMESPACE::detail {

/// The value that an array of T would hold.
template <class T>
GPUARRAY_DEVICE compute_t<T> as_stored(compute_t<T> value) {
  return convert<compute_t<T>>(convert<T>(value));
}

template <class T>
struct next_after : rules::floating {
  static constexpr const char* name = "nextafter";

  GPUARRAY_DEVICE T operator()(compute_t<T> x, compute_t<T> y) const {
    using bits = unsigned_of<sizeof(T)>;
    const compute_t<T> from = as_stored<T>(x);
    const compute_t<T> to = as_stored<T>(y);
    if (arithmetic::is_nan(from)) return convert<T>(from);
    if (arithmetic::is_nan(to) || from == to) return convert<T>(to);
    constexpr bits sign = bits{1} << (8 * sizeof(T) - 1);
    if (from == 0) return bit_cast<T>(static_cast<bits>(to < 0 ? sign + 1 : 1));
    const auto old = bit_cast<bits>(convert<T>(from));
    return bit_cast<T>(static_cast<bits>((from < to) == (from > 0) ? old + 1 : old - 1));
  }
};

struct times_power_of_two {
  static constexpr const char* name = "ldexp";
  static constexpr bool pure = true;
  static constexpr bool is_for_reals = true;

  template <class X, class N>
  using signature = types<floating_t<promoted_t<X>>, floating_t<promoted_t<X>>, strong_t<N>>;

  template <class T, class N>
  GPUARRAY_DEVICE T operator()(T x, N n) const {
    static_assert(std::is_integral_v<N>, "gpuarray: ldexp needs an integer exponent; use exp2");
    constexpr int far = 4096;  // beyond which every result is 0 or infinite
    const int bounded = arithmetic::less(n, -far)  ? -far
                        : arithmetic::less(far, n) ? far
                                                   : convert<int>(n);
    return std::ldexp(x, bounded);
  }
};

template <class T>
struct made_finite : rules::promoting {
  using real = compute_t<T>;
  static constexpr const char* name = "nan_to_num";
  static constexpr bool takes_complex = true;

  real for_nan;
  real for_highest;
  real for_lowest;

  GPUARRAY_DEVICE real operator()(real x) const {
    if constexpr (is_floating<T>) {
      const real stored = as_stored<T>(x);
      if (stored == highest<real>) return for_highest;
      if (stored == lowest<real>) return for_lowest;
    }
    return arithmetic::is_nan(x) ? for_nan : x;
  }

  template <class Part>
  GPUARRAY_DEVICE auto operator()(device_complex<Part> z) const {
    return device_complex<Part>((*this)(z.real()), (*this)(z.imag()));
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
