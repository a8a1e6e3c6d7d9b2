#pragma once

#include <gpuarray/core.hpp>

#if defined(_OPENMP) && defined(GPUARRAY_BACKEND_CPU)
#include <omp.h>
#endif

namespace support {

#if defined(_OPENMP) && defined(GPUARRAY_BACKEND_CPU)
inline constexpr bool runs_on_openmp = true;

inline int exchange_thread_count(int threads) {
  const int previous = omp_get_max_threads();
  omp_set_num_threads(threads);
  return previous;
}
#else
inline constexpr bool runs_on_openmp = false;

inline int exchange_thread_count(int threads) { return threads; }
#endif

// While it lives, the CPU back end uses this many threads.
class thread_count_scope {
 public:
  explicit thread_count_scope(int threads) : previous_(exchange_thread_count(threads)) {}
  thread_count_scope(const thread_count_scope&) = delete;
  thread_count_scope& operator=(const thread_count_scope&) = delete;
  ~thread_count_scope() { exchange_thread_count(previous_); }

 private:
  int previous_;
};

}  // namespace support
