#pragma once

#include <gpuarray/support/config.hpp>

// The larger and the smaller of two values, for both back ends. NaN wins.
namespace GPUARRAY_NAMESPACE::detail::arithmetic {

template <class T>
GPUARRAY_DEVICE T maximum(T a, T b) {
  return a >= b || a != a ? a : b;
}

template <class T>
GPUARRAY_DEVICE T minimum(T a, T b) {
  return a <= b || a != a ? a : b;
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

}  // namespace GPUARRAY_NAMESPACE::detail::arithmetic
