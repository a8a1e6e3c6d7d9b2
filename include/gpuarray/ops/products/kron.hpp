#pragma once

#include <cstdint>

#include <gpuarray/array/expr/math.hpp>
#include <gpuarray/array/regions.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

inline dims kron_shape(const dims& a, const dims& b) {
  dims shape = a.size() > b.size() ? a : b;
  for (int i = 0; i < shape.size(); ++i) {
    if (__builtin_mul_overflow(extent_from_right(a, i), extent_from_right(b, i), &shape[-1 - i]))
      throw shape_error(
          message("kron: the product of shapes ", a, " and ", b, " overflows 64 bits"));
  }
  return shape;
}

/// Each axis of the target becomes two, one along each factor, and then it is a broadcast product.
/// The three regions have one rank.
template <class T>
void store_kron(const region& target, const region& a, const region& b) {
  int loops = 0;
  int shortest = -1;  // of the axes along which `a` moves
  for (int axis = 0; axis < a.rank(); ++axis) {
    loops += int{a.shape[axis] > 1} + int{b.shape[axis] > 1};
    if (a.shape[axis] > 1 && (shortest < 0 || a.shape[axis] < a.shape[shortest])) shortest = axis;
  }
  if (loops > max_rank) {
    const std::int64_t block = b.shape[shortest];
    for (std::int64_t i = 0; i < a.shape[shortest]; ++i) {
      store_kron<T>(slice_along(target, shortest, i * block, block), slice_along(a, shortest, i, 1),
                    b);
    }
    return;
  }
  region blocks = target.with({{}, {}, target.offset});
  region left = a.with({{}, {}, a.offset});
  region right = b.with({{}, {}, b.offset});
  const auto add_loop = [&](region& moving, region& still, const region& from, int axis,
                            std::int64_t step) {
    if (from.shape[axis] == 1) return;
    blocks.add_axis(from.shape[axis], step * target.strides[axis]);
    moving.add_axis(from.shape[axis], from.strides[axis]);
    still.add_axis(1, 0);
  };
  for (int axis = 0; axis < a.rank(); ++axis) {
    add_loop(left, right, a, axis, b.shape[axis]);
    add_loop(right, left, b, axis, 1);
  }
  assign<T, false>("kron", blocks, device_view<const T>(left) * device_view<const T>(right));
}

}  // namespace detail

namespace since_0_2 {

/// The Kronecker product, at once: a block like `b` for each element of `a`, and scaled by it. The
/// operand of lower rank gains leading axes of length 1.
template <operand A, operand B>
[[nodiscard]] auto kron(const A& a, const B& b) {
  using namespace detail;
  using T = promoted_t<value_t<A>, value_t<B>>;
  device_array<T> result(uninitialized{"kron"}, kron_shape(a.shape(), b.shape()));
  const auto raised = [rank = result.ndim()](const region& factor) {
    return factor.with(with_new_axes(factor, axis_set::all(rank - factor.rank()), rank));
  };
  if (result.size() > 0)
    store_kron<T>(region_of(result), raised(stored_as<T>("kron", a)),
                  raised(stored_as<T>("kron", b)));
  return result;
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
