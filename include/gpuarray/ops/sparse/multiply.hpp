#pragma once

#include <cstdint>

#include <gpuarray/backend/sparse.hpp>
#include <gpuarray/functors/sparse/arithmetic.hpp>
#include <gpuarray/ops/sparse/entries.hpp>
#include <gpuarray/runtime/library_call.hpp>

// `y = A x` in memory, where `x` and `y` have two axes of any strides and do not overlap.
namespace GPUARRAY_NAMESPACE::detail::csr {

template <class T, class Index>
class multiplication {
 public:
  multiplication(const char* name, const pattern& matrix, const region& values)
      : name_(name), matrix_(matrix), values_(values) {}

  void run(const region& y, const region& x) const {
    if constexpr (is_inexact<T>) {
      if (matrix_.entries() > 0 && (y.shape[1] == 1 || is_uneven())) return by_vectors(y, x);
    }
    constexpr int width = backend::sparse_bundle_bytes / sizeof(T);
    if (holds_bundles<width>(x) && holds_bundles<width>(y)) return by_bundles<width>(y, x);
    by_bundles<1>(y, x);
  }

 private:
  using product = sparse_product<T, Index>;

  /// Whether the one task of the longest row would outlast all the others together.
  [[nodiscard]] bool is_uneven() const {
    return matrix_.longest_row() >
           max_of(tuning::sparse_long_row, matrix_.entries() / tuning::sparse_rows_at_once);
  }

  static bool is_aligned(const void* address, std::int64_t bytes) {
    return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
  }

  template <int Width>
  static bool holds_bundles(const region& dense) {
    return dense.strides[1] == 1 && dense.strides[0] % Width == 0 && dense.shape[1] % Width == 0 &&
           is_aligned(dense.data(), alignof(bundle<T, Width>));
  }

  template <int Width>
  void by_bundles(const region& y, const region& x) const {
    const std::int64_t bundles = y.shape[1] / Width;
    const bool rows_are_inner = magnitude(y.strides[0]) < magnitude(y.strides[1]);
    for_each_position(
        name_, {y.shape[0], bundles}, uses(y, x),
        multiply_bundle<T, Index, Width>{first_element<const Index>(matrix_.starts()),
                                         first_element<const Index>(matrix_.columns()),
                                         first_element<const T>(values_),
                                         first_element<const T>(x),
                                         first_element<T>(y),
                                         {x.strides[0], x.strides[1]},
                                         {y.strides[0], y.strides[1]},
                                         rows_are_inner ? y.shape[0] : bundles,
                                         rows_are_inner});
  }

  static region column_of(const region& dense, std::int64_t column) {
    return slice_along(dense, 1, column, 1);
  }

  /// `dense` if the back end can take its columns. Otherwise, room for an aligned copy.
  [[nodiscard]] region with_vectors(const region& dense) const {
    constexpr std::int64_t step = product::alignment / sizeof(T);
    const bool is_regular = (dense.shape[0] == 1 || dense.strides[0] == 1) &&
                            (dense.shape[1] == 1 || dense.strides[1] % step == 0);
    if (is_regular && is_aligned(dense.data(), product::alignment)) return dense;
    const std::int64_t padded = ceil_div(dense.shape[0], step) * step;
    return allocate(name_, {dense.shape[1], padded}, sizeof(T)).with({dense.shape, {1, padded}, 0});
  }

  void by_vectors(const region& y, const region& x) const {
    const auto plan = lend_plan<backend::sparse_plan>(name_, 0);
    const region from = with_vectors(x);
    const region to = with_vectors(y);
    const auto product_at = [&](std::int64_t column) {
      return product{matrix_.rows(),
                     matrix_.cols(),
                     matrix_.entries(),
                     matrix_.longest_row(),
                     first_element<const Index>(matrix_.starts()),
                     first_element<const Index>(matrix_.columns()),
                     first_element<const T>(values_),
                     first_element<const T>(column_of(from, column)),
                     first_element<T>(column_of(to, column))};
    };
    const region scratch = library_workspace(plan->workspace_bytes(product_at(0)));
    if (from.memory != x.memory) copy_strided<T>(from, x);
    run_library(name_, y.shape, uses(to, from), scratch, [&](operation& work, std::byte* space) {
      for (std::int64_t column = 0; column < y.shape[1]; ++column) {
        plan->run(work.launch(), product_at(column), space);
      }
    });
    if (to.memory != y.memory) copy_strided<T>(y, to);
  }

  [[nodiscard]] use_list uses(const region& y, const region& x) const {
    return {writing(y), reading(x), reading(values_), reading(matrix_.starts()),
            reading(matrix_.columns())};
  }

  const char* name_;
  const pattern& matrix_;
  const region& values_;
};

template <class T>
void multiply(const char* name, const region& y, const pattern& matrix, const region& values,
              const region& x) {
  if (matrix.starts().itemsize == 4) {
    multiplication<T, std::int32_t>(name, matrix, values).run(y, x);
  } else {
    multiplication<T, std::int64_t>(name, matrix, values).run(y, x);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::csr
