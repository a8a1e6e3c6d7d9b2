#pragma once

#include <cstdint>

#include <gpuarray/support/config.hpp>

// Reading, writing and searching the indices of a sparse matrix.
namespace GPUARRAY_NAMESPACE::detail::csr {

/// Indices of 32 or 64 bits, for tasks whose speed does not depend on knowing which.
struct index_list {
  void* data;
  bool is_wide;

  GPUARRAY_DEVICE std::int64_t operator[](std::int64_t i) const {
    return is_wide ? static_cast<std::int64_t*>(data)[i] : static_cast<std::int32_t*>(data)[i];
  }

  GPUARRAY_DEVICE void set(std::int64_t i, std::int64_t value) const {
    if (is_wide) {
      static_cast<std::int64_t*>(data)[i] = value;
    } else {
      static_cast<std::int32_t*>(data)[i] = static_cast<std::int32_t>(value);
    }
  }

  /// The first place from `begin` up to `end` with at least `value`. They must be sorted.
  [[nodiscard]] GPUARRAY_DEVICE std::int64_t find(std::int64_t value, std::int64_t begin,
                                                  std::int64_t end) const {
    while (begin < end) {
      const std::int64_t middle = begin + (end - begin) / 2;
      if ((*this)[middle] < value) {
        begin = middle + 1;
      } else {
        end = middle;
      }
    }
    return begin;
  }

  /// Which of `count` runs holds `item`, if these are where they start.
  [[nodiscard]] GPUARRAY_DEVICE std::int64_t run_of(std::int64_t item, std::int64_t count) const {
    return find(item + 1, 0, count) - 1;
  }
};

struct copy_indices {
  index_list from;
  index_list to;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const { to.set(i, from[i]); }
};

template <class T>
struct gather {
  const T* from;
  index_list places;
  T* to;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const { to[i] = from[places[i]]; }
};

}  // namespace GPUARRAY_NAMESPACE::detail::csr
