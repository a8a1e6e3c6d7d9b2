#pragma once

#include <cstdint>
#include <exception>

#include <gpuarray/backend/cpu/tuning.hpp>
#include <gpuarray/support/callback.hpp>
#include <gpuarray/support/numbers.hpp>

#ifdef _OPENMP
#include <omp.h>
#include <unistd.h>
#endif

namespace GPUARRAY_NAMESPACE::detail::backend {

/// The length of a piece of work, of which the last may be short.
constexpr int at_most(std::int64_t value, std::int64_t limit) {
  return static_cast<int>(min_of(value, limit));
}

#ifdef _OPENMP
/// The child of a fork has none of its parent's threads, and GCC's OpenMP would wait for them.
GPUARRAY_SHARED inline bool is_forked() {
  static const pid_t first = getpid();
  return getpid() != first;
}

/// Asked at start-up, since the user's own OpenMP code may run, and fork, before any of ours.
inline const bool starts_forked = is_forked();
#endif

/// Calls `run(begin, end)` on parts of `count` tasks, in parallel if they cover enough `elements`.
inline void parallel_for(std::int64_t count, [[maybe_unused]] std::int64_t elements,
                         callback<void(std::int64_t, std::int64_t)> run) {
#ifdef _OPENMP
  if (count > 1 && elements >= tuning::cpu_parallel_elements && !is_forked()) {
    std::exception_ptr failure;  // one that left the parallel region would end the program
#pragma omp parallel
    try {
      const std::int64_t threads = omp_get_num_threads();
      const std::int64_t thread = omp_get_thread_num();
      run(count * thread / threads, count * (thread + 1) / threads);
    } catch (...) {
#pragma omp critical(gpuarray_failure)
      failure = std::current_exception();
    }
    if (failure) std::rethrow_exception(failure);
    return;
  }
#endif
  run(0, count);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
