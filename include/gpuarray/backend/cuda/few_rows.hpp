#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <gpuarray/backend/cuda/fused_rows.hpp>
#include <gpuarray/backend/cuda/kernels/few_rows.hpp>
#include <gpuarray/plan/few_rows.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline constexpr bool multiplies_few_rows = true;

/// What the types of a product of few rows, and its kernel, tell its grid.
struct few_rows_kind {
  int side;
  int row_itemsize;
  int sum_itemsize;
  bool computes_rows;
  bool has_tensor_cores;
  bool has_clusters;
  int resident_warps;
};

struct few_rows_launch {
  few_rows_grid grid;
  unsigned blocks;
  block_size block;
};

/// Whether the weights have whole, aligned lines for each patch, and the rows whole packs.
inline bool suits_patches(const few_rows_plan& plan, int side) {
  using of = few_rows_plan;
  const auto is_aligned = [&](of::operand k, std::int64_t leading) {
    const strided_operand& factor = plan.loops.operands[k];
    const int bytes = min_of(side * factor.itemsize, tuning::pack_bytes);
    return (factor.origin | leading * factor.itemsize) % bytes == 0;
  };
  const std::int64_t col_stride = plan.stride(of::weights, of::col_axis);
  const bool has_lines = plan.weights_step == 1
                             ? is_aligned(of::weights, col_stride)
                             : is_aligned(of::weights, plan.weights_step) && col_stride == 1 &&
                                   plan.col_count() % side == 0;
  return has_lines && plan.rows_step == 1 && plan.depth % side == 0 &&
         is_aligned(of::rows, plan.stride(of::rows, of::row_axis)) &&
         max_of(plan.depth, plan.col_count()) < settings().piece_limit / 2;
}

/// Without tensor cores, cuBLAS is faster for more rows, and for a large matrix with no norm to
/// fuse.
inline bool suits_plain_patches(const few_rows_plan& plan, const few_rows_kind& kind) {
  const int itemsize = plan.loops.operands[few_rows_plan::weights].itemsize;
  const bool is_large = plan.col_count() * plan.depth > tuning::few_plain_bytes / itemsize;
  const bool fuses_a_factor = kind.computes_rows || itemsize < kind.row_itemsize;
  return plan.row_count() <= tuning::few_plain_rows && (!is_large || fuses_a_factor);
}

inline int ceil_div_of(int x, int y) { return static_cast<int>(ceil_div(x, y)); }

/// Divides the `patches` of a tile's depth among shares and steps, and gives the warps of a block.
inline int divide_depth(few_rows_grid& grid, int patches, const few_rows_kind& kind) {
  // A second wave that is nearly empty would take as long as the first.
  const int room = kind.resident_warps / grid.tiles;
  int shares = room >= patches ? ceil_div_of(patches, tuning::few_rows_least_warps)
                               : room / tuning::few_rows_warps;
  shares = min_of(max_of(shares, 1), kind.has_clusters ? most_cluster_blocks : 1);
  const bool is_crowded = room >= 2 && room < tuning::few_rows_warps;
  const int most_warps = is_crowded ? 1 << (shift_to_cover(room + 1) - 1) : tuning::few_rows_warps;
  const int share_patches = ceil_div_of(patches, shares);
  int warps = ceil_div_of(share_patches, ceil_div_of(share_patches, most_warps));

  // Each result needs a thread, and a computed row a team that holds it.
  warps = max_of(warps, ceil_div_of(grid.rows * kind.side << grid.across_shift, warp_size));
  if (kind.computes_rows) {
    const int to_hold = ceil_div_of(grid.depth, warp_size * tuning::fused_thread_elements);
    warps = 1 << shift_to_cover(max_of(warps, to_hold));
  }
  grid.steps = ceil_div_of(share_patches, warps);
  grid.shares = ceil_div_of(patches, grid.steps * warps);
  return warps;
}

/// Empty if the kernel cannot take the product, or would be slower than the other routes.
GPUARRAY_PREBUILT std::optional<few_rows_launch> arrange_few_rows(const few_rows_plan& plan,
                                                                  const few_rows_kind& kind) {
  const bool on_tensor_cores = kind.row_itemsize == 2 && kind.has_tensor_cores;
  if (!suits_patches(plan, kind.side) || !(on_tensor_cores || suits_plain_patches(plan, kind))) {
    return std::nullopt;
  }
  few_rows_grid grid{static_cast<int>(plan.row_count()), static_cast<int>(plan.col_count()),
                     static_cast<int>(plan.depth)};
  // Neighbouring threads read neighbours in memory, as far as a tile or the depth reaches.
  const bool runs_down = plan.weights_step == 1 && !on_tensor_cores;
  grid.across_shift = shift_to_cover(runs_down ? warp_size * kind.side / grid.depth : warp_size,
                                     warp_size / kind.side);
  const int tile_cols = kind.side << grid.across_shift;
  grid.tiles = ceil_div_of(grid.cols, tile_cols);
  const int warps = divide_depth(
      grid, ceil_div_of(grid.depth, (warp_size >> grid.across_shift) * kind.side), kind);

  std::int64_t bytes = 0;
  if (kind.computes_rows) {
    grid.rows_at = 2 * warps * largest_state_bytes;
    bytes = grid.rows_at + plan.row_count() * plan.depth * kind.row_itemsize;
  }
  grid.sums_at = static_cast<int>(bytes += sizeof(cluster_mailbox));
  bytes += std::int64_t{warps + grid.shares} * grid.rows * tile_cols * kind.sum_itemsize;

  // A block that computes rows does so once for several tiles.
  const int turns = kind.computes_rows && grid.shares == 1
                        ? ceil_div_of(grid.tiles, ceil_div_of(kind.resident_warps, warps))
                        : 1;
  const int blocks = ceil_div_of(grid.tiles, turns) * grid.shares;
  const bool leaves_gpu_idle = std::int64_t{blocks} * warps < tuning::few_rows_idle_warps &&
                               grid.steps > tuning::few_rows_idle_steps;
  if (bytes > tuning::shared_bytes_unasked || warps > tuning::few_rows_warps || leaves_gpu_idle) {
    return std::nullopt;
  }
  return few_rows_launch{grid,
                         static_cast<unsigned>(blocks),
                         {warps * warp_size, static_cast<int>(bytes), grid.shares}};
}

// NOLINTBEGIN(performance-no-int-to-ptr): a plan holds addresses as numbers

template <class T>
stored_rows<T> describe_rows_of(const few_rows_plan& plan, const few_rows_launch& /*launch*/) {
  return {reinterpret_cast<const T*>(plan.loops.operands[few_rows_plan::rows].origin),
          plan.stride(few_rows_plan::rows, few_rows_plan::row_axis)};
}

/// Teams are as large as the block allows, since every other thread waits for them.
template <class T, class Let>
computed_rows<T, Let> describe_rows_of(const few_rows_plan& plan, const few_rows_launch& launch,
                                       const Let& formula, const fused_rows_plan& rows) {
  const auto threads = static_cast<int>(launch.block.threads);
  const int size_shift = max_of(shift_to_cover(threads) - shift_to_cover(plan.row_count()),
                                team_shift_for(plan.depth, true));
  return {describe_fused_rows<Let, T>(rows, size_shift, threads), formula};
}

template <int N>
bool has_only_wide_packs(const fused_rows_arguments<N>& arguments) {
  bool all = arguments.row.cols % arguments.row.width == 0;
  for (const operand_access& each : arguments.operands) all = all && each.wide_from != INT32_MAX;
  return all;
}

template <class T, class Weight, class Around>
few_rows_arguments<T, Weight, Around> describe_few_rows(const few_rows_plan& plan,
                                                        const few_rows_grid& grid,
                                                        const Around& around) {
  const strided_operand& weights = plan.loops.operands[few_rows_plan::weights];
  const bool is_along_depth = plan.weights_step == 1;
  few_rows_arguments<T, Weight, Around> arguments{
      grid,
      {reinterpret_cast<const Weight*>(weights.origin),
       is_along_depth ? weights.strides[few_rows_plan::col_axis] : plan.weights_step,
       is_along_depth, plan.has_settled_weights},
      static_cast<compute_t<T>>(plan.scale),
      around,
      {}};
  for (int k = 0; k <= Around::inputs::size; ++k) {
    const strided_operand& each = plan.loops.operands[few_rows_plan::output + k];
    arguments.operands[k] = {reinterpret_cast<char*>(each.origin),
                             each.strides[few_rows_plan::row_axis] * each.itemsize,
                             each.strides[few_rows_plan::col_axis] * each.itemsize};
  }
  return arguments;
}

// NOLINTEND(performance-no-int-to-ptr)

/// Runs the product if it suits the kernel, and only then asks `start()` for its queue. `Computed`
/// is nothing if the rows are in memory, or else their formula and its plan.
template <class T, class Weight, class Output, class Start, class Around, class... Computed>
bool run_few_rows(const Start& start, const few_rows_plan& plan, const Around& around,
                  const Computed&... computed) {
  using rows = decltype(describe_rows_of<T>(plan, std::declval<few_rows_launch>(), computed...));
  const auto kernel = GPUARRAY_KERNEL(few_rows_kernel, T, Weight, Output, rows, Around);
  const int device = current_device();
  const auto arranged = arrange_few_rows(
      plan, {weight_patch_side<T, Weight>, sizeof(T), sizeof(compute_t<T>), rows::are_computed,
             load_kernel(kernel, device).architecture >= 800, has_clusters(kernel, device),
             tuning::few_rows_resident_warps * attribute(cudaDevAttrMultiProcessorCount, device)});
  if (!arranged) return false;
  const rows source = describe_rows_of<T>(plan, *arranged, computed...);
  if constexpr (rows::are_computed) {
    if (!has_only_wide_packs(source.arguments)) return false;
  }
  launch(start(), kernel, arranged->blocks, arranged->block,
         describe_few_rows<T, Weight>(plan, arranged->grid, around), source);
  return true;
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
