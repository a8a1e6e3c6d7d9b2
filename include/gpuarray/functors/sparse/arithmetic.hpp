#pragma once

#include <cstdint>

#include <gpuarray/formula/arithmetic.hpp>
#include <gpuarray/functors/sparse/index_list.hpp>
#include <gpuarray/support/numbers.hpp>

// Sums and products of entries.
namespace GPUARRAY_NAMESPACE::detail::csr {

template <class T>
GPUARRAY_DEVICE T sum_of(T a, T b) {
  return convert<T>(arithmetic::add(a, b));
}

template <class T>
GPUARRAY_DEVICE T product_of(T a, T b) {
  return convert<T>(arithmetic::wrapping(a) * arithmetic::wrapping(b));
}

struct mark_first_of_equals {
  const std::int64_t* keys;
  const std::int64_t* order;
  bool* is_first;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    is_first[i] = i == 0 || keys[order[i]] != keys[order[i - 1]];
  }
};

/// Duplicates add up in the order in which they came, so the sums repeat bit for bit.
template <class T>
struct sum_equals {
  const std::int64_t* keys;
  const T* values;
  const std::int64_t* order;
  std::int64_t count;
  const std::int64_t* firsts;
  std::int64_t* distinct_keys;
  T* sums;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    std::int64_t at = firsts[i];
    const std::int64_t key = keys[order[at]];
    auto sum = convert<compute_t<T>>(values[order[at]]);
    for (++at; at < count && keys[order[at]] == key; ++at) {
      sum = sum_of(sum, convert<compute_t<T>>(values[order[at]]));
    }
    distinct_keys[i] = key;
    sums[i] = convert<T>(sum);
  }
};

/// Lists each entry of `a` times each entry in the row of `b` that its column names.
template <class T>
struct expand_product {
  const std::int64_t* row_keys;  ///< the key at which the row of each entry of `a` starts
  index_list a_columns;
  const T* a_values;
  index_list ends;  ///< of the terms that each entry of `a` gives
  std::int64_t a_entries;
  index_list b_starts;
  index_list b_columns;
  const T* b_values;
  std::int64_t* keys;
  T* terms;

  GPUARRAY_DEVICE void operator()(std::int64_t term) const {
    const std::int64_t in_a = ends.find(term + 1, 0, a_entries);
    const std::int64_t in_b = b_starts[a_columns[in_a] + 1] - (ends[in_a] - term);
    keys[term] = row_keys[in_a] + b_columns[in_b];
    terms[term] = product_of(a_values[in_a], b_values[in_b]);
  }
};

/// Neighbouring elements of a dense row, which move together.
template <class T, int Width>
struct alignas(min_of<int>(sizeof(T) * Width, 16)) bundle {
  T values[Width];
};

/// A task sums one bundle of one row of `y`, in the order of the entries.
template <class T, class Index, int Width>
struct multiply_bundle {
  using part = bundle<T, Width>;

  const Index* starts;
  const Index* columns;
  const T* values;
  const T* x;
  T* y;
  std::int64_t x_strides[2];
  std::int64_t y_strides[2];
  std::int64_t inner_count;  ///< of the rows or the bundles, whichever lie closer in `y`
  bool rows_are_inner;

  GPUARRAY_DEVICE void operator()(std::int64_t task) const {
    const std::int64_t outer = task / inner_count;
    const std::int64_t inner = task - outer * inner_count;
    const std::int64_t row = rows_are_inner ? inner : outer;
    const std::int64_t first = (rows_are_inner ? outer : inner) * Width;
    const std::int64_t top = first * x_strides[1];  // not a pointer, since an empty `x` is null
    part sums{};
    for (Index entry = starts[row], end = starts[row + 1]; entry < end; ++entry) {
      const T value = values[entry];
      const part factors =
          *reinterpret_cast<const part*>(x + (top + columns[entry] * x_strides[0]));
      GPUARRAY_UNROLL
      for (int j = 0; j < Width; ++j) {
        sums.values[j] = sum_of(sums.values[j], product_of(value, factors.values[j]));
      }
    }
    *reinterpret_cast<part*>(y + row * y_strides[0] + first * y_strides[1]) = sums;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::csr
