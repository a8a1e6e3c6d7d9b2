#pragma once

#include <type_traits>

#include <gpuarray/ops/products/linear_form.hpp>
#include <gpuarray/plan/product_rule.hpp>

// The formulas around a product that BLAS can apply.
namespace GPUARRAY_NAMESPACE::detail {

/// A `linear_form`, with an activation or without.
template <class Sum, class Formula>
struct epilogue_form : linear_form<Sum, Formula> {
  static constexpr activation activate = activation::none;
};

template <class Sum, class Function, class Indices, class X>
  requires(computes<Function, op::relu_of, Sum> || computes<Function, op::gelu_of, Sum>)
struct epilogue_form<Sum, indexed_call<Function, Indices, X>>
    : std::bool_constant<linear_form<Sum, X>::value> {
  static constexpr activation activate =
      computes<Function, op::relu_of, Sum> ? activation::relu : activation::gelu;

  template <class Formula>
  static bool weigh(const Formula& formula, double* weights, double limit) {
    return linear_form<Sum, X>::weigh(detail::get<0>(formula.arguments), weights, limit);
  }
};

/// `maximum` is `relu` if its scalar is 0.
template <class Sum, class Function, class Indices, class X, class Y>
  requires(computes<Function, op::maximum_of, Sum> && is_constant<X> != is_constant<Y>)
struct epilogue_form<Sum, indexed_call<Function, Indices, X, Y>>
    : std::bool_constant<linear_form<Sum, std::conditional_t<is_constant<Y>, X, Y>>::value> {
  static constexpr activation activate = activation::relu;

  template <class Formula>
  static bool weigh(const Formula& formula, double* weights, double limit) {
    constexpr int scalar = is_constant<Y> ? 1 : 0;
    return real_value(detail::get<scalar>(formula.arguments)) == 0 &&
           weigh_scaled<Sum>(detail::get<1 - scalar>(formula.arguments), 1, weights, limit);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
