#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/ops/products/product.hpp>
#include <gpuarray/ops/sparse/multiply.hpp>

// The node of a product of a sparse matrix and a dense operand.
namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Its arguments are the matrix's values and the dense operand, both of `Element`.
template <class Element, bool IsOnRight>
struct multiplying_sparse {
  using result = Element;
  static constexpr bool pure = true;
  static constexpr work needs = work::own_launch;

  csr::pattern::pointer matrix;
};

/// A vector becomes a column. `X A` is the transpose of `A' X'`.
inline region as_columns(const region& dense, bool transposes) {
  if (dense.rank() == 1)
    return dense.with({{dense.size(), 1}, {dense.strides[0], 0}, dense.offset});
  return transposes ? dense.with(reversed_axes(dense)) : dense;
}

template <class T, bool IsOnRight>
void store_sparse_product(const char* name, const multiplying_sparse<T, IsOnRight>& function,
                          const region& target, const region& values, const region& dense) {
  if (may_overlap(target, dense) || may_overlap(target, values)) {
    const region aside = allocate(name, target.shape, sizeof(T));
    store_sparse_product(name, function, aside, values, dense);
    return copy_strided<T>(target, aside);
  }
  const region y = as_columns(target, IsOnRight);
  const region x = as_columns(dense, IsOnRight);
  if constexpr (IsOnRight) {  // Only this side needs a sort, and so nvcc.
    const auto [transposed, order] = function.matrix->transposed(name);
    csr::multiply<T>(name, y, *transposed, region_of(csr::gathered<host_t<T>>(name, values, order)),
                     x);
  } else {
    csr::multiply<T>(name, y, *function.matrix, values, x);
  }
}

template <class T, class Element, bool IsOnRight, class Term>
void store_whole(const multiplying_sparse<Element, IsOnRight>& function, const Term& whole,
                 const region& target, evaluation& temporaries) {
  if (target.size() == 0) return;
  if constexpr (std::is_same_v<T, Element>) {
    const region& values = stored_factor<T, 0>(whole, temporaries);
    const region& dense = stored_factor<T, 1>(whole, temporaries);
    store_sparse_product(whole.at->name, function, target, values, dense);
  } else {
    const region* const targets = &target;
    store_elementwise<false, T>(temporaries, whole.at->name, &targets, statement_of<T>(whole));
  }
}

template <bool IsOnRight, class A, class E>
auto make_sparse_product(const sparse::csr_matrix<A>& matrix, const E& dense) {
  using T = stored_t<promoted_t<A, value_t<E>>>;
  using wide = compute_t<T>;
  constexpr const char* name = "matmul";
  const dims left = IsOnRight ? dense.shape() : matrix.shape();
  const dims right = IsOnRight ? matrix.shape() : dense.shape();
  if (dense.ndim() > 2) {
    throw shape_error(message(name, ": of shapes ", left, " and ", right,
                              ", the dense one is no vector or matrix; reshape it"));
  }
  auto made = make_node(name, matmul_shape(name, left, right).shape);
  made->stores_operands = true;
  return detail::as_expression<T, marked<E>>(
      detail::combine(std::move(made), multiplying_sparse<wide, IsOnRight>{pattern_of(matrix)},
                      as_type<wide>(values_of(matrix)), as_type<wide>(dense)));
}

}  // namespace detail

/// The lazy product with a dense vector or matrix. It repeats bit for bit.
template <class A, operand E>
auto matmul(const sparse::csr_matrix<A>& matrix, const E& dense) {
  return detail::make_sparse_product<false>(matrix, dense);
}

/// The first such product of a matrix sorts its entries by column, and waits.
template <operand E, class A>
auto matmul(const E& dense, const sparse::csr_matrix<A>& matrix) {
  return detail::make_sparse_product<true>(matrix, dense);
}

}  // namespace GPUARRAY_NAMESPACE
