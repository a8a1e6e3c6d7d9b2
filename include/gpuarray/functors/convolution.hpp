#pragma once

#include <cstdint>

#include <gpuarray/plan/convolution.hpp>

// Mends the ends of a convolution whose weights are not all finite.
namespace GPUARRAY_NAMESPACE::detail {

/// A weight that is not finite turns a zero of the padding into NaN, but NumPy multiplies no
/// padding. So the results that came out as NaN near the two ends are summed again without it.
template <class T>
struct sum_without_padding {
  convolution_plan<T> plan;
  std::int64_t unpadded;  ///< how many results lie between the two ends

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    using sum = product_sum_t<T>;
    const convolution_axis& along = plan.cols;
    if (i >= -along.start) i += unpadded;
    if (!arithmetic::is_nan(convert<sum>(plan.result[i]))) return;
    const std::int64_t first = along.start + i;
    sum total{};
    for (std::int64_t tap = first < 0 ? -first : 0; tap < along.taps && first + tap < along.length;
         ++tap) {
      total = plus_product(total, convert<sum>(plan.weights[tap * along.tap_stride]),
                           convert<sum>(plan.signal[(first + tap) * along.signal_stride]));
    }
    plan.result[i] = convert<T>(total);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
