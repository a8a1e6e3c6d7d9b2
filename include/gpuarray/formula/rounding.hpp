#pragma once

#include <cmath>
#include <type_traits>

#include <gpuarray/support/config.hpp>

// Arithmetic whose rounding no compiler flag may change. Compilers fuse a product into the sum that
// uses it, unrounded, while its other uses see it rounded. Then `p - max(p)` may be far from 0.
namespace GPUARRAY_NAMESPACE::detail::arithmetic {

#ifdef __CUDA_ARCH__

inline constexpr bool has_fma = true;

GPUARRAY_FN inline float unfused_sum(float x, float y) { return __fadd_rn(x, y); }
GPUARRAY_FN inline double unfused_sum(double x, double y) { return __dadd_rn(x, y); }

#else

#if defined(__FMA__) || defined(__FP_FAST_FMAF) || defined(__ARM_FEATURE_FMA)
inline constexpr bool has_fma = true;
#else
inline constexpr bool has_fma = false;
#endif

/// Written as a multiply-add by 1, the sum cannot be fused with another product.
template <class T>
[[gnu::always_inline]] GPUARRAY_FN inline T unfused_sum(T x, T y) {
  return has_fma ? std::fma(x, T{1}, y) : x + y;
}

#endif

template <class T>
GPUARRAY_DEVICE T multiply_add(T x, T y, T addend) {
  return has_fma ? std::fma(x, y, addend) : x * y + addend;
}

/// 1 / `count`, for a count of at least 1. A GPU gives a float to within an ulp in one instruction.
template <class T>
GPUARRAY_DEVICE T share_of_one(T count) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(count));
    return count;
  } else
#endif
  {
    return 1 / count;
  }
}

#if defined(__NVCC__) && defined(__CUDA_ARCH__)
/// --use_fast_math makes `powf` give NaN for a negative base. This is the function that it calls
/// otherwise.
extern "C" __device__ float __nv_powf(float base, float exponent);
GPUARRAY_DEVICE float real_power(float base, float exponent) { return __nv_powf(base, exponent); }
#endif

template <class T>
GPUARRAY_DEVICE T real_power(T base, T exponent) {
  return std::pow(base, exponent);
}

}  // namespace GPUARRAY_NAMESPACE::detail::arithmetic
