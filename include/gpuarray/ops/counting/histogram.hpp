#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/array/transfers.hpp>
#include <gpuarray/functors/counting/bins.hpp>
#include <gpuarray/ops/counting/binning.hpp>
#include <gpuarray/ops/counting/even_bins.hpp>
#include <gpuarray/support/numbers.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// The values that storing `e` would give, so that a 16-bit formula finds the same bins either way.
template <class E>
auto as_if_stored(const E& e) {
  if constexpr (is_short_float<value_t<E>> && !in_memory<E>) {
    return term_of(make_cast<value_t<E>>(e));
  } else {
    return term_of(e);
  }
}

/// Sums the entries that `function` makes of operands of one shape.
template <class Total, class Function, class... Es>
device_array<Total> sum_entries(const char* name, const dims& bins, const Function& function,
                                const Es&... es) {
  device_array<Total> totals(uninitialized{name}, bins);
  zero_fresh(region_of(totals));
  const auto statement = detail::combine(node_over(name, es...), function, as_if_stored(es)...);
  evaluation temporaries(*statement.at);
  using added = std::conditional_t<integer<Total>, std::uint64_t, Total>;
  binning<added>{region_of(totals)}.add(temporaries, statement);
  return totals;
}

template <class BinOf, class... Es>
device_array<std::int64_t> count_into_bins(const char* name, const dims& bins, const BinOf& bin_of,
                                           const Es&... samples) {
  return sum_entries<std::int64_t>(name, bins, counted_entry<BinOf>{bin_of}, samples...);
}

template <class Total, class BinOf, class E, class Weights>
device_array<Total> weigh_into_bins(const char* name, std::int64_t bins, const BinOf& bin_of,
                                    const E& samples, const Weights& weights) {
  return sum_entries<Total>(name, bins, weighted_entry<BinOf, Total>{bin_of}, samples, weights);
}

inline void check_weights(const char* name, const dims& samples, const dims& weights) {
  if (weights == samples) return;
  throw shape_error(message(name, ": weights of shape ", weights, " do not match shape ", samples));
}

/// The least and greatest of some values, from one statement and one wait.
template <class T>
std::pair<T, T> extremes_of(const char* name, const device_view<const T>& values) {
  device_array<T> ends(uninitialized{name}, 2);
  gpuarray::tie(ends(0), ends(1)).assign(gpuarray::min(values), gpuarray::max(values));
  const auto found = ends.to_host();
  return {found[0], found[1]};
}

/// The range that NumPy gives a histogram that has none.
template <class T>
std::pair<double, double> range_of(const device_view<const T>& samples) {
  if (samples.size() == 0) return {0, 1};
  const auto [low, high] = extremes_of("histogram", samples);
  return {convert<double>(low), convert<double>(high)};
}

/// NumPy computes the edges in the samples' type when it takes the bounds from them.
template <class E>
using own_bound_t = compute_t<statistic_t<E>>;

template <class Bound, class E>
device_array<std::int64_t> count_evenly(const E& e, std::int64_t bins, double low, double high) {
  using real = compute_t<statistic_t<E>>;
  return count_into_bins("histogram", bins, bins_between<real, Bound>("histogram", bins, low, high),
                         e);
}

/// The bins that `bincount` needs for `values`.
template <class T>
std::int64_t bins_for(const device_view<const T>& values, std::int64_t minlength) {
  static_assert(std::is_integral_v<T>, "gpuarray: bincount needs integers; use astype first");
  check_one_axis("bincount", values.shape());
  if (minlength < 0) throw value_error(message("bincount: minlength ", minlength, " is negative"));
  forbid_recording("bincount");
  if (values.size() == 0) return minlength;
  const auto [least, greatest] = extremes_of("bincount", values);
  if constexpr (std::is_signed_v<T>) {
    if (least < 0) throw value_error(message("bincount: the value ", least, " is negative"));
  }
  const auto most = convert<std::uint64_t>(greatest);
  if (most >= INT64_MAX) throw value_error(message("bincount: the value ", most, " is too large"));
  return max_of(minlength, static_cast<std::int64_t>(most) + 1);
}

}  // namespace detail

/// How many elements fall in each of `bins` equal parts of [low, high]. A bin includes its left
/// edge, and the last its right edge too. NaNs and elements outside are not counted.
template <operand E>
[[nodiscard]] device_array<std::int64_t> histogram(const E& e, std::int64_t bins, double low,
                                                   double high) {
  return detail::count_evenly<double>(e, bins, low, high);
}

/// From the least element to the greatest, for which it waits.
template <operand E>
[[nodiscard]] device_array<std::int64_t> histogram(const E& e, std::int64_t bins = 10) {
  detail::forbid_recording("histogram");
  const device_view<const detail::value_t<E>>& samples = e;
  const auto [low, high] = detail::range_of(samples);
  return detail::count_evenly<detail::own_bound_t<E>>(samples, bins, low, high);
}

/// How often each integer from 0 to the greatest occurs in `e`, which has one axis. It waits.
template <operand E>
[[nodiscard]] device_array<std::int64_t> bincount(const E& e, std::int64_t minlength = 0) {
  const device_view<const detail::value_t<E>> values = e;
  return detail::count_into_bins("bincount", detail::bins_for(values, minlength), detail::own_bin{},
                                 values);
}

/// Adds up the weight of each occurrence.
template <operand E, operand Weights>
[[nodiscard]] device_array<double> bincount(const E& e, const Weights& weights,
                                            std::int64_t minlength = 0) {
  detail::check_weights("bincount", e.shape(), weights.shape());
  const device_view<const detail::value_t<E>> values = e;
  return detail::weigh_into_bins<double>("bincount", detail::bins_for(values, minlength),
                                         detail::own_bin{}, values, weights);
}

}  // namespace GPUARRAY_NAMESPACE
