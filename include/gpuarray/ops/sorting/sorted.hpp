#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/functors/sorting/runs.hpp>
#include <gpuarray/ops/indexing/extract.hpp>
#include <gpuarray/ops/sorting/sort.hpp>

// The distinct values of an operand, which are the runs of its sorted elements.
namespace GPUARRAY_NAMESPACE {

template <class T>
struct unique_counts_result {
  device_array<T> values;
  device_array<std::int64_t> counts;
};

template <class T>
struct unique_inverse_result {
  device_array<T> values;
  device_array<std::int64_t> inverse_indices;
};

template <class T>
struct unique_all_result {
  device_array<T> values;
  device_array<std::int64_t> indices;
  device_array<std::int64_t> inverse_indices;
  device_array<std::int64_t> counts;
};

namespace detail {

/// All the elements in order, and the first of each run of equal ones.
struct sorted_runs {
  region values;
  selection starts;
};

template <class E>
sorted_runs find_runs(const char* name, const E& e, bool merges_nans) {
  using T = value_t<E>;
  forbid_recording(name);
  const region values = region_of(sorted(name, gpuarray::ravel(e), 0));
  device_array<dependent_t<bool, E>> starts(uninitialized{name}, e.size());
  for_each_position(name, e.size(), {writing(region_of(starts)), reading(values)},
                    mark_run_starts<T>{first_element<const T>(values), starts.data(), merges_nans});
  return {values, {name, starts}};
}

template <class E>
auto traced_runs(const char* name, const E& e, bool wants_all) {
  using T = value_t<E>;
  using index = dependent_t<std::int64_t, E>;
  forbid_recording(name);
  const region elements = as_shape(contiguous(name, e), e.size());
  const device_array<index> order =
      sorting_indices(name, device_view<const T>(elements), 0, ascending<T>());
  const in_given_order<T> in_order{first_element<const T>(elements), order.data()};
  device_array<dependent_t<bool, E>> is_start(uninitialized{name}, e.size());
  for_each_position(name, e.size(),
                    {writing(region_of(is_start)), reading(elements), reading(region_of(order))},
                    mark_run_starts<T, in_given_order<T>>{in_order, is_start.data(), false});
  const device_array<index> starts = nonzero_positions(name, is_start);

  const std::int64_t described = wants_all ? starts.size() : 0;
  unique_all_result<T> result{{uninitialized{name}, starts.shape()},
                              {uninitialized{name}, described},
                              {uninitialized{name}, e.shape()},
                              {uninitialized{name}, described}};
  use_list uses{writing(region_of(result.values)), writing(region_of(result.inverse_indices)),
                reading(elements), reading(region_of(order)), reading(region_of(starts))};
  if (wants_all) {
    uses.push_back(writing(region_of(result.indices)));
    uses.push_back(writing(region_of(result.counts)));
  }
  for_each_position(name, e.size(), uses,
                    describe_runs<T>{in_order,
                                     e.size(),
                                     {starts.data(), starts.size()},
                                     result.values.data(),
                                     result.inverse_indices.data(),
                                     result.indices.data(),
                                     wants_all ? result.counts.data() : nullptr});
  return result;
}

}  // namespace detail

/// The distinct values in ascending order, with at most one NaN. It waits for the device.
template <operand E>
[[nodiscard]] auto unique(const E& e) {
  const detail::sorted_runs runs = detail::find_runs("unique", e, true);
  return runs.starts.pick<detail::value_t<E>>(runs.values);
}

/// The distinct values and how often each occurs. As in NumPy, here every NaN is distinct.
template <operand E>
[[nodiscard]] auto unique_counts(const E& e) {
  using namespace detail;
  using index = dependent_t<std::int64_t, E>;
  const sorted_runs runs = find_runs("unique_counts", e, false);
  const device_array<index> starts = runs.starts.positions<index>();
  unique_counts_result<value_t<E>> result{runs.starts.pick<value_t<E>>(runs.values),
                                          {uninitialized{"unique_counts"}, starts.shape()}};
  for_each_position(
      "unique_counts", starts.shape(),
      {writing(region_of(result.counts)), reading(region_of(starts))},
      measure_runs<index>{starts.data(), result.counts.data(), starts.size(), e.size()});
  return result;
}

namespace since_0_2 {

/// The distinct values, and which of them each element is. Every NaN is distinct. It waits.
template <operand E>
[[nodiscard]] unique_inverse_result<detail::value_t<E>> unique_inverse(const E& e) {
  auto found = detail::traced_runs("unique_inverse", e, false);
  return {std::move(found.values), std::move(found.inverse_indices)};
}

/// Also the row-major position at which each value first occurs, and how often it does.
template <operand E>
[[nodiscard]] unique_all_result<detail::value_t<E>> unique_all(const E& e) {
  return detail::traced_runs("unique_all", e, true);
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
