#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include <gpuarray/plan/matrices.hpp>

// One spelling for real and complex numbers, as kernels see them.
namespace GPUARRAY_NAMESPACE::detail::solvers {

GPUARRAY_FN constexpr int small(std::int64_t extent) { return static_cast<int>(extent); }

template <class T>
GPUARRAY_DEVICE real_t<T> real_part(T x) {
  if constexpr (is_complex<T>) {
    return x.real();
  } else {
    return x;
  }
}

template <class T>
GPUARRAY_DEVICE real_t<T> imaginary_part([[maybe_unused]] T x) {
  if constexpr (is_complex<T>) {
    return x.imag();
  } else {
    return 0;
  }
}

/// A real T drops `imaginary`.
template <class T>
GPUARRAY_DEVICE T from_parts(real_t<T> real, [[maybe_unused]] real_t<T> imaginary = 0) {
  if constexpr (is_complex<T>) {
    return T(real, imaginary);
  } else {
    return real;
  }
}

template <class T>
GPUARRAY_DEVICE T conjugate(T x) {
  return from_parts<T>(real_part(x), -imaginary_part(x));
}

template <class T>
GPUARRAY_DEVICE T times(T x, real_t<T> factor) {
  return from_parts<T>(real_part(x) * factor, imaginary_part(x) * factor);
}

template <class T>
GPUARRAY_DEVICE T over(T x, real_t<T> divisor) {
  return from_parts<T>(real_part(x) / divisor, imaginary_part(x) / divisor);
}

template <class T>
GPUARRAY_DEVICE real_t<T> modulus(T x) {
  return is_complex<T> ? std::hypot(real_part(x), imaginary_part(x)) : std::fabs(real_part(x));
}

template <class T>
GPUARRAY_DEVICE real_t<T> squared_modulus(T x) {
  const real_t<T> square = real_part(x) * real_part(x);
  return is_complex<T> ? square + imaginary_part(x) * imaginary_part(x) : square;
}

/// A NaN on either side wins.
template <class Real>
GPUARRAY_DEVICE Real larger(Real a, Real b) {
  return a > b || a != a ? a : b;
}

template <class T>
GPUARRAY_DEVICE real_t<T> larger_part(T x) {
  const real_t<T> real = std::fabs(real_part(x));
  return is_complex<T> ? larger(real, std::fabs(imaginary_part(x))) : real;
}

template <class T>
GPUARRAY_DEVICE bool is_zero(T x) {
  return real_part(x) == 0 && imaginary_part(x) == 0;
}

template <class T>
GPUARRAY_DEVICE bool has_nan(T x) {
  return real_part(x) != real_part(x) || imaginary_part(x) != imaginary_part(x);
}

template <class T>
GPUARRAY_DEVICE bool is_finite(T x) {
  return larger_part(x) < highest<real_t<T>>;
}

template <class Real>
inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();
template <class Real>
inline constexpr int safe_exponent = std::numeric_limits<Real>::max_exponent - 2;

/// About log2(size), but small enough for 2 to that power, and its inverse, to be normal numbers.
template <class Real>
GPUARRAY_DEVICE int exponent_of(Real size) {
  constexpr int most = safe_exponent<Real>;
  int exponent = 0;
  if (is_finite(size)) static_cast<void>(std::frexp(size, &exponent));
  return exponent > most ? most : exponent < -most ? -most : exponent;
}

/// A power of two that brings `size` near 1, so that scaling by it rounds nothing.
template <class Real>
GPUARRAY_DEVICE Real scale_for(Real size) {
  return std::ldexp(Real{1}, -exponent_of(size));
}

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
