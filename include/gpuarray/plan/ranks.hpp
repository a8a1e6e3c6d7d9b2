#pragma once

#include <cstdint>

#include <gpuarray/support/config.hpp>

// What a back end is asked, and answers, when quantiles are found without a sort.
namespace GPUARRAY_NAMESPACE::detail {

/// Where a quantile lies among `count` sorted elements, of which the first is at 0.
GPUARRAY_FN inline double quantile_place(double fraction, std::int64_t count) {
  return fraction * static_cast<double>(count - 1);
}

/// Each fraction takes a search of its own, so beyond `most` one sort is quicker.
struct few_fractions {
  static constexpr int most = 3;

  int count;
  double values[most];
};

/// The keys on either side of a quantile's place among the elements of a line that are not NaN.
/// A key means nothing if there is no such element.
struct bracket {
  std::uint64_t lower;
  std::uint64_t upper;
  std::int64_t numbers;
};

}  // namespace GPUARRAY_NAMESPACE::detail
