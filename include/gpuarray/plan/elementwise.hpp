#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <gpuarray/plan/loop_nest.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Loops over `shape` that write the first operand in the order of its memory.
inline loop_nest plan_elementwise(const dims& shape, std::vector<strided_operand> operands) {
  const dims order = axes_by_stride(operands.front().strides);
  return make_nest(shape, std::move(operands), order);
}

/// The axis along which `operand` takes its smallest steps, leaving out those it repeats along.
inline int fastest_axis(const strided_operand& operand) {
  int fastest = 0;
  for (int axis = 1; axis < operand.strides.size(); ++axis) {
    const std::int64_t stride = magnitude(operand.strides[axis]);
    if (stride != 0 && stride < magnitude(operand.strides[fastest])) fastest = axis;
  }
  return fastest;
}

/// If some operand is transposed against the innermost loop, the nest with its fastest axis second.
inline std::optional<loop_nest> plan_transposed(const loop_nest& nest) {
  for (const strided_operand& operand : nest.operands) {
    const int axis = fastest_axis(operand);
    if (axis == 0) continue;
    loop_nest result = nest;
    swap_loops(result, 1, axis);
    return result;
  }
  return std::nullopt;
}

}  // namespace GPUARRAY_NAMESPACE::detail
