#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <gpuarray/plan/loop_nest.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Lines that run side by side, each in order. The operands are the result, the inputs, and last
/// the initial values, whose origin is 0 if the function has one for all lines.
struct recurrence_plan {
  loop_nest lines;  ///< a tile takes neighbours along the first loop
  loop_nest steps;  ///< one loop, inside those

  [[nodiscard]] std::int64_t length() const { return steps.extents[0]; }

  /// Whether operand `k` has the next step of a line nearer than the next line.
  [[nodiscard]] bool runs_along_steps(std::size_t k) const {
    const std::int64_t step = magnitude(steps.operands[k].strides[0]);
    const std::int64_t line = magnitude(lines.operands[k].strides[0]);
    return step != 0 && (line == 0 || step < line);
  }

  [[nodiscard]] bool has_separate_lines() const { return any_runs(true); }
  [[nodiscard]] bool has_interleaved_lines() const { return any_runs(false); }

 private:
  /// An operand that is broadcast either way comes from the cache, and does not count.
  [[nodiscard]] bool any_runs(bool along_steps) const {
    for (std::size_t k = 0; k < lines.operands.size(); ++k) {
      const bool repeats = lines.operands[k].strides[0] == 0 || steps.operands[k].strides[0] == 0;
      if (!repeats && runs_along_steps(k) == along_steps) return true;
    }
    return false;
  }
};

inline recurrence_plan plan_recurrence(const dims& shape,
                                       const std::vector<strided_operand>& operands, int axis) {
  const dims order = row_major_order(shape.size());
  const axis_set along{1U << axis};
  loop_nest lines = make_nest(shape, operands, order, ~along);
  // A few channels would leave tiles mostly empty, so a longer loop takes their place.
  constexpr std::int64_t few = 8;
  for (int loop = 1; loop < lines.rank() && lines.extents[0] < few; ++loop) {
    if (lines.extents[loop] > lines.extents[0]) swap_loops(lines, 0, loop);
  }
  return {std::move(lines), as_inner(make_nest(shape, operands, order, along))};
}

}  // namespace GPUARRAY_NAMESPACE::detail
