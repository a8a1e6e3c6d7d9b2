#pragma once

#include <cstdint>

#include <gpuarray/functors/counting/even_bins.hpp>
#include <gpuarray/support/tuple.hpp>

// The entries of histograms: a bin for each sample, and perhaps a weight.
namespace GPUARRAY_NAMESPACE::detail {

struct own_bin {
  using bin_type = std::int64_t;

  template <class Sample>
  GPUARRAY_DEVICE std::int64_t operator()(Sample sample) const {
    return convert<std::int64_t>(sample);
  }
};

template <class BinOf>
struct counted_entry {
  using result = tuple<typename BinOf::bin_type>;
  static constexpr bool pure = false;

  BinOf bin_of;

  template <class... Samples>
  GPUARRAY_DEVICE result operator()(Samples... samples) const {
    return {{bin_of(samples...)}};
  }
};

template <class BinOf, class Total>
struct weighted_entry {
  using result = tuple<typename BinOf::bin_type, Total>;
  static constexpr bool pure = false;

  BinOf bin_of;

  template <class Sample, class Weight>
  GPUARRAY_DEVICE result operator()(Sample sample, Weight weight) const {
    return {{bin_of(sample)}, {convert<Total>(weight)}};
  }
};

/// The row-major number of a point's cell, or -1. NumPy's edges are doubles here, for any samples.
struct even_cells {
  using bin_type = int;

  even_bins<double, double> row_of;
  even_bins<double, double> column_of;
  int columns;

  template <class X, class Y>
  GPUARRAY_DEVICE int operator()(X x, Y y) const {
    const int row = row_of(x);
    const int column = column_of(y);
    return row < 0 || column < 0 ? -1 : row * columns + column;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
