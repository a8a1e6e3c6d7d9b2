#pragma once

#include <cstdint>

#include <gpuarray/base/tuning.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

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

/// Calls `run(begin, end)` on parts of `count` tasks, in parallel if they cover enough `elements`.
template <class Run>
void parallel_for(std::int64_t count, [[maybe_unused]] std::int64_t elements, const Run& run) {
#ifdef _OPENMP
  if (count > 1 && elements >= tuning::cpu_parallel_elements) {
#pragma omp parallel
    {
      const std::int64_t threads = omp_get_num_threads();
      const std::int64_t thread = omp_get_thread_num();
      run(count * thread / threads, count * (thread + 1) / threads);
    }
    return;
  }
#endif
  run(0, count);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
