#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/backend/cuda/tuning.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Task>
__global__ void __launch_bounds__(tuning::elementwise_threads)
    each_index_kernel(std::int64_t count, GPUARRAY_GRID_CONSTANT Task task) {
  const std::int64_t index = std::int64_t{blockIdx.x} * tuning::elementwise_threads + threadIdx.x;
  wait_for_previous_kernel();
  if (index < count) task(index);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
