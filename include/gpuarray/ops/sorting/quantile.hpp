#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/functors/sorting/quantile.hpp>
#include <gpuarray/ops/sorting/sort.hpp>
#include <gpuarray/plan/ranks.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// `all` has its lines along the last axis, and `result` a row for each fraction.
template <class T, class Result>
void quantiles_by_search(const char* name, const region& all, const region& result,
                         const few_fractions& fractions, nan_rule nans) {
  check_line_length(name, all.shape, all.rank() - 1);
  const region from = packed<T>(name, all);
  const lines each = lines_along(all.shape, all.rank() - 1);
  const auto order = ascending<T>().with_zeros_apart();
  run_algorithm(name, all.shape, {writing(result), reading(from)}, [&](backend::workspace space) {
    auto* const brackets = space.take<bracket>(result.size());
    backend::run_brackets(space, first_element<const bits_t<T>>(from), brackets, each, fractions,
                          order);
    if (space.is_dry_run()) return;
    backend::run_each_index(space.on(), result.size(),
                            interpolate_brackets<T, Result>{brackets, first_element<Result>(result),
                                                            each, nans, fractions, order});
  });
}

/// The result's shape starts with `shape`, which has an element for each of `fractions`.
template <class Result, class E>
device_array<Result> quantiles_of(const char* name, const E& e, const double* fractions, dims shape,
                                  std::optional<std::int64_t> axis, nan_rule nans) {
  using T = value_t<E>;
  const std::int64_t count = shape.product();
  for (std::int64_t k = 0; k < count; ++k) {
    const bool is_fraction = fractions[k] >= 0 && fractions[k] <= 1;  // false for NaN
    if (!is_fraction) throw value_error(message(name, ": ", fractions[k], " is not in [0, 1]"));
  }
  const int along = axis ? checked_axis(name, *axis, e.ndim()) : 0;
  const dims kept = axis ? select(e.shape(), ~axis_set{1U << along}) : dims{};
  for (const std::int64_t extent : kept) shape.push_back(extent);
  if (e.size() == 0 || count == 0) {
    return filled<Result>(name, shape, std::numeric_limits<float>::quiet_NaN());
  }
  const device_view<const T> all(axis ? with_axis_last(stored(name, e), along)
                                      : as_shape(contiguous(name, e), e.size()));
  device_array<Result> result(uninitialized{name}, shape);
  const lines each{kept.product(), all.shape(-1)};
  if (backend::prefers_brackets<bits_t<T>>(each, count)) {
    few_fractions few{static_cast<int>(count), {}};
    for (int k = 0; k < few.count; ++k) few.values[k] = fractions[k];
    quantiles_by_search<T, Result>(name, region_of(all), region_of(result), few, nans);
    return result;
  }
  const device_array<T> in_order = sorted(name, all, -1);
  for (std::int64_t first = 0; first < count; first += fractions_per_launch) {
    const auto rows = min_of<std::int64_t>(count - first, fractions_per_launch);
    const region part = flat_part(region_of(result), first * each.outer, rows * each.outer);
    interpolate_lines<T, Result> task{in_order.data(), first_element<Result>(part), each, nans};
    for (std::int64_t k = 0; k < rows; ++k) task.fractions[k] = fractions[first + k];
    for_each_position(name, part.shape, {writing(part), reading(region_of(in_order))}, task);
  }
  return result;
}

template <class E>
auto quantile_of(const char* name, const E& e, double q, std::optional<std::int64_t> axis,
                 nan_rule nans = nan_rule::spoils_line) {
  return quantiles_of<statistic_t<E>>(name, e, &q, {}, axis, nans);
}

}  // namespace detail

/// Interpolates linearly between the sorted elements along `axis`, or among all, in the type of
/// `mean`. A line that is empty or has a NaN gives NaN.
template <operand E>
[[nodiscard]] auto quantile(const E& e, double q, std::optional<std::int64_t> axis = {}) {
  return detail::quantile_of("quantile", e, q, axis);
}

/// `q` becomes the first axis.
template <operand E>
[[nodiscard]] device_array<double> quantile(const E& e, const std::vector<double>& q,
                                            std::optional<std::int64_t> axis = {}) {
  return detail::quantiles_of<double>("quantile", e, q.data(), q.size(), axis,
                                      detail::nan_rule::spoils_line);
}

template <operand E>
[[nodiscard]] auto median(const E& e, std::optional<std::int64_t> axis = {}) {
  return detail::quantile_of("median", e, 0.5, axis);
}

namespace since_0_2 {

/// `quantile` of the elements that are not NaN.
template <operand E>
[[nodiscard]] auto nanquantile(const E& e, double q, std::optional<std::int64_t> axis = {}) {
  return detail::quantile_of("nanquantile", e, q, axis, detail::nan_rule::is_skipped);
}

template <operand E>
[[nodiscard]] device_array<double> nanquantile(const E& e, const std::vector<double>& q,
                                               std::optional<std::int64_t> axis = {}) {
  return detail::quantiles_of<double>("nanquantile", e, q.data(), q.size(), axis,
                                      detail::nan_rule::is_skipped);
}

template <operand E>
[[nodiscard]] auto nanmedian(const E& e, std::optional<std::int64_t> axis = {}) {
  return detail::quantile_of("nanmedian", e, 0.5, axis, detail::nan_rule::is_skipped);
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
