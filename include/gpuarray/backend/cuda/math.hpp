#pragma once

#include <cmath>
#include <type_traits>

#include <gpuarray/support/config.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class T>
GPUARRAY_DEVICE T square_root(T x) {
  return std::sqrt(x);
}

/// A root and a division take three times the instructions, and two branches. One step of Newton's
/// makes the hardware's estimate as accurate as they are.
template <class T>
GPUARRAY_DEVICE T reciprocal_root(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    const float estimate = ::rsqrtf(x);
    const float error = fmaf(-x * estimate, estimate, 1);  // NaN for 0 and infinity
    return error < 1 ? fmaf(estimate / 2, error, estimate) : estimate;
  } else {
    return ::rsqrt(x);
  }
#else
  return 1 / std::sqrt(x);
#endif
}

template <class T>
GPUARRAY_DEVICE T selected(bool condition, T a, T b) {
  return condition ? a : b;
}

template <class T>
GPUARRAY_DEVICE T exponential(T x) {
  return std::exp(x);
}

template <class T>
GPUARRAY_DEVICE T log_gamma(T x) {
  return std::lgamma(x);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
