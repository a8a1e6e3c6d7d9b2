#pragma once

#include <cstdint>
#include <cstdlib>

#include <gpuarray/support/config.hpp>

namespace GPUARRAY_NAMESPACE::detail {

inline bool is_set_in_environment(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): read only once
  return value != nullptr && *value != '\0' && *value != '0';
}

/// Switches for tests, to be set while no other thread uses the library.
struct test_settings {
  /// Fill fresh memory with a pattern, so that reading it before writing shows.
  bool poison = false;
  /// A launch covers fewer elements than this, so that kernels can index in 32 bits.
  std::int64_t piece_limit = std::int64_t{1} << 31;
  /// A statement of fewer elements waits for the check of its indices before it is launched. It is
  /// over before the host could launch the next.
  std::int64_t least_early_size = 1 << 20;
  /// Latency bounds a launch of so few elements, so it is spread over many threads, and not tiled.
  /// Four rolls of 101 by 101 elements then take 1.4 microseconds on an H100, against 2.3.
  std::int64_t small_launch_size = 1 << 17;
  /// A stencil's border is peeled off if it is less than one part in so many.
  std::int64_t peeled_share = 8;
  /// The solvers leave a matrix with a longer side to their library.
  std::int64_t small_matrix_limit = INT64_MAX;
  /// Without tensor cores and clusters, kernels run as on a T4.
  bool uses_recent_instructions = true;
  /// This many allocations succeed, and then one finds no memory. Negative means that none fails.
  std::int64_t allocations_before_failure = -1;
  /// Without them a sanitizer sees each array's memory come and go.
  bool keeps_spare_blocks =
      !GPUARRAY_HAS_ADDRESS_SANITIZER && !is_set_in_environment("GPUARRAY_NO_SPARE_BLOCKS");
  /// Refuse an expression whose arrays have been written since it was built.
  bool check_stale = is_set_in_environment("GPUARRAY_CHECK_STALE");
};

GPUARRAY_SHARED inline test_settings& settings() {
  static test_settings instance;
  return instance;
}

}  // namespace GPUARRAY_NAMESPACE::detail
