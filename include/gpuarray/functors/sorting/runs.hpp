#pragma once

#include <cstdint>

#include <gpuarray/functors/sorting/search.hpp>

// Runs of equal elements, for `unique`.
namespace GPUARRAY_NAMESPACE::detail {

template <class T, class Elements = const T*>
struct mark_run_starts {
  Elements sorted;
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

/// Elements as `argsort` would arrange them.
template <class T>
struct in_given_order {
  const T* elements;
  const std::int64_t* order;

  GPUARRAY_DEVICE T operator[](std::int64_t i) const { return elements[order[i]]; }
};

/// Each element finds its run, and the first of a run describes it. Neighbours search the same few
/// starts, which spares a running sum and its memory.
template <class T>
struct describe_runs {
  in_given_order<T> sorted;
  std::int64_t size;
  sorted_table<std::int64_t> starts;
  T* values;
  std::int64_t* inverse;
  std::int64_t* firsts;
  std::int64_t* counts;  ///< null if neither these nor `firsts` are wanted

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    const std::int64_t run = starts.place_of(i, side::right) - 1;
    inverse[sorted.order[i]] = run;
    if (starts.entries[run] != i) return;
    values[run] = sorted[i];
    if (counts == nullptr) return;
    firsts[run] = sorted.order[i];
    counts[run] = (run + 1 < starts.size ? starts.entries[run + 1] : size) - i;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
