#pragma once

#include <gpuarray/plan/program.hpp>

// Stands in for the kernels in a file that nvcc does not compile as CUDA.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// A class, so that the message appears once however many kernels a file asks for.
template <bool Called>
struct needs_cuda {
  static_assert(!Called,
                "gpuarray: this call may launch a kernel, so compile this file as CUDA: name it "
                ".cu, or set its LANGUAGE property to CUDA in CMake");
};

template <job Job, class Let>
inline constexpr int most_rank = max_rank;

template <class Formula>
inline constexpr bool tiles_pairs = false;
inline constexpr bool avoids_repeated_loads = false;
template <class Bits, class... Arguments>
bool prefers_brackets(const Arguments&... /*arguments*/) {
  return false;
}

#define GPUARRAY_NEEDS_CUDA(function)                            \
  template <class... Outputs, class... Arguments>                \
  void function(const Arguments&... /*arguments*/) {             \
    static_cast<void>(needs_cuda<(sizeof...(Arguments) > 0)>{}); \
  }

GPUARRAY_NEEDS_CUDA(run_elementwise)
GPUARRAY_NEEDS_CUDA(run_transposed)
GPUARRAY_NEEDS_CUDA(run_reduction)
GPUARRAY_NEEDS_CUDA(run_second_stage)
GPUARRAY_NEEDS_CUDA(tile_pairs)
GPUARRAY_NEEDS_CUDA(run_fused_rows)
GPUARRAY_NEEDS_CUDA(run_product)
GPUARRAY_NEEDS_CUDA(run_each_index)
GPUARRAY_NEEDS_CUDA(run_attention)
GPUARRAY_NEEDS_CUDA(run_convolution)
GPUARRAY_NEEDS_CUDA(run_copies)
GPUARRAY_NEEDS_CUDA(run_sort)
GPUARRAY_NEEDS_CUDA(run_argsort)
GPUARRAY_NEEDS_CUDA(run_top_k)
GPUARRAY_NEEDS_CUDA(run_partition)
GPUARRAY_NEEDS_CUDA(run_brackets)
GPUARRAY_NEEDS_CUDA(run_scan)
GPUARRAY_NEEDS_CUDA(run_recurrence)
GPUARRAY_NEEDS_CUDA(run_select)
GPUARRAY_NEEDS_CUDA(run_select_positions)
GPUARRAY_NEEDS_CUDA(run_histogram)

#undef GPUARRAY_NEEDS_CUDA

}  // namespace GPUARRAY_NAMESPACE::detail::backend
