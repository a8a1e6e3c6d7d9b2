#pragma once

#include <cstdint>

#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/stream.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// How many neighbouring elements one task should take, so that they share its divisions.
inline constexpr int task_run = 32;

/// Calls `task(i)` for each i below a positive `count`, in any order.
template <class Task>
void run_each_index(const queue& on, std::int64_t count, const Task& task, int elements_each = 1) {
  submit(on, [=] {
    parallel_for(count, count * elements_each, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin; index < end; ++index) task(index);
    });
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
