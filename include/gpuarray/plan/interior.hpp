#pragma once

#include <cstdint>

#include <gpuarray/formula/routes.hpp>
#include <gpuarray/plan/loop_nest.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// The box around the middle of some loops in which no roll wraps and no pad has begun. There the
/// places of a fetch lie evenly spaced, like those of a view. The box shrinks with each route that
/// it follows, and may become empty.
///
/// Coordinates and places are `strided_operand`s, whose origin is their value at the middle.
class interior {
 public:
  explicit interior(const dims& extents) {
    for (const std::int64_t extent : extents) {
      middle_.push_back(extent / 2);
      above_.push_back(extent - 1 - extent / 2);
    }
    below_ = middle_;
  }

  [[nodiscard]] dims extents() const {
    dims result;
    for (int axis = 0; axis < middle_.size(); ++axis) {
      result.push_back(is_empty_ ? 0 : below_[axis] + 1 + above_[axis]);
    }
    return result;
  }

  [[nodiscard]] dims first() const {
    dims result = middle_;
    for (int axis = 0; axis < result.size(); ++axis) result[axis] -= below_[axis];
    return result;
  }

  /// Takes an operand whose origin is at the start of the loops.
  [[nodiscard]] strided_operand from_middle(const strided_operand& operand) const {
    return advanced(operand, middle_);
  }

  [[nodiscard]] strided_operand from_first(const strided_operand& operand) const {
    return advanced(operand, below_, -1);
  }

  /// Adds the places of a route to `to`, which is the address of its source.
  void follow(const along_axes<bounds::rotated>& route, strided_operand& to,
              const strided_operand& starts, strided_operand index) {
    keep_from_wrapping(index, route.axes[0].length);
    add(to, starts, 1);
    add(to, index, route.axes[0].stride);
  }

  GPUARRAY_PREBUILT void follow(const unravelling& route, strided_operand& to,
                                strided_operand rest) {
    for (int k = 0; k < route.rank; ++k) {
      const unravelling::axis& at = route.axes[k];
      strided_operand x = rest;
      if (k + 1 < route.rank) {
        rest.origin /= at.extent;
        for (std::int64_t& stride : rest.strides) stride /= at.extent;
        add(x, rest, -at.extent);
        keep_within(x, at.extent);
      }
      x.origin += at.shift;
      if (at.fold == folding::divided) is_empty_ = true;
      if (at.fold == folding::bounded || at.fold == folding::clamped) keep_within(x, at.period);
      if (at.fold >= folding::wrapped) keep_from_wrapping(x, at.period);
      if (at.fold == folding::reflected) keep_within(x, at.period / 2 + 1);
      if (at.fold == folding::mirrored) keep_within(x, at.period / 2);
      add(to, x, at.stride);
    }
  }

 private:
  void add(strided_operand& to, const strided_operand& x, std::int64_t times) const {
    if (is_empty_) return;  // the places may be far out of range
    to.origin += x.origin * times * to.itemsize;
    for (int axis = 0; axis < to.strides.size(); ++axis)
      to.strides[axis] += x.strides[axis] * times;
  }

  void keep_from_wrapping(strided_operand& x, std::int64_t period) {
    if (period > 0) x.origin %= period;
    keep_within(x, period);
  }

  /// Keeps `x` from 0 up to `end`, at the cost of the axis along which it changes most.
  [[gnu::noinline]] void keep_within(const strided_operand& x, std::int64_t end) {
    std::int64_t room_down = x.origin;
    std::int64_t room_up = end - 1 - x.origin;
    const dims axes = axes_by_stride(x.strides);
    for (const std::int64_t axis : axes) {
      is_empty_ = is_empty_ || room_down < 0 || room_up < 0;
      const std::int64_t step = magnitude(x.strides[axis]);
      if (is_empty_ || step == 0) continue;
      std::int64_t& down = x.strides[axis] > 0 ? below_[axis] : above_[axis];
      std::int64_t& up = x.strides[axis] > 0 ? above_[axis] : below_[axis];
      if (axis == axes[-1]) {
        down = min_of(down, room_down / step);
        up = min_of(up, room_up / step);
      }
      room_down -= down * step;
      room_up -= up * step;
    }
  }

  dims middle_;
  dims below_;  // how far the box reaches from the middle
  dims above_;
  bool is_empty_ = false;
};

}  // namespace GPUARRAY_NAMESPACE::detail
