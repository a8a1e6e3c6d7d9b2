#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/geometry.hpp>
#include <gpuarray/backend/cuda/kernels/recurrence.hpp>
#include <gpuarray/backend/cuda/launch.hpp>
#include <gpuarray/plan/recurrence.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// The exponents of a tile's sides, neither of which is longer than a block.
struct tile_sides {
  int line_shift;
  int step_shift;
};

/// As many lines as leave each a run of steps, and the GPU enough blocks.
inline tile_sides choose_sides(const recurrence_plan& plan, int elements) {
  constexpr int threads = tuning::recurrence_threads;
  const std::int64_t lines = plan.lines.extents[0];
  const auto blocks = [&](int shift) {
    return ceil_div(lines, 1 << shift) * (plan.lines.size() / lines);
  };
  const int run = plan.has_separate_lines()
                      ? tuning::recurrence_run_bytes / plan.lines.operands[0].itemsize
                      : tuning::recurrence_least_steps;
  const int least_steps = 1 << shift_to_cover(plan.length(), min_of(run, elements));
  const int least_lines = plan.has_interleaved_lines() ? tuning::recurrence_least_lines : 1;
  int line_shift = shift_to_cover(lines, min_of(threads, elements / least_steps));
  while (1 << line_shift > least_lines && blocks(line_shift) < tuning::recurrence_wanted_blocks) {
    --line_shift;
  }
  return {line_shift, shift_to_cover(plan.length(), min_of(threads, elements >> line_shift))};
}

/// Lays out tiles of at most so many `elements`, and returns the shared memory that they take.
template <int N>
int describe_tiles(recurrence_arguments<N>& to, const recurrence_plan& plan, int elements) {
  const auto [line_shift, step_shift] = choose_sides(plan, elements);
  to.tile_lines = 1 << line_shift;
  to.tile_steps = 1 << step_shift;
  to.pitch = to.tile_steps | 1;
  int bytes = 0;
  for (int k = 0; k < N; ++k) {
    const strided_operand& given = plan.lines.operands[k];
    recurrence_operand& operand = to.operands[k];
    operand.data = reinterpret_cast<char*>(given.origin);  // NOLINT(performance-no-int-to-ptr)
    operand.line_bytes = given.strides[0] * given.itemsize;
    operand.step_bytes = plan.steps.operands[k].strides[0] * given.itemsize;
    operand.along_steps = plan.runs_along_steps(k);
    operand.side_shift = operand.along_steps ? step_shift : line_shift;
    const int gap = tuning::recurrence_threads >> operand.side_shift;
    operand.gap_shift = shift_to_cover(gap);
    operand.gap_bytes = gap * (operand.along_steps ? operand.line_bytes : operand.step_bytes);
    operand.gap_cells = gap * (operand.along_steps ? to.pitch : 1);
    operand.tile_at = static_cast<int>(ceil_div(bytes, given.itemsize)) * given.itemsize;
    bytes = operand.tile_at + to.tile_lines * to.pitch * given.itemsize;
  }
  return bytes;
}

template <class Step>
void run_recurrence(const queue& on, const Step& step, const recurrence_plan& plan) {
  constexpr int operands = 1 + Step::inputs::size;
  recurrence_arguments<operands> arguments{};
  const strided_operand& initial = plan.lines.operands[operands];
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  arguments.initial = reinterpret_cast<const void*>(initial.origin);
  arguments.initial_stride = initial.strides[0];
  arguments.length = plan.length();
  arguments.lines = static_cast<int>(plan.lines.extents[0]);
  const loop_nest planes = split_innermost(plan.lines).second;
  arguments.plane_count = make_divider(planes.size());
  fill_indexer(arguments.planes, planes, make_packing(planes.extents[0], 1));
  int elements = recurrence_loads<Step> * tuning::recurrence_threads;
  int bytes = 0;
  while ((bytes = describe_tiles(arguments, plan, elements)) > tuning::recurrence_shared_bytes) {
    elements /= 2;
  }
  launch(on, GPUARRAY_KERNEL(recurrence_kernel, Step),
         static_cast<unsigned>(ceil_div(arguments.lines, arguments.tile_lines) * planes.size()),
         {tuning::recurrence_threads, bytes}, arguments, step);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
