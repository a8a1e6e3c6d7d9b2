#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/attention_tiles.hpp>
#include <gpuarray/backend/cuda/with_scratch.hpp>
#include <gpuarray/support/settings.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <int Queries, class T>
void attend_by_rows(workspace space, const attention_problem<T>& problem) {
  using real = compute_t<T>;
  constexpr int threads = attention_rows_threads<Queries>;
  attention_rows_arguments<T> arguments{problem, 1 << shift_to_cover(problem.size / head_pack),
                                        (problem.queries * problem.group - 1) / Queries + 1, 1,
                                        nullptr};
  const std::int64_t blocks = problem.batches * problem.key_heads * arguments.row_blocks;
  const std::int64_t bytes = 2 * std::int64_t{sizeof(T)} * problem.keys * problem.size;
  arguments.shares = static_cast<int>(
      min_of(ceil_div(tuning::attention_enough_threads / threads, blocks),
             ceil_div(bytes, std::int64_t{threads} * tuning::attention_least_thread_bytes)));
  const std::int64_t rows = problem.batches * problem.heads() * problem.queries;
  if (arguments.shares > 1) {
    arguments.partial = space.take<real>(rows * arguments.shares * arguments.share_size());
  }
  if (space.is_dry_run()) return;
  const int shared_bytes = threads / warp_size * Queries * arguments.share_size() * sizeof(real);
  launch(space.on(), GPUARRAY_KERNEL(attention_rows_kernel, T, Queries),
         static_cast<unsigned>(blocks * arguments.shares), {threads, shared_bytes}, arguments);
  if (arguments.shares > 1) run_each_index(space.on(), rows * problem.size, arguments);
}

/// Says whether tensor cores take the problem.
template <int Size, class T>
bool try_tiles(const workspace& space, const attention_problem<T>& problem) {
  if constexpr (Size < most_head_size) {
    if (problem.size > Size) return try_tiles<2 * Size>(space, problem);
  }
  const int blocks =
      problem.batches * problem.heads() * ((problem.queries - 1) / attention_tile_queries + 1);
  const bool leaves_gpu_idle = problem.queries < attention_tile_queries &&
                               blocks < tuning::attention_tile_least_blocks &&
                               problem.keys > tuning::attention_tile_long_keys;
  const auto kernel = GPUARRAY_KERNEL(attention_tiles_kernel, T, Size);
  if (problem.queries < tuning::attention_tile_least_queries || leaves_gpu_idle ||
      !settings().uses_tensor_cores || load_kernel(kernel, space.on().device).architecture < 800) {
    return false;
  }
  if (!space.is_dry_run()) {
    launch(space.on(), kernel, blocks,
           {attention_tile_threads, tiles_attender<T, Size>::shared_bytes}, problem);
  }
  return true;
}

template <class T>
void run_attention(workspace space, const attention_problem<T>& problem) {
  if constexpr (sizeof(T) == 2) {
    if (try_tiles<64>(space, problem)) return;
  }
  if (problem.queries * problem.group == 1) return attend_by_rows<1>(space, problem);
  attend_by_rows<tuning::attention_query_bytes / sizeof(compute_t<T>)>(space, problem);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
