#pragma once

#include <gpuarray/backend/cuda/geometry.hpp>
#include <gpuarray/backend/cuda/kernels/elementwise.hpp>
#include <gpuarray/backend/cuda/kernels/stepwise.hpp>
#include <gpuarray/backend/cuda/kernels/thin.hpp>
#include <gpuarray/backend/cuda/kernels/transposing.hpp>
#include <gpuarray/backend/cuda/program.hpp>
#include <gpuarray/backend/cuda/read_ahead.hpp>
#include <gpuarray/plan/elementwise.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// The size of the result bounds the number of outputs, since each takes at least a byte.
template <class Let>
inline constexpr bool fits_stepwise =
    sizeof(stepwise_arguments<Let::inputs::size + sizeof(typename Let::result)>) + sizeof(Let) <
    parameter_bytes;

/// Most kernels load all inputs before they use any, and so can take only a few.
template <job Job, class Let>
inline constexpr int most_rank = !has_many_inputs<Let>                           ? max_rank
                                 : Job == job::elementwise && fits_stepwise<Let> ? stepwise_rank
                                                                                 : -1;

/// Whether `run_unless_alarmed` takes a formula.
template <class Formula>
inline constexpr bool heeds_alarm = has_fetch<Formula> && !has_many_inputs<Formula>;

/// Whether two operands read the same rows, as those of a stencil do, and there are enough to
/// stack.
inline bool rereads_rows(const loop_nest& nest) {
  if (nest.rank() < 2 || nest.extents[1] < tuning::row_stack_least_rows) return false;
  for (const strided_operand& a : nest.operands) {
    const std::int64_t reach = tuning::row_stack_reach * magnitude(a.strides[1]) * a.itemsize;
    for (const strided_operand& b : nest.operands) {
      if (a.is_fetched && &a != &b && a.origin == b.origin) return true;
      if (a.origin < b.origin && b.origin - a.origin < reach) return true;
    }
  }
  return false;
}

struct elementwise_packing {
  int axis;
  packing row;
  divider short_row;
  divider blocks_across;
};

/// Chooses how packs lie, and fills in how the first `count` operands reach them.
GPUARRAY_PREBUILT elementwise_packing pack_elementwise(const loop_nest& nest, int width,
                                                       operand_access* accesses, int count) {
  bool interleaved = false;
  for (int k = 0; k < count; ++k) {
    interleaved = interleaved || best_load(nest.operands[k], width) == pack_load::elements;
  }
  const int axis = interleaved && nest.rank() > 1 && nest.extents[0] <= tuning::row_short_cols &&
                           nest.extents[1] >= std::int64_t{width} * warp_size
                       ? 1
                       : 0;
  const packing row = aligned_with(nest.operands[0], axis,
                                   make_packing(nest.extents[axis], width, interleaved, warp_size));
  for (int k = 0; k < count; ++k) {
    accesses[k] = make_access(nest.operands[k], axis, best_load(nest.operands[k], width), row);
  }
  const bool stacks = axis == 0 && row.gap() == warp_size && rereads_rows(nest);
  return {axis, row, make_divider(axis == 1 ? nest.extents[0] : 1),
          make_divider(stacks ? packs_in(row) / warp_size : 1)};
}

template <int N>
elementwise_arguments<N> describe_elementwise(const loop_nest& nest, int width) {
  elementwise_arguments<N> arguments{};
  const elementwise_packing packs = pack_elementwise(nest, width, arguments.operands, N);
  arguments.short_row = packs.short_row;
  arguments.blocks_across = packs.blocks_across;
  copy_strides(arguments.short_row_strides, nest, 0);
  fill_indexer(arguments.nest, nest, packs.row, packs.axis);
  return arguments;
}

template <class Formula, int N>
unsigned blocks_for(const elementwise_arguments<N>& arguments) {
  constexpr int block_packs = elementwise_packs<Formula> * elementwise_threads<Formula>;
  const std::int64_t packs = std::int64_t{arguments.nest.packs} * arguments.short_row.divisor;
  const std::int64_t across = arguments.blocks_across.divisor;
  return static_cast<unsigned>(across * ceil_div(packs, across * block_packs));
}

template <class... Outputs, class Formula>
void run_thin(const queue& on, const Formula& formula, const loop_nest& nest, const int* alarm) {
  auto arguments = describe_elementwise<operand_count<Formula, Outputs...>>(nest, 1);
  arguments.alarm = alarm;
  arguments.blocks_across = make_divider(1);
  launch(on, GPUARRAY_KERNEL(thin_kernel, Formula, Outputs...), blocks_for<Formula>(arguments),
         tuning::fetch_threads, arguments, formula);
}

template <class... Outputs, class Formula>
void run_unless_alarmed(const queue& on, const Formula& formula, const loop_nest& nest,
                        const int* alarm) {
  if constexpr (has_fetch<Formula>) {
    if (nest.size() < settings().small_launch_size)
      return run_thin<Outputs...>(on, formula, nest, alarm);
  }
  auto arguments = describe_elementwise<operand_count<Formula, Outputs...>>(
      nest, pack_width<Formula, Outputs...>);
  arguments.alarm = alarm;
  const unsigned blocks = blocks_for<Formula>(arguments);
  launch(on, GPUARRAY_KERNEL(elementwise_kernel, Formula, Outputs...), blocks,
         elementwise_threads<Formula>, arguments, formula,
         plan_read_ahead(nest, sizeof...(Outputs), blocks, on.device));
}

template <class... Outputs, class Formula>
void run_elementwise(const queue& on, const Formula& formula, const loop_nest& nest) {
  run_unless_alarmed<Outputs...>(on, formula, nest, nullptr);
}

template <int N>
transposing_arguments<N> describe_transposing(const loop_nest& nest, int outputs, int side,
                                              int most_threads) {
  transposing_arguments<N> arguments{};
  pack_load best[N];
  bool interleaved[2] = {};
  for (int k = 0; k < N; ++k) {
    const int axis = k >= outputs && fastest_axis(nest.operands[k]) == 1 ? 1 : 0;
    arguments.transposed[k] = axis == 1;
    best[k] = best_load(nest.operands[k], side, axis);
    interleaved[axis] = interleaved[axis] || best[k] == pack_load::elements;
  }

  // A block keeps its usual proportions unless an axis is too short for them.
  const std::int64_t patches_across = ceil_div(nest.extents[0], side);
  const std::int64_t patches_down = ceil_div(nest.extents[1], side);
  const int usual_across = interleaved[0] ? warp_size : tuning::patch_threads_across;
  const int usual_down = 1 << shift_to_cover(patches_down, most_threads / usual_across);
  arguments.across_shift = shift_to_cover(patches_across, most_threads / usual_down);
  arguments.down_shift = shift_to_cover(patches_down, most_threads >> arguments.across_shift);
  const int threads_across = 1 << arguments.across_shift;
  const int threads_down = 1 << arguments.down_shift;
  const packing packings[2] = {
      aligned_with(nest.operands[0], 0,
                   make_packing(nest.extents[0], side, interleaved[0], threads_across)),
      make_packing(nest.extents[1], side, interleaved[1], threads_down)};

  for (int k = 0; k < N; ++k) {
    const strided_operand& operand = nest.operands[k];
    const int axis = arguments.transposed[k] ? 1 : 0;
    arguments.operands[k] = make_access(operand, axis, best[k], packings[axis]);
    arguments.pack_strides[k] =
        static_cast<std::uint32_t>(operand.strides[1 - axis] * packings[1 - axis].gap());
  }
  copy_strides(arguments.col_strides, nest, 0);
  copy_strides(arguments.row_strides, nest, 1);
  arguments.across = packings[0];
  arguments.down = packings[1];
  arguments.blocks_across = make_divider(ceil_div(packs_in(packings[0]), threads_across));
  arguments.blocks_down = make_divider(ceil_div(packs_in(packings[1]), threads_down));
  fill_indexer(arguments.planes, nest, make_packing(nest.rank() > 2 ? nest.extents[2] : 1, 1), 2);
  return arguments;
}

/// Runs a nest from `plan_transposed`.
template <class... Outputs, class Formula>
void run_transposed(const queue& on, const Formula& formula, const loop_nest& nest) {
  // With rows this short, neighbouring threads of the elementwise kernel already read down the
  // columns, and planes this small would make blocks too small.
  if (nest.extents[0] <= tuning::patch_side ||
      nest.extents[0] * nest.extents[1] < tuning::patch_min_plane) {
    return run_elementwise<Outputs...>(on, formula, nest);
  }
  constexpr int side = patch_side<Formula, Outputs...>;
  const auto arguments = describe_transposing<operand_count<Formula, Outputs...>>(
      nest, sizeof...(Outputs), side, patch_threads<Formula>);
  const int threads = 1 << (arguments.across_shift + arguments.down_shift);
  constexpr int patch_bytes = side * side * (tuning::pack_bytes / pack_width<Formula, Outputs...>);
  const unsigned blocks =
      arguments.blocks_across.divisor * arguments.blocks_down.divisor * arguments.planes.packs;
  launch(on, GPUARRAY_KERNEL(transposing_kernel, Formula, Outputs...), blocks,
         {threads, threads * patch_bytes}, arguments, formula);
}

/// An operand whose packs have one element. It stands still along `axes` that its nest lacks.
inline stepwise_operand stepwise_along(const dims& axes, const strided_operand& operand) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  stepwise_operand result{reinterpret_cast<char*>(operand.origin), 0, {}};
  for (int k = 0; k < stepwise_rank; ++k) {
    if (axes[k] < operand.strides.size()) {
      result.strides[k] = static_cast<int>(operand.strides[axes[k]]);
    }
  }
  return result;
}

/// Packs need a second axis as long as they are. If it is shorter, a long first axis is folded into
/// rows, of which the last may be short, or else the longest of the others takes its place.
inline void describe_stepwise(const loop_nest& nest, int width, int threads,
                              stepwise_operand* operands, stepwise_grid& grid) {
  const auto extent = [&](std::int64_t axis) {
    return axis < nest.rank() ? nest.extents[axis] : 1;
  };
  const bool is_short = extent(1) < width;
  const std::int64_t warps = extent(0) / width / warp_size;
  const bool folds = is_short && warps > 0 && nest.rank() < stepwise_rank;
  dims axes = folds ? dims{0, 0, 1, 2} : every_axis(stepwise_rank);
  if (is_short && !folds) std::swap(axes[1], axes[extent(2) < extent(3) ? 3 : 2]);

  const std::int64_t plane_size = extent(0) * (folds ? 1 : extent(axes[1]));
  const std::int64_t cols = folds ? min_of<std::int64_t>(warps * warp_size, threads) : extent(0);
  const int pack_rows = plane_size < cols * width ? 1 : width;
  const std::int64_t packs = ceil_div(plane_size, cols * pack_rows);
  grid = {{make_divider(cols), make_divider(packs), make_divider(extent(axes[2]))},
          static_cast<std::uint32_t>(cols * packs * extent(axes[2]) * extent(axes[3])),
          static_cast<std::uint32_t>(plane_size),
          pack_rows};
  for (const strided_operand& operand : nest.operands) {
    *operands = stepwise_along(axes, operand);
    if (folds) operands->strides[1] = static_cast<int>(operand.strides[0] * cols);
    if (pack_rows > 1) operands->step = -std::int64_t{operands->strides[1]} * operand.itemsize;
    ++operands;
  }
}

template <class... Outputs, class Formula>
  requires has_many_inputs<Formula>
void run_elementwise(const queue& on, const Formula& formula, const loop_nest& nest) {
  stepwise_arguments<operand_count<Formula, Outputs...>> arguments;
  constexpr int threads = stepwise_threads<Formula>;
  describe_stepwise(nest, stepwise_width<Formula, Outputs...>, threads, arguments.operands,
                    arguments.grid);
  const auto blocks = ceil_div(arguments.grid.threads, threads);
  launch(on, GPUARRAY_KERNEL(stepwise_kernel, Formula, Outputs...), static_cast<unsigned>(blocks),
         threads, arguments, formula);
}

/// The stepwise kernel's packs already run along the second axis.
template <class... Outputs, class Formula>
  requires has_many_inputs<Formula>
void run_transposed(const queue& on, const Formula& formula, const loop_nest& nest) {
  run_elementwise<Outputs...>(on, formula, nest);
}

/// The innermost loop gives the teams their rows.
inline void run_program(const queue& on, const program_parts& parts, const program_code& code,
                        const loop_nest& nest, int most_members) {
  const auto [row, rows] = split_innermost(nest);
  program_launch(parts, code, {rows, row, row.size(), true, most_members}).run(on);
}

template <class... Outputs, class... Kinds>
void run_elementwise(const queue& on, const program<Kinds...>& parts, const loop_nest& nest) {
  run_program(on, parts, code_of<Outputs...>(parts), nest, tuning::program_threads);
}

/// With small teams, a warp takes a patch, and reads whole sectors along either axis.
template <class... Outputs, class... Kinds>
void run_transposed(const queue& on, const program<Kinds...>& parts, const loop_nest& nest) {
  run_program(on, parts, code_of<Outputs...>(parts), nest, tuning::patch_side);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
