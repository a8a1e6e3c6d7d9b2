#pragma once

#include <cmath>
#include <type_traits>

#include <gpuarray/array/expr/math.hpp>

// Formulas that only scale their inputs and add them. A product applies such scalars to its sums.
namespace GPUARRAY_NAMESPACE::detail {

/// Taking a scalar out of a factor moves the point at which the sums overflow, by that scalar. One
/// beyond this limit is probably there to keep them in range.
inline constexpr double factor_scale_limit = 0x1p16;

/// Keeps `alpha`, with the scales of both factors, a normal `float` or an integer that `double`
/// holds.
template <class T>
inline constexpr double result_scale_limit = is_inexact<T> ? 0x1p64 : 0x1p16;

/// Whether `scale` is between 1 / `limit` and `limit` in size. So it is not 0, for which BLAS would
/// skip a NaN, nor infinite, nor NaN.
inline bool is_moderate(double scale, double limit) {
  return std::fabs(scale) <= limit && std::fabs(scale) >= 1 / limit;
}

/// It is NaN for a complex number that is not real.
template <class T>
double real_value(const constant<T>& scalar) {
  if constexpr (is_complex<T>) {
    return scalar.value.imag() == 0 ? scalar.value.real() : NAN;
  } else {
    return static_cast<double>(scalar.value);
  }
}

/// Whether a function is `Operation`, and computes in `Sum`.
template <class Function, class Operation, class Sum>
inline constexpr bool computes = false;
template <class Operation, class Result, class... Arguments, class Sum>
inline constexpr bool computes<typed<Operation, Result, Arguments...>, Operation, Sum> =
    std::is_same_v<compute_t<Result>, Sum> && (std::is_same_v<compute_t<Arguments>, Sum> && ...);

/// Says whether a formula is a weighted sum of its inputs, in the type `Sum`. If so,
/// `weigh(formula, weights, limit)` gives the weights, and says whether they and each scalar on the
/// way are moderate.
template <class Sum, class Formula>
struct linear_form : std::false_type {};

template <class Sum, class T>
struct linear_form<Sum, input<T>> : std::true_type {
  static bool weigh(const input<T>& /*formula*/, double* weights, double /*limit*/) {
    *weights = 1;
    return true;
  }
};

template <class Sum, class Formula>
bool weigh_scaled(const Formula& formula, double scale, double* weights, double limit) {
  bool folds =
      is_moderate(scale, limit) && linear_form<Sum, Formula>::weigh(formula, weights, limit);
  for (int k = 0; folds && k < Formula::inputs::size; ++k) {
    folds = is_moderate(weights[k] *= scale, limit);
  }
  return folds;
}

template <class Sum, class Function, class Indices, class X>
  requires(computes<Function, op::negative, Sum> || computes<Function, cast<Sum>, Sum>)
struct linear_form<Sum, indexed_call<Function, Indices, X>>
    : std::bool_constant<linear_form<Sum, X>::value> {
  template <class Formula>
  static bool weigh(const Formula& formula, double* weights, double limit) {
    const double sign = computes<Function, op::negative, Sum> ? -1 : 1;
    return weigh_scaled<Sum>(detail::get<0>(formula.arguments), sign, weights, limit);
  }
};

template <class Sum, class Function, class Indices, class X, class Y>
  requires(computes<Function, op::add, Sum> || computes<Function, op::subtract, Sum>)
struct linear_form<Sum, indexed_call<Function, Indices, X, Y>>
    : std::bool_constant<linear_form<Sum, X>::value && linear_form<Sum, Y>::value> {
  template <class Formula>
  static bool weigh(const Formula& formula, double* weights, double limit) {
    const double sign = computes<Function, op::subtract, Sum> ? -1 : 1;
    return weigh_scaled<Sum>(detail::get<0>(formula.arguments), 1, weights, limit) &&
           weigh_scaled<Sum>(detail::get<1>(formula.arguments), sign, weights + X::inputs::size,
                             limit);
  }
};

template <class Formula>
inline constexpr bool is_constant = false;
template <class T>
inline constexpr bool is_constant<constant<T>> = true;

template <class Sum, class Function, class Indices, class X, class Y>
  requires((computes<Function, op::multiply, Sum> && is_constant<X> != is_constant<Y>) ||
           (computes<Function, op::divide, Sum> && is_constant<Y>))
struct linear_form<Sum, indexed_call<Function, Indices, X, Y>>
    : std::bool_constant<linear_form<Sum, std::conditional_t<is_constant<Y>, X, Y>>::value> {
  template <class Formula>
  static bool weigh(const Formula& formula, double* weights, double limit) {
    constexpr int scalar = is_constant<Y> ? 1 : 0;
    const double value = real_value(detail::get<scalar>(formula.arguments));
    return weigh_scaled<Sum>(detail::get<1 - scalar>(formula.arguments),
                             is_division<Function> ? 1 / value : value, weights, limit);
  }
};

/// The edges that feed the inputs of a node's formula, from left to right.
inline small_vector<const edge*, 4> input_edges(const node& at) {
  small_vector<const edge*, 4> found;
  for (const edge& next : at.edges) {
    if (!next.from || next.body) {
      found.push_back(&next);
    } else {
      for (const edge* inner : input_edges(*next.from)) found.push_back(inner);
    }
  }
  return found;
}

}  // namespace GPUARRAY_NAMESPACE::detail
