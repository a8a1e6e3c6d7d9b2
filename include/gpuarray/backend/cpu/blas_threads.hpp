#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include <gpuarray/backend/cpu/parallel.hpp>

#ifdef GPUARRAY_HAS_CBLAS
// OpenBLAS has a global `bfloat16`, which would clash with a user's `using gpuarray::bfloat16`.
#define bfloat16 openblas_bfloat16  // NOLINT(readability-identifier-naming)
#include <cblas.h>
#undef bfloat16
#include <semaphore.h>
#endif

// Keeps OpenBLAS's threads and OpenMP's out of each other's way.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// While one lives, an OpenBLAS with threads of its own leaves them idle, and ours may share the
/// work. Two pools that spin between tasks would take the cores from each other at every turn.
class lent_threads {
 public:
#if defined(GPUARRAY_HAS_CBLAS) && defined(_OPENMP) && defined(OPENBLAS_THREAD)
  /// `work` counts multiply-adds. After a fork, an OpenBLAS that uses OpenMP would wait for its
  /// threads as we would.
  static bool suit(double work) {
    if (openblas_get_parallel() != OPENBLAS_THREAD) return is_forked();
    return work < tuning::cpu_blas_threads_work;
  }

  lent_threads() {
    const std::lock_guard lock(all_.mutex);
    if (all_.count++ > 0) return;
    all_.usual_threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
  }
  lent_threads(const lent_threads&) = delete;
  lent_threads& operator=(const lent_threads&) = delete;

  ~lent_threads() {
    const std::lock_guard lock(all_.mutex);
    if (--all_.count == 0) openblas_set_num_threads(all_.usual_threads);
  }

 private:
  struct loans {
    std::mutex mutex;
    int count = 0;
    int usual_threads = 1;
  };

  GPUARRAY_SHARED static loans& shared() {
    static loans instance;
    return instance;
  }

  loans& all_ = shared();
#else
  static bool suit(double /*work*/) { return false; }
#endif
};

/// OpenBLAS has buffers only for as many callers at once as it was built for. The others wait here,
/// whether they are our threads or the user's.
class blas_turn {
#if defined(GPUARRAY_HAS_CBLAS) && defined(_OPENMP) && defined(OPENBLAS_THREAD)
 public:
  blas_turn() {
    while (sem_wait(&free_turns()) != 0) continue;  // a signal interrupted it
  }
  blas_turn(const blas_turn&) = delete;
  blas_turn& operator=(const blas_turn&) = delete;
  ~blas_turn() { sem_post(&free_turns()); }

 private:
  /// A build without threads names no number, and we have none of our own to hold back.
  static unsigned most_callers() {
    const char* const stated = std::strstr(openblas_get_config(), "MAX_THREADS=");
    return stated != nullptr ? max_of(std::atoi(std::strchr(stated, '=') + 1), 1) : INT32_MAX;
  }

  GPUARRAY_SHARED static sem_t& free_turns() {
    static sem_t turns;
    [[maybe_unused]] static const int made = sem_init(&turns, 0, most_callers());
    return turns;
  }
#endif
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
