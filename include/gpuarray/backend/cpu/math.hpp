#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include <gpuarray/types/element.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// std::sqrt may set errno, which keeps its loop from being vectorised.
template <class T>
GPUARRAY_DEVICE T square_root(T x) {
#if __has_builtin(__builtin_elementwise_sqrt)
  return __builtin_elementwise_sqrt(x);
#else
  return std::sqrt(x);
#endif
}

template <class T>
GPUARRAY_DEVICE T reciprocal_root(T x) {
  return 1 / square_root(x);
}

/// Wider values keep the plain choice, since GCC needs SSE4.2 to vectorise a blend of them.
template <class T>
GPUARRAY_DEVICE T selected(bool condition, T a, T b) {
  if constexpr (sizeof(T) == 4) {
    return blend(condition, a, b);
  } else {
    return condition ? a : b;
  }
}

/// std::lgamma writes the global `signgam`, for which threads would race.
inline float log_gamma(float x) {
  int sign = 0;
  return ::lgammaf_r(x, &sign);
}

inline double log_gamma(double x) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}

inline double exponential(double x) { return std::exp(x); }

/// Within about one unit in the last place. Unlike a call to the C library, it vectorises.
GPUARRAY_DEVICE float exponential(float x) {
  // x = n ln 2 + r. Adding `rounder` leaves the whole number n in the lowest bits.
  constexpr float rounder = 0x1.8p23F;
  const std::uint32_t n = bit_cast<std::uint32_t>(x * std::numbers::log2e_v<float> + rounder) -
                          bit_cast<std::uint32_t>(rounder);
  const auto whole = static_cast<float>(static_cast<std::int32_t>(n));
  // The first part of ln 2 has so few digits that its product is exact.
  constexpr float ln2_first = 355.F / 512;
  constexpr auto ln2_rest = static_cast<float>(std::numbers::ln2 - ln2_first);
  const float r = x - whole * ln2_first - whole * ln2_rest;

  // Taylor's series, adjusted for the least relative error up to |r| = ln 2 / 2, in two chains.
  const float r2 = r * r;
  const float low = 0.49999994F + r * 0.1666652F;
  const float high = 0.041668393F + r * 0.008368756F + r2 * 0.0013814517F;
  const float series = 1 + (r + (r2 * low + r2 * r2 * high));

  // 2^n comes in two factors, since one cannot reach the largest or the subnormal results.
  const std::uint32_t exponents = n + 2 * 127;
  const float result = series * bit_cast<float>(exponents / 2 << 23) *
                       bit_cast<float>((exponents - exponents / 2) << 23);
  return blend(x > 89, highest<float>, blend(x < -104, 0.F, result));
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
