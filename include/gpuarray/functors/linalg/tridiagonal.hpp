#pragma once

#include <gpuarray/functors/linalg/numbers.hpp>
#include <gpuarray/support/tuple.hpp>

// The two sweeps of Thomas's algorithm.
namespace GPUARRAY_NAMESPACE::detail::solvers {

/// Row k after elimination: x[k] + upper x[k + 1] = right. One load or store moves both.
template <class T>
struct alignas(sizeof(T) == 4 ? 8 : 16) reduced_row {
  T upper;
  T right;
};

/// The last result of a line. The first step has none, and must not touch the corner entry that it
/// would multiply, which may be NaN.
template <class Value>
struct line_state {
  Value last;
  bool has_begun;
};

/// How the kernel gets a result from a state.
template <class To, class Value>
GPUARRAY_FN To convert(line_state<Value> state) {
  return state.last;
}

template <class T>
struct eliminate_row {
  using result = reduced_row<T>;
  using state = line_state<result>;
  using inputs = type_list<T, T, T, T>;

  state initial;

  GPUARRAY_DEVICE state operator()(state before, T below, T diagonal, T above, T right) const {
    const T weight = before.has_begun ? below : from_parts<T>(0);
    const T pivot = diagonal - weight * before.last.upper;
    return {{above / pivot, (right - weight * before.last.right) / pivot}, true};
  }
};

template <class T>
struct substitute_row {
  using result = T;
  using state = line_state<T>;
  using inputs = type_list<reduced_row<T>>;

  state initial;

  GPUARRAY_DEVICE state operator()(state after, reduced_row<T> row) const {
    return {after.has_begun ? row.right - row.upper * after.last : row.right, true};
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
