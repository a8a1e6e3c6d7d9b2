#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include <gpuarray/expr/math.hpp>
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
auto triangle_of(const char* call, const E& e, std::int64_t offset, bool is_lower) {
  if (e.ndim() == 0) throw shape_error(message(call, ": shape () has no axes"));
  // As in NumPy, a vector stands for each row of a square.
  const std::int64_t rows = e.shape(e.ndim() > 1 ? -2 : -1);
  const auto kept = detail::apply(triangle<value_t<E>>{offset, is_lower}, positions({rows, 1}),
                                  positions(e.shape(-1)), e);
  return filled<value_t<E>>(call, kept.shape(), kept);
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

}  // namespace detail

/// Moves the elements `shift` places along `axis`, or in row-major order. Those that leave at one
/// end enter at the other.
template <operand E>
[[nodiscard]] auto roll(const E& e, std::int64_t shift, std::optional<std::int64_t> axis = {}) {
  using namespace detail;
  using T = value_t<E>;
  const int along = axis ? checked_axis("roll", *axis, e.ndim()) : 0;
  device_array<T> result(uninitialized{"roll"}, e.shape());
  if (e.size() == 0) return result;
  const region from = axis ? stored("roll", e) : as_shape(contiguous("roll", e), e.size());
  const region to = as_shape(region_of(result), from.shape);
  const std::int64_t length = from.shape[along];
  const std::int64_t wrapped = shift % length + (shift % length < 0 ? length : 0);
  const std::int64_t moved = length - wrapped;
  copy_strided<T>(stretch_of(to, along, wrapped, moved), stretch_of(from, along, 0, moved));
  copy_strided<T>(stretch_of(to, along, 0, wrapped), stretch_of(from, along, moved, wrapped));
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
    assign<T, false>("pad", stretch_of(inside, axis, 0, width[0]), border);
    assign<T, false>("pad", stretch_of(inside, axis, end, inside.shape[axis] - end), border);
    inside = stretch_of(inside, axis, width[0], e.shape(axis));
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
  const device_view<const T> earlier(stretch_of(all, along, 0, count));
  const device_view<const T> later(stretch_of(all, along, count > 0 ? 1 : 0, count));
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
