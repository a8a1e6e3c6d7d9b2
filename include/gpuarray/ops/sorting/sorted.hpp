#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/ops/indexing/extract.hpp>
#include <gpuarray/ops/sorting/sort.hpp>

// What sorted elements answer: the distinct values, and where others would go.
namespace GPUARRAY_NAMESPACE {

template <class T>
struct unique_counts_result {
  device_array<T> values;
  device_array<std::int64_t> counts;
};

/// Whether `searchsorted` places a value before its equals, or after them.
enum class side : std::uint8_t { left, right };

namespace detail {

template <class T>
struct mark_run_starts {
  const T* sorted;
  bool* starts;
  bool merges_nans;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const auto before = convert<compute_t<T>>(sorted[i > 0 ? i - 1 : 0]);
    starts[i] = i == 0 || (before != convert<compute_t<T>>(sorted[i]) &&
                           !(merges_nans && arithmetic::is_nan(before)));
  }
};

template <class Index>
struct measure_runs {
  const Index* starts;
  Index* lengths;
  Index runs;
  Index size;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    lengths[i] = (i + 1 < runs ? starts[i + 1] : size) - starts[i];
  }
};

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

template <class Sorted, class Value>
struct search_sorted {
  const Sorted* sorted;
  std::int64_t size;
  const Value* values;
  std::int64_t* places;
  side toward;

  /// As exact as `<`, with NaN last.
  template <class A, class B>
  GPUARRAY_DEVICE static bool less(A a, B b) {
    if constexpr (is_floating<A> || is_floating<B>) {
      using common = compute_t<promoted_t<A, B>>;
      const auto x = convert<common>(a);
      const auto y = convert<common>(b);
      return x < y || (arithmetic::is_nan(y) && !arithmetic::is_nan(x));
    } else {
      return arithmetic::less(a, b);
    }
  }

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const Value value = values[i];
    std::int64_t low = 0;
    for (std::int64_t high = size; low < high;) {
      const std::int64_t middle = low + (high - low) / 2;
      const Sorted other = sorted[middle];
      if (toward == side::left ? less(other, value) : !less(value, other)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    places[i] = low;
  }
};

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

/// Where each of `values` would go in `sorted`, which has one axis in the order that `sort` gives.
template <operand Sorted, detail::operand_or_scalar Values>
[[nodiscard]] device_array<std::int64_t> searchsorted(const Sorted& sorted, const Values& values,
                                                      side toward = side::left) {
  using T = detail::value_t<Sorted>;
  using value = detail::strong_t<typename detail::argument_type<Values>::type>;
  constexpr const char* name = "searchsorted";
  if (sorted.ndim() != 1) {
    throw shape_error(detail::message(name, ": shape ", sorted.shape(), " is not of one axis"));
  }
  const detail::region table = detail::contiguous(name, sorted);
  const detail::region sought = detail::packed<value>(name, detail::stored_as<value>(name, values));
  device_array<std::int64_t> places(detail::uninitialized{name}, sought.shape);
  detail::for_each_position(
      name, sought.shape, {writing(region_of(places)), reading(table), reading(sought)},
      detail::search_sorted<T, value>{detail::first_element<const T>(table), table.size(),
                                      detail::first_element<const value>(sought), places.data(),
                                      toward});
  return places;
}

}  // namespace GPUARRAY_NAMESPACE
