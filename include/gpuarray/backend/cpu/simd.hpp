#pragma once

#include <gpuarray/backend/cpu/tuning.hpp>

// Marks a loop whose steps are independent, although an output may be an input. Clang would warn of
// every such loop that it cannot vectorise, so it is left to find them itself.
#if defined(_OPENMP) && !defined(__clang__)
#define GPUARRAY_SIMD _Pragma("omp simd")
#elif defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__)
#define GPUARRAY_SIMD _Pragma("GCC ivdep")
#else
#define GPUARRAY_SIMD
#endif

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Left to itself, clang runs a loop without vectors when it finds that its arrays overlap.
#ifdef __clang__
inline constexpr bool vectorises_in_place = false;
#else
inline constexpr bool vectorises_in_place = true;
#endif

/// Calls `step(i)` for i below `count`, in any order. GCC takes one vector at a time unless it
/// knows the length, and so spends as long on a short loop's branch as on its work.
template <class Step>
GPUARRAY_DEVICE void for_each_lane(int count, const Step step) {
  int done = 0;
#ifndef __clang__
  for (; done + tuning::cpu_lanes <= count; done += tuning::cpu_lanes) {
    GPUARRAY_SIMD
    for (int i = 0; i < tuning::cpu_lanes; ++i) step(done + i);
  }
#endif
  for (; done < count; ++done) step(done);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
