#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/functors/counting/bins.hpp>
#include <gpuarray/ops/counting/histogram.hpp>

namespace GPUARRAY_NAMESPACE {

namespace since_0_2 {

/// How many points (x, y) fall in each cell of a grid, with x along axis 0. `bins` is one count or
/// one for each axis, and each range is divided as by `histogram`.
template <operand X, operand Y>
[[nodiscard]] device_array<std::int64_t> histogram2d(const X& x, const Y& y, const dims& bins,
                                                     std::pair<double, double> x_range,
                                                     std::pair<double, double> y_range) {
  using namespace detail;
  constexpr const char* name = "histogram2d";
  if (x.shape() != y.shape()) {
    throw shape_error(message(name, ": shapes ", x.shape(), " and ", y.shape(), " differ"));
  }
  if (bins.size() != 1 && bins.size() != 2) {
    throw value_error(message(name, ": bins ", bins, " are neither one count nor two"));
  }
  const dims grid{bins[0], bins[-1]};
  const even_cells cell_of{bins_between<double>(name, grid[0], x_range.first, x_range.second),
                           bins_between<double>(name, grid[1], y_range.first, y_range.second),
                           static_cast<int>(grid[1])};
  if (grid.product() > 1 << 30) {
    throw value_error(message(name, ": a grid of shape ", grid, " has more than 2^30 bins"));
  }
  return count_into_bins(name, grid, cell_of, x, y);
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
