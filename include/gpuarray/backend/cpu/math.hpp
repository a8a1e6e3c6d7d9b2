#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/base/element.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// std::sqrt may set errno, which keeps its loop from being vectorised. GCC has no way around that
/// but -fno-math-errno.
template <class T>
GPUARRAY_DEVICE T square_root(T x) {
#if __has_builtin(__builtin_elementwise_sqrt)
  return __builtin_elementwise_sqrt(x);
#else
  return std::sqrt(x);
#endif
}

inline double exponential(double x) { return std::exp(x); }

/// Off by about one unit in the last place at most. Unlike a call to the C library, it vectorises.
GPUARRAY_DEVICE float exponential(float x) {
  // x = n ln 2 + r. Adding `rounder` leaves the whole number n in the lowest bits.
  constexpr float rounder = 0x1.8p23F;
  const std::uint32_t n =
      bit_cast<std::uint32_t>(x * 1.44269504F + rounder) - bit_cast<std::uint32_t>(rounder);
  const auto whole = static_cast<float>(static_cast<std::int32_t>(n));
  // The first part of ln 2 has so few digits that its product is exact.
  const float r = x - whole * 0.693359375F + whole * 2.12194440e-4F;

  const float r2 = r * r;
  const float even = 1.F / 2 + r2 * (1.F / 24 + r2 * (1.F / 720));
  const float odd = 1.F / 6 + r2 * (1.F / 120 + r2 * (1.F / 5040));
  const float series = 1 + (r + r2 * (even + r * odd));

  // 2^n comes in two factors, since one cannot reach the largest or the subnormal results.
  const std::uint32_t exponents = n + 2 * 127;
  const float result = series * bit_cast<float>(exponents / 2 << 23) *
                       bit_cast<float>((exponents - exponents / 2) << 23);
  return blend(x > 89, highest<float>, blend(x < -104, 0.F, result));
}

/// NaN wins.
template <class T>
GPUARRAY_DEVICE T maximum(T a, T b) {
  return a >= b || a != a ? a : b;  // NOLINT(misc-redundant-expression)
}

template <class T>
GPUARRAY_DEVICE T minimum(T a, T b) {
  return a <= b || a != a ? a : b;  // NOLINT(misc-redundant-expression)
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
