#pragma once

#include <cstdint>

#include <gpuarray/support/config.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// `y = A x`, for a CSR matrix with some entries. No address overlaps `y`.
template <class T, class Index>
struct sparse_product {
  /// What cuSPARSE asks of every address. `x` and `y` are contiguous too.
  static constexpr int alignment = 16;

  std::int64_t rows;
  std::int64_t cols;
  std::int64_t entries;
  std::int64_t longest_row;  ///< or any bound on it
  const Index* starts;
  const Index* columns;
  const T* values;
  const T* x;
  T* y;
};

}  // namespace GPUARRAY_NAMESPACE::detail
