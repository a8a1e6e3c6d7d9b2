#pragma once

#include <cmath>
#include <optional>

#include <gpuarray/array/expr/math.hpp>

// Formulas that only scale an input. A product applies their scalars to its sums.
namespace GPUARRAY_NAMESPACE::detail {

/// Whether a formula of `T` is one input, multiplied or divided by scalars, or negated.
template <class T, class Formula>
inline constexpr bool is_multiple = false;
template <class T, class Input>
inline constexpr bool is_multiple<T, input<Input>> = true;
template <class T, class Indices, class S, class X>
inline constexpr bool
    is_multiple<T, indexed_call<typed<op::multiply, T, T, T>, Indices, constant<S>, X>> =
        is_multiple<T, X>;
template <class T, class Indices, class X, class S>
inline constexpr bool
    is_multiple<T, indexed_call<typed<op::multiply, T, T, T>, Indices, X, constant<S>>> =
        is_multiple<T, X>;
template <class T, class Indices, class X, class S>
inline constexpr bool
    is_multiple<T, indexed_call<typed<op::divide, T, T, T>, Indices, X, constant<S>>> =
        is_multiple<T, X>;
template <class T, class Indices, class X>
inline constexpr bool is_multiple<T, indexed_call<typed<op::negative, T, T>, Indices, X>> =
    is_multiple<T, X>;

/// Taking a scalar out of a factor moves the point at which the sums overflow, by that scalar. One
/// beyond this limit is probably there to keep them in range.
inline constexpr double factor_scale_limit = 0x1p16;

/// Keeps `alpha`, with the scales of both factors, a normal `float` or an integer that `double`
/// holds.
template <class T>
inline constexpr double result_scale_limit = is_inexact<T> ? 0x1p64 : 0x1p16;

/// Empty unless `scale` is between 1 / `limit` and `limit` in size. So it is never 0, for which
/// BLAS would skip a NaN, nor infinite, nor NaN.
inline std::optional<double> if_moderate(double scale, double limit) {
  if (std::fabs(scale) <= limit && std::fabs(scale) >= 1 / limit) return scale;
  return std::nullopt;
}

// What a multiple multiplies by, if that and each scalar on the way are moderate.

template <class T, bool PerRow>
std::optional<double> scale_of(const input<T, PerRow>& /*formula*/, double /*limit*/) {
  return 1;
}

template <class T>
std::optional<double> scale_of(const constant<T>& formula, double limit) {
  if constexpr (is_complex<T>) {
    return formula.value.imag() == 0 ? if_moderate(formula.value.real(), limit) : std::nullopt;
  } else {
    return if_moderate(static_cast<double>(formula.value), limit);
  }
}

template <class Negation, class Indices, class X>
std::optional<double> scale_of(const indexed_call<Negation, Indices, X>& formula, double limit) {
  const auto scale = scale_of(detail::get<0>(formula.arguments), limit);
  return scale ? std::optional(-*scale) : scale;
}

template <class Function, class Indices, class X, class Y>
std::optional<double> scale_of(const indexed_call<Function, Indices, X, Y>& formula, double limit) {
  const auto x = scale_of(detail::get<0>(formula.arguments), limit);
  const auto y = scale_of(detail::get<1>(formula.arguments), limit);
  if (!x || !y) return std::nullopt;
  return if_moderate(is_division<Function> ? *x / *y : *x * *y, limit);
}

/// The edge that feeds an input of a node's formula, in which at most one function has two
/// operands.
inline const edge& input_edge(const node& at, int number) {
  const edge& next = at.edges[at.edges.size() > 1 ? number : 0];
  return next.from && !next.body ? input_edge(*next.from, number) : next;
}

}  // namespace GPUARRAY_NAMESPACE::detail
