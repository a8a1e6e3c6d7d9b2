#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/functors/indexing/last_writers.hpp>

// Writing and adding by indices.
namespace GPUARRAY_NAMESPACE::detail {

// The ways to change an element. Each takes a `value`, and says whether repeated indices collide.

template <class T>
struct overwriting {
  using value = T;
  static constexpr bool last_wins = true;

  template <class Value>
  GPUARRAY_DEVICE void operator()(stored_t<T>* place, Value given) const {
    *place = convert<stored_t<T>>(given);
  }
};

template <class T>
struct accumulating {
  using value = T;
  static constexpr bool last_wins = false;
  using added = std::conditional_t<integer<T>, bits_t<T>, T>;
};

template <class T, class Operation, class Signature>
struct updating;

template <class T, class Operation, class Result, class Old, class Given>
struct updating<T, Operation, types<Result, Old, Given>> {
  static_assert(check_assignable<Result, T>());
  using value = Given;
  static constexpr bool last_wins = true;

  template <class Value>
  GPUARRAY_DEVICE void operator()(stored_t<T>* place, Value given) const {
    *place = convert<stored_t<T>>(typed<Operation, Result, Old, Given>{}(*place, given));
  }
};

template <class T, class Change, bounds... Rules>
struct write_by_index {
  using result = tuple<>;
  static constexpr bool pure = false;

  reporting_route<Rules...> to_element;
  stored_t<T>* target;
  find_last_writers<Rules...> writers;

  template <class Value, class... Indices>
  GPUARRAY_DEVICE result operator()(std::int64_t offset, std::int64_t writer, Value value,
                                    Indices... indices) const {
    if (to_element.follow(offset, indices...) && writers.is_last(writer, indices...))
      Change{}(target + offset, value);
    return {};
  }
};

/// Partial sums have at least 32 bits. Those of bools are floats, which cannot wrap around to 0.
template <class T>
using partial_sum_t =
    std::conditional_t<sizeof(T) >= 4, T, std::conditional_t<integer<T>, std::uint32_t, float>>;

template <class Weight, bounds... Rules>
struct entry_by_index {
  using result = tuple<std::int64_t, Weight>;
  static constexpr bool pure = false;

  reporting_route<Rules...> to_element;

  template <class Value, class... Indices>
  GPUARRAY_DEVICE result operator()(std::int64_t bin, Value value, Indices... indices) const {
    const bool exists = to_element.follow(bin, indices...);
    return {{exists ? bin : -1}, {convert<Weight>(value)}};
  }
};

template <class T>
struct add_partial_sum {
  using result = tuple<T>;
  static constexpr bool pure = true;

  GPUARRAY_DEVICE result operator()(compute_t<T> old, partial_sum_t<T> sum) const {
    return {{convert<T>(convert<partial_sum_t<T>>(old) + sum)}};
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
