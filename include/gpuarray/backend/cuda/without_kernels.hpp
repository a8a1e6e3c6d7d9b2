#pragma once

#include <gpuarray/backend/needs_cuda.hpp>
#include <gpuarray/plan/program.hpp>

// Stands in for the kernels in a file that nvcc does not compile as CUDA.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <job Job, class Let>
inline constexpr int most_rank = max_rank;

template <class Formula>
inline constexpr bool tiles_pairs = false;
template <class Formula>
inline constexpr bool heeds_alarm = false;
template <class Let, class... Outputs>
inline constexpr bool gains_by_peeling = false;
inline constexpr bool avoids_repeated_loads = false;
inline constexpr bool multiplies_few_rows = false;
inline constexpr int task_run = 1;

GPUARRAY_NEEDS_CUDA(run_elementwise)
GPUARRAY_NEEDS_CUDA(run_unless_alarmed)
GPUARRAY_NEEDS_CUDA(run_transposed)
GPUARRAY_NEEDS_CUDA(run_peeled)
GPUARRAY_NEEDS_CUDA(run_reduction)
GPUARRAY_NEEDS_CUDA(run_second_stage)
GPUARRAY_NEEDS_CUDA(tile_pairs)
GPUARRAY_NEEDS_CUDA(run_fused_rows)
GPUARRAY_NEEDS_CUDA(run_product)
GPUARRAY_NEEDS_CUDA(run_few_rows)
GPUARRAY_NEEDS_CUDA(run_each_index)
GPUARRAY_NEEDS_CUDA(run_attention)
GPUARRAY_NEEDS_CUDA(run_convolution)
GPUARRAY_NEEDS_CUDA(run_copies)
GPUARRAY_NEEDS_CUDA(run_recurrence)
GPUARRAY_NEEDS_CUDA(run_histogram)

}  // namespace GPUARRAY_NAMESPACE::detail::backend
