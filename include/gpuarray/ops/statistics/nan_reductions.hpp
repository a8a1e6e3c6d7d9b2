#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/array/regions.hpp>
#include <gpuarray/array/transfers.hpp>
#include <gpuarray/functors/statistics/nan_reducers.hpp>

// Reductions that pass over NaN. Integers have none, so they share the kernels of `sum` and its
// kin.
namespace GPUARRAY_NAMESPACE {
namespace detail {

template <class Combine, class E>
auto folded_numbers(const auto& asked, const E& e, int identity) {
  using T = total_t<value_t<E>>;
  const auto start = convert<compute_t<T>>(identity);
  if constexpr (is_inexact<T>) {
    return asked.template build<T>(e, fold_of_numbers<compute_t<T>, Combine>{{start}});
  } else {
    return folded<T, Combine>(asked, e, start);
  }
}

template <bool Largest, class E>
auto extreme_of_numbers(const auto& asked, const E& e) {
  using T = value_t<E>;
  if constexpr (is_floating<T>) {
    return folded<T, extreme_number<Largest>>(asked.not_empty(), e, no_number<compute_t<T>>);
  } else {
    using pick = std::conditional_t<Largest, op::maximum_of, op::minimum_of>;
    return folded<T, pick>(asked.not_empty(), e, Largest ? lowest<T> : highest<T>);
  }
}

template <class E>
auto averaged_numbers(const auto& asked, const E& e) {
  using T = value_t<E>;
  if constexpr (is_inexact<T>) {
    return asked.template build<T>(e, mean_of_numbers<compute_t<T>>{});
  } else {
    return folded<double, summing>(asked, e, 0, divided_by<double>{convert<double>(asked.count())});
  }
}

template <template <class> class Finish, class E>
auto variance_of_numbers(const auto& asked, const E& e) {
  using T = value_t<E>;
  if constexpr (is_complex<T>) {
    return variance_by_parts<takes_root<Finish>>(
        e, [&](const auto& part) { return variance_of_numbers<divided_by>(asked, part); });
  } else if constexpr (is_floating<T>) {
    using real = compute_t<T>;
    return asked.template build<T>(
        e, deviations_of_numbers<real, Finish>{static_cast<real>(asked.lost_degrees)});
  } else {
    return variance<Finish>(asked, e);
  }
}

template <bool Largest, class E>
device_array<std::int64_t> index_of_extreme_number(const auto& asked, const E& e) {
  using T = compute_t<value_t<E>>;
  using reducer = std::conditional_t<is_floating<T>, extreme_number_index<T, Largest>,
                                     extreme_index<T, Largest>>;
  forbid_recording(asked.name);
  const auto found = asked.not_empty().template build<std::int64_t>(e, reducer{});
  auto indices = filled<std::int64_t>(asked.name, found.shape(), found);
  if constexpr (is_floating<T>) {
    if (indices.size() > 0 &&
        (indices.size() == 1 ? indices.item() : gpuarray::min(indices).item()) < 0) {
      throw value_error(message(asked.name, ": a line of shape ", e.shape(), " is all NaN"));
    }
  }
  return indices;
}

}  // namespace detail

namespace since_0_2 {

// clang-format off
GPUARRAY_REDUCTION(nansum, folded_numbers<summing>(asked, e, 0))
GPUARRAY_REDUCTION(nanprod, folded_numbers<op::multiply>(asked, e, 1))
GPUARRAY_REDUCTION(nanmin, extreme_of_numbers<false>(asked, e))
GPUARRAY_REDUCTION(nanmax, extreme_of_numbers<true>(asked, e))
GPUARRAY_REDUCTION(nanmean, averaged_numbers(asked, e))

GPUARRAY_REDUCTION_OVER(const dims&, nanvar, variance_option, variance_of_numbers<divided_by>(asked, e))
GPUARRAY_REDUCTION_OVER(const dims&, nanstd, variance_option, variance_of_numbers<root_after_dividing_by>(asked, e))

// These two evaluate at once, and wait so that they can throw for a line of NaNs.
GPUARRAY_REDUCTION_OVER(std::int64_t, nanargmin, keepdims_option, index_of_extreme_number<false>(asked, e))
GPUARRAY_REDUCTION_OVER(std::int64_t, nanargmax, keepdims_option, index_of_extreme_number<true>(asked, e))
// clang-format on

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
