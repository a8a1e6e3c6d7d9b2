#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cuda/kernels/groups.hpp>
#include <gpuarray/backend/cuda/kernels/ranks.hpp>
#include <gpuarray/backend/cuda/sort.hpp>

// Finds elements by their rank in contiguous lines, each shorter than 2^32.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Searches each line for `goal`, and writes `output` as `finish_kernel` does.
template <class Bits, class Output>
void search_lines(workspace space, const Bits* from, lines shape, key_order<Bits> order,
                  const rank_goal& goal, const Output& output) {
  constexpr int threads = tuning::rank_threads;
  const Bits last = goal.is_quantile() ? order.last_number() : highest<Bits>;
  rank_job<Bits> job{
      from, shape.length, order, goal, {0, last, static_cast<std::uint32_t>(shape.length)}};
  const auto searches = static_cast<unsigned>(shape.outer * goal.per_line());
  if (shape.length <= tuning::rank_block_keys || searches >= tuning::rank_enough_blocks) {
    return launch_in(space, GPUARRAY_KERNEL(finish_kernel, Bits, Output), searches, threads, job,
                     output);
  }

  const std::int64_t share = ceil_div(shape.length, tuning::rank_wanted_blocks / searches);
  job.segment_length =
      max_of<std::int64_t>(ceil_div(share, rank_tile), tuning::rank_least_tiles) * rank_tile;
  job.joint = space.take<joint_search<Bits>>(searches);
  const dim3 grid(searches, static_cast<unsigned>(ceil_div(shape.length, job.segment_length)));
  each_index_in(space, std::int64_t{searches} * rank_bins, start_joint_searches<Bits>{job});
  for (int bits = 8 * sizeof(Bits); bits > 0; bits -= tuning::rank_digit_bits) {
    launch_in(space, GPUARRAY_KERNEL(narrow_kernel, Bits), grid, threads, job);
  }
  launch_in(space, GPUARRAY_KERNEL(gather_kernel, Bits), grid, threads, job);
  launch_in(space, GPUARRAY_KERNEL(finish_kernel, Bits, Output), searches, threads, job, output);
  if constexpr (!std::is_same_v<Output, bracket*>) {
    auto* const tallies = space.take<tally>(std::int64_t{grid.x} * grid.y);
    launch_in(space, GPUARRAY_KERNEL(tally_kernel, Bits), grid, threads, job, tallies);
    launch_in(space, GPUARRAY_KERNEL(split_kernel, Bits, Output), grid, threads, job, tallies,
              output);
  }
}

/// Where the winners are few, one pass finds the groups that hold them, and only those are
/// searched.
template <class Bits>
void find_winners(workspace space, const Bits* from, lines shape, key_order<Bits> order,
                  write_winners<Bits> winners) {
  const std::int64_t k = winners.k;
  const rank_goal goal{static_cast<std::uint32_t>(k - 1), {}};
  const lines candidates{shape.outer, k * tuning::rank_group};
  if (shape.length <= sort_tile || candidates.length > shape.length / tuning::rank_group_saving) {
    return search_lines(space, from, shape, order, goal, winners);
  }

  const grouped_lines<Bits> source{from, shape.length, order};
  const lines groups{shape.outer, ceil_div(shape.length, tuning::rank_group)};
  const std::int64_t line_blocks = ceil_div(groups.length, block_groups);
  auto* const keys = space.take<Bits>(max_of(groups.size(), candidates.size()));
  auto* const chosen = space.take<std::uint32_t>(shape.outer * k);
  launch_in(space, GPUARRAY_KERNEL(least_of_groups_kernel, Bits),
            static_cast<unsigned>(shape.outer * line_blocks), tuning::rank_group_threads, source,
            keys, groups.length, make_divider(line_blocks));
  find_winners<Bits>(space, keys, groups, {}, {winners.keys, chosen, k});
  each_index_in(space, shape.outer * k * group_lanes, copy_groups<Bits>{source, chosen, keys, k});
  winners.groups = chosen;
  search_lines<Bits>(space, keys, candidates, {}, goal, winners);
}

/// Takes the first `k` of each line of `sorted`, which orders the winners if there are `origins`,
/// and otherwise the whole line.
template <class Bits>
struct write_top_k {
  const Bits* from;
  std::int64_t length;
  const std::int64_t* sorted;
  const std::uint32_t* origins;
  Bits* values;
  std::int64_t* indices;
  std::int64_t k;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const std::int64_t line = i / k;
    const std::int64_t index =
        origins == nullptr ? sorted[line * length + i % k] : origins[line * k + sorted[i]];
    indices[i] = index;
    values[i] = from[line * length + index];
  }
};

/// Whether finding the winners, and sorting just those, beats sorting everything.
inline bool prefers_winners(lines shape, std::int64_t k) {
  if (shape.length <= sort_tile) return false;
  if (k <= sort_tile) return k <= shape.length / 2;
  return k <= shape.length / tuning::rank_sort_saving && shape.size() >= tuning::rank_slow_sort;
}

/// The first `k` of each line in the stable `order`, and their indices.
template <class Bits>
void run_top_k(workspace space, const Bits* from, Bits* values, std::int64_t* indices, lines shape,
               std::int64_t k, key_order<Bits> order) {
  const lines best{shape.outer, k};
  write_top_k<Bits> write{from, shape.length, indices, nullptr, values, indices, k};
  if (prefers_winners(shape, k)) {
    auto* const keys = space.take<Bits>(best.size());
    auto* const origins = space.take<std::uint32_t>(best.size());
    find_winners<Bits>(space, from, shape, order, {keys, origins, k});
    run_argsort<Bits>(space, keys, indices, best, {});
    write.origins = origins;
  } else {
    auto* const sorted = space.take<std::int64_t>(shape.size());
    run_argsort(space, from, sorted, shape, order);
    write.sorted = sorted;
  }
  each_index_in(space, best.size(), write);
}

/// A radix sort of one or two bytes makes no more passes than a search and a split.
template <class T>
void run_partition(workspace space, const T* from, T* to, lines shape, std::int64_t rank) {
  using bits = bits_t<T>;
  if constexpr (sizeof(T) > 2) {
    if (shape.length > sort_tile) {
      return search_lines(space, reinterpret_cast<const bits*>(from), shape, ascending<T>(),
                          {static_cast<std::uint32_t>(rank), {}},
                          write_partition<bits>{reinterpret_cast<bits*>(to), shape.length});
    }
  }
  run_sort(space, from, to, shape);
}

/// Whether `run_brackets` beats a sort, which makes a pass for each byte.
template <class Bits>
bool prefers_brackets(lines shape, std::int64_t fractions) {
  return fractions <= min_of<int>(few_fractions::most, sizeof(Bits)) && shape.length > sort_tile;
}

/// Writes a bracket for each fraction of the first line, then of the second, and so on.
template <class Bits>
void run_brackets(workspace space, const Bits* from, bracket* to, lines shape,
                  const few_fractions& fractions, key_order<Bits> order) {
  search_lines(space, from, shape, order, {0, fractions}, to);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
