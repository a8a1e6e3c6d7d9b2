#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/ops/sorting/sort.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// The value `weight` of the way from one element of each sorted line to the next.
template <class T, class Result>
struct interpolate_lines {
  using real = compute_t<Result>;

  const T* sorted;
  Result* results;
  std::int64_t length;
  std::int64_t below;
  real weight;

  [[nodiscard]] GPUARRAY_DEVICE real between(real a, real b) const {
    const real gap = b - a;
    if (weight == real{0.5} && std::isfinite(a + b)) return (a + b) / 2;
    if (weight == real{0.5} || !std::isfinite(gap)) return a * (1 - weight) + b * weight;
    // Starting from the nearer end, as NumPy does, keeps the result between the two.
    return weight < real{0.5} ? a + gap * weight : b - gap * (1 - weight);
  }

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const T* const line = sorted + i * length;
    const auto last = convert<real>(line[length - 1]);
    const auto a = convert<real>(line[below]);
    const real value = weight == 0 ? a : between(a, convert<real>(line[below + 1]));
    results[i] = convert<Result>(arithmetic::is_nan(last) ? last : value);
  }
};

template <class E>
auto quantile_of(const char* name, const E& e, double q, std::optional<std::int64_t> axis) {
  using T = value_t<E>;
  using result_type = statistic_t<E>;
  const bool is_fraction = q >= 0 && q <= 1;  // false for NaN
  if (!is_fraction) throw value_error(message(name, ": ", q, " is not in [0, 1]"));
  const int along = axis ? checked_axis(name, *axis, e.ndim()) : 0;
  const dims shape = axis ? select(e.shape(), ~axis_set{1U << along}) : dims{};
  if (e.size() == 0) {
    return filled<result_type>(name, shape, std::numeric_limits<float>::quiet_NaN());
  }
  const device_view<const T> all(axis ? with_axis_last(stored(name, e), along)
                                      : as_shape(contiguous(name, e), e.size()));
  const device_array<T> in_order = sorted(name, all, -1);
  const std::int64_t length = all.shape(-1);
  const double place = q * static_cast<double>(length - 1);
  const auto below = static_cast<std::int64_t>(place);
  device_array<result_type> result(uninitialized{name}, shape);
  for_each_position(name, shape, {writing(region_of(result)), reading(region_of(in_order))},
                    interpolate_lines<T, result_type>{
                        in_order.data(), result.data(), length, below,
                        static_cast<compute_t<result_type>>(place - std::floor(place))});
  return result;
}

}  // namespace detail

/// Interpolates linearly between the sorted elements along `axis`, or among all, in the type of
/// `mean`. A line that is empty or has a NaN gives NaN.
template <operand E>
[[nodiscard]] auto quantile(const E& e, double q, std::optional<std::int64_t> axis = {}) {
  return detail::quantile_of("quantile", e, q, axis);
}

template <operand E>
[[nodiscard]] auto median(const E& e, std::optional<std::int64_t> axis = {}) {
  return detail::quantile_of("median", e, 0.5, axis);
}

}  // namespace GPUARRAY_NAMESPACE
