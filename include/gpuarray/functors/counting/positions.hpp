#pragma once

#include <cstdint>

#include <gpuarray/support/config.hpp>

// Counting the true elements of a mask, and saying where they lie.
namespace GPUARRAY_NAMESPACE::detail {

/// The product gathers the sum of eight bools in its top byte.
struct add_bytes {
  GPUARRAY_FN std::int64_t operator()(std::uint64_t word) const {
    return static_cast<std::int64_t>(word * 0x0101010101010101U >> 56);
  }
};

/// Splits row-major positions into an index for each axis.
template <class Index>
struct split_positions {
  const Index* flat;
  int rank;
  Index step;  ///< from one index of an axis to its next
  Index extents[max_rank] = {};
  Index* indices[max_rank] = {};

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    Index rest = flat[i];
    for (int axis = rank - 1; axis > 0; --axis) {
      const Index outer = rest / extents[axis];
      indices[axis][i * step] = rest - outer * extents[axis];
      rest = outer;
    }
    indices[0][i * step] = rest;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
