#pragma once

#include <cstdint>

#include <gpuarray/functors/counting/even_bins.hpp>
#include <gpuarray/support/errors.hpp>

namespace GPUARRAY_NAMESPACE::detail {

template <class Real, class Bound = double>
even_bins<Real, Bound> bins_between(const char* name, std::int64_t bins, double low, double high) {
  const double margin = low == high ? 0.5 : 0;
  const even_bins<Real, Bound> made(bins, low - margin, high + margin);
  if (made.has_edges_for(bins)) return made;
  throw value_error(message(name, ": cannot divide the range from ", low - margin, " to ",
                            high + margin, " into ", bins, " bins of ", dtype_name<Real>()));
}

}  // namespace GPUARRAY_NAMESPACE::detail
