#pragma once

#include <gpuarray/backend/cuda/geometry.hpp>
#include <gpuarray/backend/cuda/kernels/elementwise.hpp>
#include <gpuarray/backend/cuda/kernels/transposing.hpp>
#include <gpuarray/backend/cuda/launch.hpp>
#include <gpuarray/plan/elementwise.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Whether two operands read the same rows, as those of a stencil do, and there are enough to
/// stack.
inline bool rereads_rows(const loop_nest& nest) {
  if (nest.rank() < 2 || nest.extents[1] < tuning::row_stack_least_rows) return false;
  for (const walk& a : nest.operands) {
    const std::int64_t reach = tuning::row_stack_reach * magnitude(a.strides[1]) * a.itemsize;
    for (const walk& b : nest.operands) {
      if (a.origin < b.origin && b.origin - a.origin < reach) return true;
    }
  }
  return false;
}

template <int N>
row_arguments<N> describe_rows(const loop_nest& nest, int width) {
  access best[N];
  bool spread = false;
  for (int k = 0; k < N; ++k) {
    best[k] = best_access(nest.operands[k], width);
    spread = spread || best[k] == access::elements;
  }
  const int axis = spread && nest.rank() > 1 && nest.extents[0] <= tuning::row_short_cols &&
                           nest.extents[1] >= std::int64_t{width} * warp_size
                       ? 1
                       : 0;
  const packing row = aligned_with(nest.operands[0], axis,
                                   make_packing(nest.extents[axis], width, spread, warp_size));
  row_arguments<N> arguments{};
  for (int k = 0; k < N; ++k) arguments.ports[k] = make_port(nest.operands[k], axis, best[k], row);
  arguments.short_row = make_divider(axis == 1 ? nest.extents[0] : 1);
  copy_strides(arguments.short_row_strides, nest, 0);
  fill_indexer(arguments.nest, nest, row, axis);
  const bool stacks = axis == 0 && row.gap() == warp_size && rereads_rows(nest);
  arguments.blocks_across = make_divider(stacks ? packs_in(row) / warp_size : 1);
  return arguments;
}

template <class... Outputs, class Formula>
void run_elementwise(const queue& on, const Formula& formula, const loop_nest& nest) {
  const auto arguments =
      describe_rows<operand_count<Formula, Outputs...>>(nest, pack_width<Formula, Outputs...>);
  const std::int64_t packs = std::int64_t{arguments.nest.packs} * arguments.short_row.divisor;
  const std::int64_t across = arguments.blocks_across.divisor;
  const auto blocks = across * ceil_div(packs, across * row_packs<Formula> * tuning::row_threads);
  launch(on, row_kernel<Formula, Outputs...>, static_cast<unsigned>(blocks), tuning::row_threads,
         arguments, formula);
}

template <int N>
patch_arguments<N> describe_patches(const loop_nest& nest, int outputs, int side,
                                    int most_threads) {
  patch_arguments<N> arguments{};
  access best[N];
  bool spread[2] = {};
  for (int k = 0; k < N; ++k) {
    const int axis = k >= outputs && fastest_axis(nest.operands[k]) == 1 ? 1 : 0;
    arguments.transposed[k] = axis == 1;
    best[k] = best_access(nest.operands[k], side, axis);
    spread[axis] = spread[axis] || best[k] == access::elements;
  }

  // A block keeps its usual proportions unless an axis is too short for them.
  const std::int64_t patches_across = ceil_div(nest.extents[0], side);
  const std::int64_t patches_down = ceil_div(nest.extents[1], side);
  const int usual_across = spread[0] ? warp_size : tuning::patch_lanes_across;
  const int usual_down = 1 << shift_to_cover(patches_down, most_threads / usual_across);
  arguments.across_shift = shift_to_cover(patches_across, most_threads / usual_down);
  arguments.down_shift = shift_to_cover(patches_down, most_threads >> arguments.across_shift);
  const int lanes_across = 1 << arguments.across_shift;
  const int lanes_down = 1 << arguments.down_shift;
  const packing packings[2] = {
      aligned_with(nest.operands[0], 0,
                   make_packing(nest.extents[0], side, spread[0], lanes_across)),
      make_packing(nest.extents[1], side, spread[1], lanes_down)};

  for (int k = 0; k < N; ++k) {
    const walk& operand = nest.operands[k];
    const int axis = arguments.transposed[k] ? 1 : 0;
    arguments.ports[k] = make_port(operand, axis, best[k], packings[axis]);
    arguments.pack_strides[k] =
        static_cast<std::uint32_t>(operand.strides[1 - axis] * packings[1 - axis].gap());
  }
  copy_strides(arguments.col_strides, nest, 0);
  copy_strides(arguments.row_strides, nest, 1);
  arguments.across = packings[0];
  arguments.down = packings[1];
  arguments.blocks_across = make_divider(ceil_div(packs_in(packings[0]), lanes_across));
  arguments.blocks_down = make_divider(ceil_div(packs_in(packings[1]), lanes_down));
  fill_indexer(arguments.planes, nest, make_packing(nest.rank() > 2 ? nest.extents[2] : 1, 1), 2);
  return arguments;
}

/// Runs a nest from `plan_transposed`.
template <class... Outputs, class Formula>
void run_transposed(const queue& on, const Formula& formula, const loop_nest& nest) {
  // With rows this short, neighbouring threads of the row kernel already read down the columns, and
  // planes this small would make blocks too small.
  if (nest.extents[0] <= tuning::patch_side ||
      nest.extents[0] * nest.extents[1] < tuning::patch_min_plane) {
    return run_elementwise<Outputs...>(on, formula, nest);
  }
  constexpr int side = patch_side<Formula, Outputs...>;
  const auto arguments = describe_patches<operand_count<Formula, Outputs...>>(
      nest, sizeof...(Outputs), side, patch_threads<Formula>);
  const int threads = 1 << (arguments.across_shift + arguments.down_shift);
  constexpr int patch_bytes = side * side * (tuning::pack_bytes / pack_width<Formula, Outputs...>);
  const unsigned blocks =
      arguments.blocks_across.divisor * arguments.blocks_down.divisor * arguments.planes.packs;
  launch(on, patch_kernel<Formula, Outputs...>, blocks, {threads, threads * patch_bytes}, arguments,
         formula);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
