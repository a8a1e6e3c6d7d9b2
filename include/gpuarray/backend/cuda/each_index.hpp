#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/backend/cuda/launch.hpp>
#include <gpuarray/backend/cuda/tuning.hpp>
#include <gpuarray/shape/shape.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Task>
__global__ void __launch_bounds__(tuning::elementwise_threads)
    each_index_kernel(std::int64_t count, GPUARRAY_GRID_CONSTANT Task task) {
  const std::int64_t index = std::int64_t{blockIdx.x} * tuning::elementwise_threads + threadIdx.x;
  wait_for_previous_kernel();
  if (index < count) task(index);
}

/// Calls `task(i)` for each i below a positive `count`, in any order.
template <class Task>
void run_each_index(const queue& on, std::int64_t count, const Task& task) {
  launch(on, each_index_kernel<Task>,
         static_cast<unsigned>(ceil_div(count, tuning::elementwise_threads)),
         tuning::elementwise_threads, count, task);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
