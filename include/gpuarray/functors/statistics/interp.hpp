#pragma once

#include <cstdint>

#include <gpuarray/functors/sorting/search.hpp>

// The function of `interp`: straight lines between sorted points.
namespace GPUARRAY_NAMESPACE::detail {

template <class X, class Y>
struct piecewise_line {
  /// std::optional cannot be read on the device.
  struct beyond {
    bool is_given;
    double value;
  };

  sorted_table<X> points;
  const Y* heights;
  beyond left;
  beyond right;

  template <class Value>
  GPUARRAY_DEVICE double operator()(Value value) const {
    const auto x = convert<double>(value);
    if (arithmetic::is_nan(x)) return x;
    const std::int64_t next = points.place_of(x, side::right);
    if (next == 0) return left.is_given ? left.value : convert<double>(heights[0]);
    const auto x0 = convert<double>(points.entries[next - 1]);
    const auto y0 = convert<double>(heights[next - 1]);
    if (x == x0) return y0;
    if (next == points.size) return right.is_given ? right.value : y0;
    const auto x1 = convert<double>(points.entries[next]);
    const auto y1 = convert<double>(heights[next]);
    if (y0 == y1) return y0;
    const double slope = (y1 - y0) / (x1 - x0);
    const double y = slope * (x - x0) + y0;
    // An infinity at one end spoils only the line that starts from it.
    return arithmetic::is_nan(y) ? slope * (x - x1) + y1 : y;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
