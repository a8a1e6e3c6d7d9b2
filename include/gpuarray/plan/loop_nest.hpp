#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <gpuarray/shape/overlap.hpp>
#include <gpuarray/support/callback.hpp>
#include <gpuarray/support/settings.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// How one operand moves through a loop nest.
struct strided_operand {
  std::intptr_t origin;  // an address, or a distance from the origin in an enclosing nest
  int itemsize;
  dims strides;
  bool is_fetched = false;
  bool is_position = false;

  bool operator==(const strided_operand&) const = default;
};

inline strided_operand strided_over(const dims& shape, const footprint& elements) {
  if (elements.is_fetched) return {elements.address(), 1, layout{}.strides_over(shape), true};
  return {elements.address(), elements.itemsize, elements.strides_over(shape), false,
          elements.base == nullptr};
}

/// The operand after so many `steps` along each axis, or with a `sign` of -1 before them.
inline strided_operand advanced(strided_operand operand, const dims& steps, int sign = 1) {
  for (int axis = 0; axis < steps.size(); ++axis) {
    operand.origin += sign * steps[axis] * operand.strides[axis] * operand.itemsize;
  }
  return operand;
}

/// Loops that several operands take together. Axis 0 is the innermost, and there is at least one.
/// A launch lists its outputs first, and then the inputs of its formula.
struct loop_nest {
  dims extents;
  std::vector<strided_operand> operands;

  [[nodiscard]] int rank() const { return extents.size(); }
  [[nodiscard]] std::int64_t size() const { return extents.product(); }

  /// Where the `index`th iteration finds an operand, in elements, if the loops start at `axis`.
  [[nodiscard]] std::int64_t offset_of(const strided_operand& operand, std::int64_t index,
                                       int axis = 0) const {
    std::int64_t offset = 0;
    for (; axis < rank() - 1; index /= extents[axis++]) {
      offset += index % extents[axis] * operand.strides[axis];
    }
    return axis < rank() ? offset + index * operand.strides[axis] : 0;
  }
};

inline dims every_axis(int rank) {
  dims axes;
  for (int axis = 0; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

inline dims row_major_order(int rank) {
  dims order;
  for (int axis = rank - 1; axis >= 0; --axis) order.push_back(axis);
  return order;
}

/// The entries of `list` at `axes`, in their order.
inline dims entries_at(const dims& list, const dims& axes) {
  dims result;
  for (const std::int64_t axis : axes) result.push_back(list[axis]);
  return result;
}

/// Whether a step along `outer` takes every operand as far as `steps` along `inner` do.
inline bool continue_evenly(const std::vector<strided_operand>& operands, std::int64_t inner,
                            std::int64_t steps, std::int64_t outer) {
  bool even = true;
  for (const strided_operand& each : operands)
    even = even && each.strides[outer] == each.strides[inner] * steps;
  return even;
}

/// The fewest loops that take `operands` over some `axes` of `shape`, innermost first as in
/// `order`: axes of length 1 vanish, and neighbours that every operand crosses evenly merge.
inline loop_nest make_nest(const dims& shape, std::vector<strided_operand> operands,
                           const dims& order, axis_set axes = axis_set::all(max_rank)) {
  loop_nest nest;
  dims loops;  // the axis of `shape` at which each loop starts
  for (const std::int64_t axis : order) {
    if (shape[axis] == 1 || !axes.contains(static_cast<int>(axis))) continue;
    if (!loops.empty() && continue_evenly(operands, loops[-1], nest.extents[-1], axis)) {
      nest.extents[-1] *= shape[axis];
    } else {
      loops.push_back(axis);
      nest.extents.push_back(shape[axis]);
    }
  }
  for (strided_operand& operand : operands) {
    operand.strides = loops.empty() ? dims{0} : entries_at(operand.strides, loops);
  }
  if (loops.empty()) nest.extents = 1;
  nest.operands = std::move(operands);
  return nest;
}

inline void swap_loops(loop_nest& nest, int a, int b) {
  std::swap(nest.extents[a], nest.extents[b]);
  for (strided_operand& each : nest.operands) std::swap(each.strides[a], each.strides[b]);
}

/// The same loops for running inside another nest, which holds the operands' addresses.
inline loop_nest as_inner(loop_nest nest) {
  for (strided_operand& operand : nest.operands) operand.origin = 0;
  return nest;
}

/// The innermost loop of `nest`, for running inside the others, and those.
inline std::pair<loop_nest, loop_nest> split_innermost(const loop_nest& nest) {
  const dims order = every_axis(nest.rank());
  return {as_inner(make_nest(nest.extents, nest.operands, order, {1U})),
          make_nest(nest.extents, nest.operands, order, ~axis_set{1U})};
}

/// What a kernel keeps in 32 bits.
enum class narrow : std::uint8_t { indices, indices_and_offsets };

/// The axis to halve so as to bring `nest` under `limit`, or -1 if it is there.
inline int axis_to_split(const loop_nest& nest, narrow what, std::int64_t limit) {
  if (nest.size() >= limit) {
    int outermost = nest.rank() - 1;
    while (nest.extents[outermost] == 1) --outermost;
    return outermost;
  }
  if (what == narrow::indices) return -1;
  for (const strided_operand& operand : nest.operands) {
    std::int64_t span = 1;
    std::int64_t longest = 0;
    int longest_axis = -1;
    for (int axis = 0; axis < nest.rank(); ++axis) {
      const std::int64_t reach = (nest.extents[axis] - 1) * magnitude(operand.strides[axis]);
      span += reach;
      if (reach > longest) {
        longest = reach;
        longest_axis = axis;
      }
    }
    if (span >= limit) return longest_axis;
  }
  return -1;
}

/// Visits `nest` in pieces small enough for a kernel. With `narrow::indices` they come in order.
GPUARRAY_PREBUILT void for_each_piece(const loop_nest& nest, narrow what,
                                      callback<void(const loop_nest&)> visit,
                                      std::int64_t limit = settings().piece_limit) {
  const int axis = axis_to_split(nest, what, limit);
  if (axis < 0) return visit(nest);
  constexpr std::int64_t keeps_alignment = 16;
  std::int64_t cut = nest.extents[axis] / 2;
  if (cut > keeps_alignment) cut -= cut % keeps_alignment;
  loop_nest part = nest;
  part.extents[axis] = cut;
  for_each_piece(part, what, visit, limit);
  part.extents[axis] = nest.extents[axis] - cut;
  for (strided_operand& operand : part.operands) {
    operand.origin += cut * operand.strides[axis] * operand.itemsize;
  }
  for_each_piece(part, what, visit, limit);
}

}  // namespace GPUARRAY_NAMESPACE::detail
