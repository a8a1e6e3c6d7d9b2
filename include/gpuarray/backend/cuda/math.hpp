#pragma once

#include <cmath>

#include <gpuarray/base/config.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class T>
GPUARRAY_DEVICE T square_root(T x) {
  return std::sqrt(x);
}

template <class T>
GPUARRAY_DEVICE T exponential(T x) {
  return std::exp(x);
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

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
GPUARRAY_DEVICE float maximum(float a, float b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

GPUARRAY_DEVICE float minimum(float a, float b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#endif

}  // namespace GPUARRAY_NAMESPACE::detail::backend
