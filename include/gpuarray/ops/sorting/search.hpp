#pragma once

#include <cstdint>

#include <gpuarray/array/transfers.hpp>
#include <gpuarray/functors/sorting/search.hpp>
#include <gpuarray/ops/sorting/sort.hpp>

// Binary searches, one for each element of an operand.
namespace GPUARRAY_NAMESPACE {

struct digitize_options {
  bool right = false;  ///< whether a bin includes its upper edge, and not its lower
};

namespace detail {

/// `elements` are contiguous.
template <class T>
sorted_table<T> table_in(const region& elements) {
  return {first_element<const T>(elements), elements.size()};
}

/// `answer(value)` for each of `values`. `tables` are what it reads.
template <class Result, class Values, class Answer>
device_array<Result> looked_up(const char* name, const Values& values, use_list tables,
                               const Answer& answer) {
  using value = strong_t<typename argument_type<Values>::type>;
  const region sought = packed<value>(name, stored_as<value>(name, values));
  device_array<Result> results(uninitialized{name}, sought.shape);
  tables.push_back(writing(region_of(results)));
  tables.push_back(reading(sought));
  for_each_position(name, sought.shape, tables,
                    answer_each<value, Result, Answer>{first_element<const value>(sought),
                                                       results.data(), answer});
  return results;
}

/// It waits, and throws unless the edges keep to one direction.
template <class T>
bool edges_fall(const char* name, const region& edges) {
  if (edges.size() < 2) return false;
  device_array<dependent_t<std::int64_t, T>> marks(uninitialized{name}, 2);
  zero_fresh(region_of(marks));
  for_each_position(name, edges.size() - 1, {writing(region_of(marks)), reading(edges)},
                    mark_directions<T>{first_element<const T>(edges), marks.data()});
  const auto seen = marks.to_host();
  if (seen[0] != 0 && seen[1] != 0) {
    throw value_error(message(name, ": the ", edges.size(), " edges both rise and fall"));
  }
  return seen[1] != 0;
}

}  // namespace detail

/// Where each of `values` would go in `sorted`, which has one axis in the order that `sort` gives.
template <operand Sorted, detail::operand_or_scalar Values>
[[nodiscard]] device_array<std::int64_t> searchsorted(const Sorted& sorted, const Values& values,
                                                      side toward = side::left) {
  using T = detail::value_t<Sorted>;
  constexpr const char* name = "searchsorted";
  detail::check_one_axis(name, sorted.shape());
  const detail::region table = detail::contiguous(name, sorted);
  return detail::looked_up<std::int64_t>(
      name, values, {reading(table)},
      detail::place_in_table<T>{detail::table_in<T>(table), toward});
}

namespace since_0_2 {

/// Whether each of `values` equals any of `candidates`, which may be a list in braces.
template <detail::operand_or_scalar Values,
          operand Candidates =
              device_array<detail::strong_t<typename detail::argument_type<Values>::type>>>
[[nodiscard]] device_array<bool> isin(const Values& values, const Candidates& candidates) {
  using T = detail::value_t<Candidates>;
  const detail::region table = region_of(detail::sorted("isin", gpuarray::ravel(candidates), 0));
  return detail::looked_up<bool>("isin", values, {reading(table)},
                                 detail::is_in_table<T>{detail::table_in<T>(table)});
}

/// The bin of each of `values`, where bin i lies between edges i - 1 and i. The edges rise or
/// fall, and it waits to learn which.
template <detail::operand_or_scalar Values, operand Edges>
[[nodiscard]] device_array<std::int64_t> digitize(const Values& values, const Edges& edges,
                                                  digitize_options options = {}) {
  using T = detail::value_t<Edges>;
  constexpr const char* name = "digitize";
  detail::forbid_recording(name);
  detail::check_one_axis(name, edges.shape());
  const detail::region table = detail::contiguous(name, edges);
  return detail::looked_up<std::int64_t>(
      name, values, {reading(table)},
      detail::place_in_table<T>{detail::table_in<T>(table),
                                options.right ? side::left : side::right,
                                detail::edges_fall<T>(name, table)});
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
