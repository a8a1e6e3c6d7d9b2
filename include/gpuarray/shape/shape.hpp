#pragma once

#include <cstdint>

#include <gpuarray/shape/dims.hpp>
#include <gpuarray/shape/lines.hpp>
#include <gpuarray/support/errors.hpp>
#include <gpuarray/support/numbers.hpp>

// Checks and rules for shapes and axes. `name` is the public function in error messages.
namespace GPUARRAY_NAMESPACE::detail {

/// Throws unless the bytes of `shape` can be counted in 64 bits, even with its zeros left out.
GPUARRAY_PREBUILT void check_shape(const char* name, const dims& shape, std::int64_t itemsize = 1) {
  std::int64_t bytes = itemsize;
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw shape_error(message(name, ": shape ", shape, " has a negative extent"));
    if (extent > 0 && __builtin_mul_overflow(bytes, extent, &bytes)) {
      throw shape_error(message(name, ": the size of shape ", shape, " overflows 64 bits"));
    }
  }
}

/// The extent `i` places from the right, which is 1 past the leftmost axis.
constexpr std::int64_t extent_from_right(const dims& shape, int i) {
  return i < shape.size() ? shape[shape.size() - 1 - i] : 1;
}

inline dims broadcast_shapes(const char* name, const dims& a, const dims& b) {
  if (a == b || b.empty()) return a;
  dims result = a.size() >= b.size() ? a : b;
  for (int i = 0; i < result.size(); ++i) {
    const std::int64_t x = extent_from_right(a, i);
    const std::int64_t y = extent_from_right(b, i);
    if (x != y && x != 1 && y != 1) {
      throw shape_error(
          message(name, ": shapes ", a, " and ", b, " do not broadcast: ", x, " != ", y));
    }
    result[result.size() - 1 - i] = x == 1 ? y : x;
  }
  check_shape(name, result);
  return result;
}

/// Throws unless `from` can fill `to`. As in NumPy, it may have extra leading axes of length 1.
GPUARRAY_PREBUILT void check_broadcasts_to(const char* name, const dims& from, const dims& to) {
  for (int i = 0; i < from.size(); ++i) {
    const std::int64_t extent = extent_from_right(from, i);
    if (extent != 1 && extent != extent_from_right(to, i)) {
      throw shape_error(message(name, ": shape ", from, " does not broadcast to ", to));
    }
  }
}

/// Counts a negative axis from the end.
inline int checked_axis(const char* name, std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    throw index_error(message(name, ": axis ", axis, " is out of range for rank ", rank));
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

/// Some of an operand's axes.
struct axis_set {
  unsigned bits = 0;

  static constexpr axis_set all(int rank) { return {(1U << rank) - 1}; }
  [[nodiscard]] constexpr bool contains(int axis) const { return (bits >> axis & 1U) != 0; }
  constexpr void insert(int axis) { bits |= 1U << axis; }
  constexpr axis_set operator~() const { return {~bits}; }
};

inline axis_set checked_axes(const char* name, const dims& axes, int rank) {
  axis_set set;
  for (const std::int64_t given : axes) {
    const int axis = checked_axis(name, given, rank);
    if (set.contains(axis)) {
      throw index_error(message(name, ": axis ", given, " is repeated in ", axes));
    }
    set.insert(axis);
  }
  return set;
}

/// The entries of `list` at `axes`.
inline dims select(const dims& list, axis_set axes) {
  dims result;
  for (int axis = 0; axis < list.size(); ++axis) {
    if (axes.contains(axis)) result.push_back(list[axis]);
  }
  return result;
}

/// The inverse of `select(result, ~axes)`: a list of `rank` entries with `filler` at `axes`.
inline dims interleave(const dims& list, axis_set axes, int rank, std::int64_t filler) {
  dims result;
  for (int axis = 0, next = 0; axis < rank; ++axis) {
    result.push_back(axes.contains(axis) ? filler : list[next++]);
  }
  return result;
}

inline lines lines_along(const dims& shape, int axis) {
  return {select(shape, axis_set::all(axis)).product(), shape[axis],
          select(shape, ~axis_set::all(axis + 1)).product()};
}

}  // namespace GPUARRAY_NAMESPACE::detail
