#pragma once

#include <cstdint>

#include <gpuarray/backend/backend.hpp>
#include <gpuarray/backend/cuda/solver_tuning.hpp>
#include <gpuarray/backend/cuda/tuning.hpp>

#if GPUARRAY_HAS_KERNELS
#include <gpuarray/backend/cuda/kernels/small_matrices.hpp>
#endif

// Runs the tasks of `functors/linalg/small/`.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// An odd number, so that the same cell of neighbouring teams lies in different banks.
template <class Task>
int team_cells(const Task& task) {
  return task.cells() | 1;
}

template <class Task>
int team_bytes(const Task& task) {
  return team_cells(task) * static_cast<int>(sizeof(typename Task::cell));
}

/// Teams take every matrix that fits, since one launch beats both a library's chain of launches and
/// its batched call.
template <class Task>
bool suits_teams(const Task& task, std::int64_t /*count*/, std::int64_t side) {
  // A longer side could not fit, and its cells might overflow.
  return side <= tuning::shared_bytes_unasked / 16 &&
         team_bytes(task) <= tuning::shared_bytes_unasked;
}

#if GPUARRAY_HAS_KERNELS
/// A team has a thread for each line, up to a warp. It has more where the GPU would lack warps.
template <class Task>
team_shape shape_for(const Task& task, std::int64_t count) {
  const int least =
      shift_to_cover(max_of(task.lines(), tuning::small_matrix_least_threads), warp_size);
  const auto wanted = max_of<std::int64_t>(tuning::small_matrix_enough_threads / count,
                                           team_bytes(task) / tuning::small_matrix_thread_bytes);
  const int useful = min_of(task.cells() / tuning::small_matrix_least_thread_cells,
                            tuning::small_matrix_most_threads);
  const int size = max_of(least, shift_to_cover(wanted, useful));
  const int warp = shift_to_cover(warp_size);
  const int group = size < warp ? 0 : max_of(size - shift_to_cover(task.lines()), 0);
  return {size, min_of(group, warp), team_cells(task)};
}

/// Calls `task(team, i, cells)` for each i below a positive `count`, in any order.
template <class Task>
void run_teams(const queue& on, std::int64_t count, const Task& task) {
  const team_shape shape = shape_for(task, count);
  const int size = 1 << shape.size_shift;
  const int teams = size > warp_size ? 1
                                     : min_of(tuning::small_matrix_threads / size,
                                              tuning::shared_bytes_unasked / team_bytes(task));
  launch(on, GPUARRAY_KERNEL(small_matrices_kernel, Task),
         static_cast<unsigned>(ceil_div(count, teams)), {teams * size, teams * team_bytes(task)},
         count, shape, task);
}
#else
GPUARRAY_NEEDS_CUDA(run_teams)
#endif

}  // namespace GPUARRAY_NAMESPACE::detail::backend
