#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include <gpuarray/formula/arithmetic.hpp>
#include <gpuarray/support/numbers.hpp>

// The bins of a histogram over a range, all of one width.
namespace GPUARRAY_NAMESPACE::detail {

/// Finds a sample's bin among the edges that NumPy makes: `linspace` in `Bound`, rounded to `Real`.
template <class Real, class Bound>
class even_bins {
 public:
  using bin_type = int;

  even_bins(std::int64_t bins, double low, double high)
      : last_(static_cast<int>(min_of<std::int64_t>(max_of<std::int64_t>(bins, 1), 1 << 30) - 1)),
        low_(static_cast<Real>(low)),
        high_(static_cast<Real>(high)),
        unit_(unit_for(high - low)),
        low_in_units_(low_ * unit_),
        scale_(static_cast<Real>(static_cast<double>(bins) / ((high - low) * unit_))),
        start_(static_cast<Bound>(low)),
        step_(step_for(bins, low, high)) {
    // Bounds the rounding of the estimate and of the edges, in bins.
    const double coarsest_subnormal = static_cast<double>(bins) * std::numeric_limits<Real>::min();
    const double reach =
        max_of(max_of(std::fabs(low), std::fabs(high)), coarsest_subnormal) / step_;
    sure_ = static_cast<Real>(0.5 - std::numeric_limits<Real>::epsilon() * 4 * (last_ + 1 + reach));
  }

  /// Whether the constructor could make that many bins, with finite and distinct edges.
  [[nodiscard]] bool has_edges_for(std::int64_t bins) const {
    return bins == last_ + 1 && std::isfinite(low_) && std::isfinite(high_) && low_ < edge(1) &&
           edge(last_) < high_;
  }

  template <class T>
  GPUARRAY_DEVICE int operator()(T sample) const {
    const auto x = convert<Real>(sample);
    const bool is_inside = x >= low_ && x <= high_;
    const Real estimate = is_inside ? (x * unit_ - low_in_units_) * scale_ : 0;
    const int bin = static_cast<int>(estimate);
    const Real fraction = estimate - static_cast<Real>(bin);
    return std::fabs(fraction - Real{0.5}) < sure_ ? bin : is_inside ? settle(x, bin) : -1;
  }

 private:
  /// For a sample too near an edge for the estimate.
  GPUARRAY_DEVICE_RARELY int settle(Real x, int bin) const {
    if (bin > last_) bin = last_;
    while (x < edge(bin)) --bin;
    while (bin < last_ && x >= edge(bin + 1)) ++bin;
    return bin;
  }

  static Bound step_for(std::int64_t bins, double low, double high) {
    const auto width = static_cast<Bound>(high - low);
    return static_cast<Bound>((std::isfinite(width) ? width : high - low) /
                              static_cast<double>(bins));
  }

  /// A power of two that brings the width far from both ends of the range of `Real`.
  static Real unit_for(double width) {
    if (width < 0x1p-64) return Real{0x1p100};
    return width > 0x1p64 ? Real{0x1p-64} : Real{1};
  }

  [[nodiscard]] GPUARRAY_FN Real edge(int i) const {
    const Bound distance = static_cast<Bound>(i) * step_;
    if (distance < highest<Bound>)
      return static_cast<Real>(arithmetic::unfused_sum(start_, distance));
    return static_cast<Real>(start_ + static_cast<double>(i) * step_);
  }

  int last_;
  Real low_;
  Real high_;
  Real unit_;
  Real low_in_units_;
  Real scale_;
  Real sure_;  ///< how far from the middle of a bin an estimate can be trusted
  Bound start_;
  Bound step_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
