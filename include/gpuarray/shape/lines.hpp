#pragma once

#include <cstdint>

#include <gpuarray/support/config.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Row-major elements seen as (outer, length, inner): the lines that run along one axis.
struct lines {
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner = 1;

  [[nodiscard]] GPUARRAY_FN std::int64_t count() const { return outer * inner; }
  [[nodiscard]] GPUARRAY_FN std::int64_t size() const { return count() * length; }
};

}  // namespace GPUARRAY_NAMESPACE::detail
