#pragma once

#include <cstdint>

#include <gpuarray/backend/intrinsics.hpp>
#include <gpuarray/formula/arithmetic.hpp>

// Binary searches in a sorted table.
namespace GPUARRAY_NAMESPACE {

/// Whether `searchsorted` places a value before its equals, or after them.
enum class side : std::uint8_t { left, right };

namespace detail {

/// As exact as `<`, with NaN last.
template <element A, element B>
GPUARRAY_DEVICE bool sorts_before(A a, B b) {
  if constexpr (is_floating<A> || is_floating<B>) {
    using common = compute_t<promoted_t<A, B>>;
    const auto x = convert<common>(a);
    const auto y = convert<common>(b);
    return x < y || (arithmetic::is_nan(y) && !arithmetic::is_nan(x));
  } else {
    return arithmetic::less(a, b);
  }
}

template <class T>
struct sorted_table {
  const T* entries;
  std::int64_t size;

  /// The number of leading entries that pass `test`, which no later one may.
  template <class Test>
  [[nodiscard]] GPUARRAY_DEVICE std::int64_t leading(const Test& test) const {
    std::int64_t low = 0;
    for (std::int64_t high = size; low < high;) {
      const std::int64_t middle = low + (high - low) / 2;
      if (test(entries[middle])) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  template <class Value>
  GPUARRAY_DEVICE static bool precedes(T entry, Value value, side toward) {
    return toward == side::left ? sorts_before(entry, value) : !sorts_before(value, entry);
  }

  template <class Value>
  [[nodiscard]] GPUARRAY_DEVICE std::int64_t place_of(Value value, side toward) const {
    return leading([&](T entry) { return precedes(entry, value, toward); });
  }
};

template <class Value, class Result, class Answer>
struct answer_each {
  const Value* values;
  Result* results;
  Answer answer;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const { results[i] = answer(values[i]); }
};

template <class T>
struct place_in_table {
  sorted_table<T> table;
  side toward;
  bool falls = false;

  template <class Value>
  GPUARRAY_DEVICE std::int64_t operator()(Value value) const {
    return table.leading([&](T entry) { return table.precedes(entry, value, toward) != falls; });
  }
};

template <class T>
struct is_in_table {
  sorted_table<T> table;

  template <class Value>
  GPUARRAY_DEVICE bool operator()(Value value) const {
    if (arithmetic::is_nan(convert<compute_t<Value>>(value))) return false;
    const std::int64_t place = table.place_of(value, side::left);
    return place < table.size && !sorts_before(value, table.entries[place]);
  }
};

template <class T>
struct mark_directions {
  const T* entries;
  std::int64_t* rises_and_falls;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    if (sorts_before(entries[i], entries[i + 1])) backend::atomic_max(rises_and_falls, 1);
    if (sorts_before(entries[i + 1], entries[i])) backend::atomic_max(rises_and_falls + 1, 1);
  }
};

}  // namespace detail
}  // namespace GPUARRAY_NAMESPACE
