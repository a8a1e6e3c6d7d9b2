#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/formula/arithmetic.hpp>

// Turns covariances into correlation coefficients.
namespace GPUARRAY_NAMESPACE::detail {

/// A complex number counts as two neighbouring parts, which are scaled and clipped alike.
template <int Parts>
struct scale_covariances {
  const double* from;
  double* to;
  std::int64_t count;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const auto deviation = [&](std::int64_t k) { return std::sqrt(from[Parts * k * (count + 1)]); };
    for (std::int64_t at = Parts * i; at < Parts * (i + 1); ++at) {
      const double ratio = from[at] / deviation(i / count) / deviation(i % count);
      to[at] = arithmetic::minimum(arithmetic::maximum(ratio, -1.0), 1.0);
    }
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
