#pragma once

#include <cstdint>

#include <gpuarray/functors/sparse/index_list.hpp>

// Between the row-major keys of entries and the rows and columns of CSR.
namespace GPUARRAY_NAMESPACE::detail::csr {

struct compress_keys {
  index_list keys;
  std::int64_t entries;
  std::int64_t rows;
  std::int64_t cols;
  index_list starts;
  index_list columns;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    if (i <= rows) starts.set(i, keys.find(i * cols, 0, entries));
    if (i < entries) columns.set(i, keys[i] % cols);
  }
};

/// Writes `row * row_step + column * column_step` for each entry.
struct expand_keys {
  index_list starts;
  index_list columns;
  std::int64_t rows;
  std::int64_t row_step;
  std::int64_t column_step;
  std::int64_t* keys;

  GPUARRAY_DEVICE void operator()(std::int64_t entry) const {
    keys[entry] = starts.run_of(entry, rows) * row_step + columns[entry] * column_step;
  }
};

struct row_length {
  index_list starts;
  std::int64_t* lengths;

  GPUARRAY_DEVICE void operator()(std::int64_t row) const {
    lengths[row] = starts[row + 1] - starts[row];
  }
};

template <class T>
struct scatter {
  const T* from;
  const std::int64_t* places;
  T* to;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const { to[places[i]] = from[i]; }
};

template <class T>
struct find_diagonal {
  index_list starts;
  index_list columns;
  const T* values;
  std::int64_t first_row;
  std::int64_t first_column;
  T* diagonal;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const std::int64_t end = starts[first_row + i + 1];
    const std::int64_t entry = columns.find(first_column + i, starts[first_row + i], end);
    diagonal[i] = entry < end && columns[entry] == first_column + i ? values[entry] : T{};
  }
};

template <class T>
struct fill_diagonal {
  std::int64_t first_key;
  std::int64_t step;
  T value;
  std::int64_t* keys;
  T* values;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    keys[i] = first_key + i * step;
    values[i] = value;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::csr
