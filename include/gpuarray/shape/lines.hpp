#pragma once

#include <cstdint>

#include <gpuarray/shape/shape.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Row-major elements seen as (outer, length, inner): the lines that run along one axis.
struct lines {
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner = 1;

  [[nodiscard]] GPUARRAY_FN std::int64_t count() const { return outer * inner; }
  [[nodiscard]] GPUARRAY_FN std::int64_t size() const { return count() * length; }
};

inline lines lines_along(const dims& shape, int axis) {
  return {select(shape, axis_set::all(axis)).product(), shape[axis],
          select(shape, ~axis_set::all(axis + 1)).product()};
}

}  // namespace GPUARRAY_NAMESPACE::detail
