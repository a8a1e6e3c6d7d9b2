#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include <gpuarray/array/expr/math.hpp>
#include <gpuarray/ops/algorithm.hpp>

// New arrays from shifted or masked views of one operand.
namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Keeps the elements on and below diagonal `offset`, or on and above it.
template <class T>
struct triangle {
  static constexpr const char* name = "triangle";
  static constexpr bool pure = true;
  template <class... Ts>
  using signature = types<T, Ts...>;

  std::int64_t offset;
  bool is_lower;

  GPUARRAY_DEVICE compute_t<T> operator()(std::int64_t row, std::int64_t col,
                                          compute_t<T> x) const {
    return (is_lower ? col - row <= offset : col - row >= offset) ? x : compute_t<T>{0};
  }
};

template <class E>
auto triangle_of(const char* name, const E& e, std::int64_t offset, bool is_lower) {
  if (e.ndim() == 0) throw shape_error(message(name, ": shape () has no axes"));
  // As in NumPy, a vector stands for each row of a square.
  const std::int64_t rows = e.shape(e.ndim() > 1 ? -2 : -1);
  const auto kept = detail::apply(triangle<value_t<E>>{offset, is_lower}, positions({rows, 1}),
                                  positions(e.shape(-1)), e);
  return filled<value_t<E>>(name, kept.shape(), kept);
}

inline dims padded_shape(dims shape, const dims& width) {
  if (width.empty() || width.size() > 2 || width[0] < 0 || width[width.size() - 1] < 0) {
    throw value_error(message("pad: the width ", width, " is not one or two counts"));
  }
  for (std::int64_t& extent : shape) {
    if (__builtin_add_overflow(extent, width[0], &extent) ||
        __builtin_add_overflow(extent, width[width.size() - 1], &extent)) {
      throw shape_error(message("pad: the width ", width, " overflows 64 bits"));
    }
  }
  return shape;
}

/// How many elements `roll` carries around the end of each axis.
inline dims wrapped_counts(const dims& shape, const dims& shifts, const dims& axes) {
  if (shifts.size() != axes.size() && shifts.size() != 1 && axes.size() != 1) {
    throw value_error(message("roll: the shifts ", shifts, " do not match the axes ", axes));
  }
  dims counts = interleave({}, axis_set::all(shape.size()), shape.size(), 0);
  for (int i = 0; i < (axes.size() == 1 ? shifts : axes).size(); ++i) {
    const int axis = checked_axis("roll", axes[i % axes.size()], shape.size());
    const std::int64_t length = shape[axis];
    if (length == 0) continue;
    const std::int64_t total = (counts[axis] + shifts[i % shifts.size()] % length) % length;
    counts[axis] = total < 0 ? total + length : total;
  }
  return counts;
}

/// Cuts each axis from `axis` on in two, and copies the blocks.
template <class T>
void copy_rolled(const region& to, const region& from, const dims& wrapped, int axis = 0) {
  if (from.size() == 0) return;
  if (axis == from.rank()) return copy_strided<T>(to, from);
  const std::int64_t moved = from.shape[axis] - wrapped[axis];
  copy_rolled<T>(slice_along(to, axis, wrapped[axis], moved), slice_along(from, axis, 0, moved),
                 wrapped, axis + 1);
  copy_rolled<T>(slice_along(to, axis, 0, wrapped[axis]),
                 slice_along(from, axis, moved, wrapped[axis]), wrapped, axis + 1);
}

}  // namespace detail

/// Moves the elements by each of `shifts` along the matching one of `axes`. Those that leave at one
/// end enter at the other. A single shift or axis stands for all.
template <operand E>
[[nodiscard]] auto roll(const E& e, const dims& shifts, const dims& axes) {
  using namespace detail;
  const dims wrapped = wrapped_counts(e.shape(), shifts, axes);
  device_array<value_t<E>> result(uninitialized{"roll"}, e.shape());
  copy_rolled<value_t<E>>(region_of(result), stored("roll", e), wrapped);
  return result;
}

/// Along one axis, or in row-major order.
template <operand E>
[[nodiscard]] auto roll(const E& e, std::int64_t shift, std::optional<std::int64_t> axis = {}) {
  using namespace detail;
  if (axis) return gpuarray::roll(e, dims{shift}, dims{*axis});
  device_array<value_t<E>> result(uninitialized{"roll"}, e.shape());
  copy_rolled<value_t<E>>(as_shape(region_of(result), e.size()),
                          as_shape(contiguous("roll", e), e.size()),
                          wrapped_counts(e.size(), shift, 0));
  return result;
}

/// Surrounds every axis with `value`. The width is one count, or `{before, after}`.
template <operand E, detail::scalar Value = int>
[[nodiscard]] auto pad(const E& e, const dims& width, Value value = 0) {
  using namespace detail;
  using T = value_t<E>;
  const T border = checked_scalar<T>("pad", value);
  device_array<T> result(uninitialized{"pad"}, padded_shape(e.shape(), width));
  region inside = region_of(result);
  for (int axis = 0; axis < e.ndim(); ++axis) {
    const std::int64_t end = width[0] + e.shape(axis);
    assign<T, false>("pad", slice_along(inside, axis, 0, width[0]), border);
    assign<T, false>("pad", slice_along(inside, axis, end, inside.shape[axis] - end), border);
    inside = slice_along(inside, axis, width[0], e.shape(axis));
  }
  assign<T, false>("pad", inside, e);
  return result;
}

/// Each element less the one before it along `axis`. For bools, whether they differ.
template <operand E>
[[nodiscard]] auto diff(const E& e, std::int64_t axis = -1) {
  using namespace detail;
  using T = value_t<E>;
  const int along = checked_axis("diff", axis, e.ndim());
  const region all = stored("diff", e);
  const std::int64_t count = all.shape[along] > 0 ? all.shape[along] - 1 : 0;
  const device_view<const T> earlier(slice_along(all, along, 0, count));
  const device_view<const T> later(slice_along(all, along, count > 0 ? 1 : 0, count));
  using difference = std::conditional_t<std::is_same_v<T, bool>, op::not_equal, op::subtract>;
  return filled<T>("diff", later.shape(), detail::apply(difference{}, later, earlier));
}

/// Zeros above diagonal `offset` of the last two axes.
template <operand E>
[[nodiscard]] auto tril(const E& e, std::int64_t offset = 0) {
  return detail::triangle_of("tril", e, offset, true);
}

/// Zeros below it.
template <operand E>
[[nodiscard]] auto triu(const E& e, std::int64_t offset = 0) {
  return detail::triangle_of("triu", e, offset, false);
}

}  // namespace GPUARRAY_NAMESPACE
