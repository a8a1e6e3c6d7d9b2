#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/indexer.hpp>
#include <gpuarray/backend/cuda/kernels/sweep.hpp>

// Cut a line into groups of neighbours, and order those by their least keys. Then the first k
// elements all lie in the first k groups, since each of those has one that precedes any other's.
namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr int group_lanes = tuning::rank_group / tuning::rank_loads;
inline constexpr int block_groups = tuning::rank_group_threads / group_lanes;

template <class Bits>
struct grouped_lines {
  const Bits* from;
  std::int64_t length;
  key_order<Bits> order;

  /// Calls `visit(place in the group, key)` for one lane's share of a group. Keys past the end of
  /// the line are the greatest, and come last, so they beat no element.
  template <class Visit>
  GPUARRAY_DEVICE void visit_share(std::int64_t line, std::int64_t group, int lane,
                                   const Visit& visit) const {
    const std::int64_t first = group * tuning::rank_group + lane;
    const Bits* const own = from + line * length + first;
    const std::int64_t left = length - first;
    const int reach = left < tuning::rank_group ? static_cast<int>(left) : tuning::rank_group;
    wide_key<Bits> bits[tuning::rank_loads] = {};
#pragma unroll
    for (int k = 0; k < tuning::rank_loads; ++k) {
      if (k * group_lanes < reach) bits[k] = own[std::int64_t{k} * group_lanes];
    }
#pragma unroll
    for (int k = 0; k < tuning::rank_loads; ++k) {
      const wide_key<Bits> key = order.key_of(bits[k]);
      visit(lane + k * group_lanes, k * group_lanes < reach ? key : highest<Bits>);
    }
  }
};

template <class Bits>
__global__ void __launch_bounds__(tuning::rank_group_threads)
    least_of_groups_kernel(grouped_lines<Bits> source, Bits* to, std::int64_t groups,
                           divider line_blocks) {
  std::uint32_t line = blockIdx.x;
  const std::uint32_t group = line_blocks.divide(line) * block_groups + threadIdx.x / group_lanes;
  const auto lane = static_cast<int>(threadIdx.x % group_lanes);
  wait_for_previous_kernel();
  auto least = highest<wide_key<Bits>>;
  source.visit_share(line, group, lane,
                     [&](int /*place*/, wide_key<Bits> key) { least = built_in::min(least, key); });
  least = least_of_lanes<group_lanes>(least);
  if (lane == 0 && group < groups) to[line * groups + group] = static_cast<Bits>(least);
}

/// Copies the keys of the `k` groups of each line that are `chosen`, with `group_lanes` tasks each.
template <class Bits>
struct copy_groups {
  grouped_lines<Bits> source;
  const std::uint32_t* chosen;
  Bits* to;
  std::int64_t k;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const std::int64_t slot = i / group_lanes;
    source.visit_share(slot / k, chosen[slot], static_cast<int>(i % group_lanes),
                       [&](int place, wide_key<Bits> key) {
                         to[slot * tuning::rank_group + place] = static_cast<Bits>(key);
                       });
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
