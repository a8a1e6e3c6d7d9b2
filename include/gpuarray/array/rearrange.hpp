#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/array/device_view.hpp>
#include <gpuarray/array/expr/remap.hpp>

// Views of the same elements under other axes. Given an expression, they evaluate it at once and
// are read-only, unless it is marked.
namespace GPUARRAY_NAMESPACE {
namespace detail {

template <class E>
auto make_reshaped(const char* name, E& e, const dims& shape) {
  const dims resolved = resolve_reshape(name, e.shape(), shape);
  const auto dense = [&](const layout& /*all*/) { return layout::row_major(resolved); };
  if constexpr (marked<E>) {
    return detail::reshaped_lazily(name, e, resolved);
  } else if constexpr (is_view<std::remove_const_t<E>>) {
    using view = std::remove_const_t<E>;
    if (const auto in_place = reshaped(region_of(e), resolved)) {
      return view(region_of(e).with(*in_place));
    }
    return view(rearranged(e.eval(), dense));
  } else {
    return rearranged(e, dense);
  }
}

/// What keeps an operand alive without copying its elements.
template <class E>
using held = std::conditional_t<in_memory<E>, device_view<const value_t<E>>, E>;

template <class E>
auto read_only(const E& e) {
  return std::conditional_t<marked<E>, E, device_view<const value_t<E>>>(e);
}

/// The other axes keep their order.
inline layout moved_last(const layout& from, int axis) {
  layout moved = without_axes(from, {1U << axis});
  moved.add_axis(from.shape[axis], from.strides[axis]);
  return moved;
}

inline layout flipped(layout from, axis_set axes) {
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (!axes.contains(axis) || from.shape[axis] == 0) continue;
    from.offset += (from.shape[axis] - 1) * from.strides[axis];
    from.strides[axis] = -from.strides[axis];
  }
  return from;
}

}  // namespace detail

/// Axis i of the result is axis `axes[i]` of `e`.
template <operand E>
[[nodiscard]] auto transpose(E&& e, const dims& axes) {
  return detail::rearranged(e, [&](const auto& all) { return permuted("transpose", all, axes); });
}

template <operand E>
[[nodiscard]] auto transpose(E&& e) {
  return e.T();
}

template <operand E>
[[nodiscard]] auto swapaxes(E&& e, std::int64_t first, std::int64_t second) {
  const int i = detail::checked_axis("swapaxes", first, e.ndim());
  const int j = detail::checked_axis("swapaxes", second, e.ndim());
  return detail::rearranged(e, [&](detail::layout all) {
    std::swap(all.shape[i], all.shape[j]);
    std::swap(all.strides[i], all.strides[j]);
    return all;
  });
}

/// A view where strides allow and a copy otherwise, as is `ravel`.
template <operand E>
[[nodiscard]] auto reshape(E&& e, const dims& shape) {
  return e.reshape(shape);
}

template <operand E>
[[nodiscard]] auto ravel(E&& e) {
  return detail::make_reshaped("ravel", e, e.size());
}

/// Drops `axes`, which must have length 1.
template <operand E>
[[nodiscard]] auto squeeze(E&& e, const dims& axes) {
  const detail::axis_set dropped = detail::checked_axes("squeeze", axes, e.ndim());
  if (detail::select(e.shape(), dropped).product() != 1) {
    throw shape_error(
        detail::message("squeeze: axes ", axes, " of shape ", e.shape(), " are not of length 1"));
  }
  return detail::rearranged(e, [&](const auto& all) { return without_axes(all, dropped); });
}

/// Drops every axis of length 1.
template <operand E>
[[nodiscard]] auto squeeze(E&& e) {
  dims axes;
  for (int axis = 0; axis < e.ndim(); ++axis) {
    if (e.shape(axis) == 1) axes.push_back(axis);
  }
  return gpuarray::squeeze(e, axes);
}

/// Adds axes of length 1, at the places that `axes` name in the result.
template <operand E>
[[nodiscard]] auto expand_dims(E&& e, const dims& axes) {
  const int rank = e.ndim() + axes.size();
  const detail::axis_set added = detail::checked_axes("expand_dims", axes, rank);
  return detail::rearranged(e, [&](const auto& all) { return with_new_axes(all, added, rank); });
}

template <operand E>
[[nodiscard]] auto flip(E&& e, const dims& axes) {
  const detail::axis_set chosen = detail::checked_axes("flip", axes, e.ndim());
  return detail::rearranged(e, [&](const auto& all) { return flipped(all, chosen); });
}

/// Reverses every axis.
template <operand E>
[[nodiscard]] auto flip(E&& e) {
  return detail::rearranged(
      e, [](const auto& all) { return flipped(all, detail::axis_set::all(max_rank)); });
}

/// The elements (i, i + offset) of two axes, along a new last axis. Unlike NumPy's, it is writable.
template <operand E>
[[nodiscard]] auto diagonal(E&& e, std::int64_t offset = 0, std::int64_t row_axis = 0,
                            std::int64_t col_axis = 1) {
  if (e.ndim() < 2) {
    throw shape_error(detail::message("diagonal: shape ", e.shape(), " has fewer than two axes"));
  }
  const detail::axis_set axes = detail::checked_axes("diagonal", {row_axis, col_axis}, e.ndim());
  const int down = detail::checked_axis("diagonal", row_axis, e.ndim());
  const int across = detail::checked_axis("diagonal", col_axis, e.ndim());
  return detail::rearranged(e, [&](const detail::layout& all) {
    const std::int64_t rows = all.shape[down] + (offset < 0 ? offset : 0);
    const std::int64_t cols = all.shape[across] - (offset > 0 ? offset : 0);
    const std::int64_t length = detail::min_of(rows, cols);
    detail::layout result = without_axes(all, axes);
    if (length > 0)
      result.offset += offset * (offset > 0 ? all.strides[across] : -all.strides[down]);
    result.add_axis(length > 0 ? length : 0, all.strides[down] + all.strides[across]);
    return result;
  });
}

/// Read-only, since its elements repeat.
template <operand E>
[[nodiscard]] auto broadcast_to(const E& e, const dims& shape) {
  detail::check_shape("broadcast_to", shape, sizeof(detail::value_t<E>));
  detail::check_broadcasts_to("broadcast_to", e.shape(), shape);
  if (e.ndim() > shape.size()) {
    throw shape_error(
        detail::message("broadcast_to: shape ", e.shape(), " has more axes than ", shape));
  }
  return detail::read_only(detail::rearranged(e, [&](const detail::layout& all) {
    return detail::layout{shape, all.strides_over(shape), all.offset};
  }));
}

}  // namespace GPUARRAY_NAMESPACE
