#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/each_index.hpp>
#include <gpuarray/backend/cuda/launch.hpp>
#include <gpuarray/support/numbers.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// How many neighbouring elements one task should take.
inline constexpr int task_run = 1;

/// Calls `task(i)` for each i below a positive `count`, in any order.
template <class Task>
void run_each_index(const queue& on, std::int64_t count, const Task& task,
                    int /*elements_each*/ = 1) {
  launch(on, GPUARRAY_KERNEL(each_index_kernel, Task),
         static_cast<unsigned>(ceil_div(count, tuning::elementwise_threads)),
         tuning::elementwise_threads, count, task);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
