#pragma once

#include <gpuarray/array/rearrange.hpp>
#include <gpuarray/ops/products/product.hpp>

namespace GPUARRAY_NAMESPACE {

/// The lazy product of vectors, matrices or broadcast batches of them, by NumPy's rules.
/// Scaling it or a factor, adding an array, and applying `relu` or `gelu` cost no further launch.
template <operand A, operand B>
auto matmul(const A& a, const B& b, precision accuracy = precision::full) {
  return detail::make_product("matmul", detail::matmul_shape("matmul", a.shape(), b.shape()),
                              accuracy, a, b);
}

/// NumPy's dot, lazily: the inner product of two vectors, and `matmul` for matrices.
template <operand A, operand B>
auto dot(const A& a, const B& b) {
  return detail::make_product("dot", detail::dot_shape(a.shape(), b.shape()), precision::full, a,
                              b);
}

/// The matrix of `x[i] * y[j]`, with both flattened as by `ravel`. It is elementwise, so it fuses.
template <operand X, operand Y>
auto outer(const X& x, const Y& y) {
  return gpuarray::ravel(x)(_, newaxis) * gpuarray::ravel(y);
}

namespace detail {

template <class A, class B, class C>
void update_by_product(const char* name, int rank_of_b, const product_rule& rule, const A& a,
                       const B& b, C& c) {
  using T = stored_t<value_t<C>>;
  static_assert(is_inexact<T>,
                "gpuarray: gemv and gemm write floating types only; use matmul for integers");
  if constexpr (check_writable<writable<C>>() && is_inexact<T>) {
    if (a.ndim() != 2 || b.ndim() != rank_of_b) {
      throw shape_error(message(name, ": shapes ", a.shape(), " and ", b.shape(), " are not ",
                                rank_of_b == 1 ? "a matrix and a vector" : "two matrices"));
    }
    const product_shape form = matmul_shape(name, a.shape(), b.shape());
    const region& target = region_of(c);
    if (form.shape != target.shape) {
      throw shape_error(message(name, ": the product of shapes ", a.shape(), " and ", b.shape(),
                                " has shape ", form.shape, ", but the output has ", target.shape));
    }
    check_target(name, target);
    auto product = product_term<T>(name, form, rule.accuracy, a, b);
    evaluation temporaries(*product.at);
    const region& left = stored_factor<T, 0>(product, temporaries);
    const region& right = stored_factor<T, 1>(product, temporaries);
    multiplication<T, T>(name, form.axes, rule, target, left, right, target)
        .template run<product_route::blas>();
  }
}

}  // namespace detail

/// y = alpha * a @ x + beta * y, by BLAS and in the type of `y`, which is not read if beta is 0.
template <operand A, operand X, operand Y>
void gemv(double alpha, const A& a, const X& x, double beta, Y&& y) {
  detail::update_by_product("gemv", 1, {alpha, beta}, a, x, y);
}

/// c = alpha * a @ b + beta * c, by BLAS and in the type of `c`, which is not read if beta is 0.
template <operand A, operand B, operand C>
void gemm(double alpha, const A& a, const B& b, double beta, C&& c,
          precision accuracy = precision::full) {
  detail::update_by_product("gemm", 2, {alpha, beta, detail::activation::none, accuracy}, a, b, c);
}

}  // namespace GPUARRAY_NAMESPACE
