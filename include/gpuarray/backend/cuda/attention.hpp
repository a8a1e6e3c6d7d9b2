#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/attention_tiles.hpp>
#include <gpuarray/backend/cuda/with_scratch.hpp>
#include <gpuarray/support/settings.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <int Queries, class T>
void attend_by_rows(workspace space, const attention_problem<T>& problem) {
  using real = compute_t<T>;
  const auto kernel = GPUARRAY_KERNEL(attention_rows_kernel, T, Queries);
  int threads = attention_rows_threads<Queries>;
  attention_rows_arguments<T> arguments{problem, 1 << shift_to_cover(problem.size / head_pack),
                                        (problem.queries * problem.group - 1) / Queries + 1, 1,
                                        nullptr};
  const std::int64_t blocks = problem.batches * problem.key_heads * arguments.row_blocks;
  const std::int64_t bytes = 2 * std::int64_t{sizeof(T)} * problem.keys * problem.size;
  const auto shares_for = [&](int enough_threads, int least_thread_bytes) {
    return static_cast<int>(min_of(ceil_div(enough_threads / threads, blocks),
                                   ceil_div(bytes, std::int64_t{threads} * least_thread_bytes)));
  };
  const int share_bytes = Queries * arguments.share_size() * sizeof(real);
  const bool is_clustered = bytes <= tuning::attention_cluster_bytes &&
                            blocks * bytes <= tuning::attention_prefetched_bytes &&
                            has_clusters(kernel, space.on().device);
  if (is_clustered) {
    threads = min_of(threads, tuning::attention_cluster_threads);
    const int room = (tuning::shared_bytes_unasked - int{sizeof(cluster_mailbox)}) / share_bytes -
                     threads / warp_size;
    arguments.shares = min_of(min_of(most_cluster_blocks, room),
                              shares_for(tuning::attention_cluster_enough_threads,
                                         tuning::attention_cluster_thread_bytes));
  } else {
    arguments.shares =
        shares_for(tuning::attention_enough_threads, tuning::attention_least_thread_bytes);
  }
  const std::int64_t rows = problem.batches * problem.heads() * problem.queries;
  const bool merges_later = arguments.shares > 1 && !is_clustered;
  if (merges_later) {
    arguments.partial = space.take<real>(rows * arguments.shares * arguments.share_size());
  }
  if (space.is_dry_run()) return;
  const int cluster = is_clustered ? arguments.shares : 1;
  const int held_shares = threads / warp_size + (cluster > 1 ? cluster : 0);
  const block_size block(threads, held_shares * share_bytes, cluster);
  launch(space.on(), kernel, static_cast<unsigned>(blocks * arguments.shares), block, arguments);
  if (merges_later) run_each_index(space.on(), rows * problem.size, arguments);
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
      !settings().uses_recent_instructions ||
      load_kernel(kernel, space.on().device).architecture < 800) {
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
