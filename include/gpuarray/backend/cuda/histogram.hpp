#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/algorithm_tuning.hpp>
#include <gpuarray/backend/cuda/atomic.hpp>
#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/backend/cuda/launch.hpp>
#include <gpuarray/shape/shape.hpp>
#include <gpuarray/support/numbers.hpp>

// CUB's even histogram rounds samples near an edge into other bins than NumPy's, and keeps no more
// than 256 bins in shared memory.
namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr int histogram_tile = tuning::histogram_threads * tuning::histogram_loads;

/// With `shared_bins`, a block counts by itself and adds its counts at the end.
template <class T, class BinOf>
__global__ void __launch_bounds__(tuning::histogram_threads)
    histogram_kernel(const T* samples, std::int64_t size, GPUARRAY_GRID_CONSTANT BinOf bin_of,
                     std::uint64_t* counts, unsigned shared_bins) {
  extern __shared__ unsigned block_counts[];
  for (unsigned bin = threadIdx.x; bin < shared_bins; bin += tuning::histogram_threads) {
    block_counts[bin] = 0;
  }
  __syncthreads();
  wait_for_previous_kernel();

  const auto count = [&](T sample) {
    const auto bin = bin_of(sample);
    if (bin < 0) return;
    if (shared_bins > 0) {
      atomicAdd(block_counts + bin, 1U);
    } else {
      atomic_add(counts + bin, std::uint64_t{1});
    }
  };
  std::int64_t at = std::int64_t{blockIdx.x} * histogram_tile + threadIdx.x;
  for (; at + histogram_tile - tuning::histogram_threads < size;
       at += std::int64_t{gridDim.x} * histogram_tile) {
    T loaded[tuning::histogram_loads];
#pragma unroll
    for (int k = 0; k < tuning::histogram_loads; ++k)
      loaded[k] = samples[at + std::int64_t{k} * tuning::histogram_threads];
#pragma unroll
    for (const T sample : loaded) count(sample);
  }
#pragma unroll 1
  for (; at < size; at += tuning::histogram_threads) count(samples[at]);

  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < shared_bins; bin += tuning::histogram_threads) {
    if (block_counts[bin] > 0) atomic_add(counts + bin, std::uint64_t{block_counts[bin]});
  }
}

/// Adds 1 to `counts[bin_of(x)]` for each of `size` samples, unless that bin is negative.
template <class T, class BinOf>
void run_histogram(const queue& on, const T* samples, std::int64_t size, BinOf bin_of,
                   std::uint64_t* counts, std::int64_t bins) {
  const int shared_bins = bins <= tuning::histogram_shared_bins ? static_cast<int>(bins) : 0;
  // A block should have several samples for each count that it must add in the end.
  const auto blocks = min_of<std::int64_t>(ceil_div(size, histogram_tile + 8 * shared_bins),
                                           tuning::histogram_blocks);
  launch(on, histogram_kernel<T, BinOf>, static_cast<unsigned>(blocks),
         {tuning::histogram_threads, shared_bins * int{sizeof(unsigned)}}, samples, size, bin_of,
         counts, shared_bins);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
