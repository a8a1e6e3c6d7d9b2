#pragma once

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/functors/combining.hpp>

// Plain expressions, which row fusion makes one kernel as it would a user's own.
namespace GPUARRAY_NAMESPACE {
namespace detail {

/// The maximum of each row, which keeps exp from overflowing once it is subtracted. An infinite one
/// becomes 0, so that the log of the sum stays infinite instead of turning NaN.
template <class E>
auto safe_offset(const request<true>& asked, const E& x) {
  using T = value_t<E>;
  return folded<T, op::maximum_of>(asked, x, lowest<compute_t<T>>, finite_or_zero{});
}

template <class E>
auto less_offset(const request<true>& asked, const E& e) {
  auto&& x = as_type<floating_t<value_t<E>>>(e);
  return detail::apply(op::subtract{}, x, safe_offset(asked, x));
}

template <class E>
auto log_of_row_sum(const request<true>& asked, const E& x) {
  return asked.build<value_t<E>>(x, log_of_sum<compute_t<value_t<E>>>{});
}

template <bool KeepsDims, class E>
auto log_of_sum_of_exp(const request<KeepsDims>& given, const E& e) {
  using T = floating_t<value_t<E>>;
  const request<true> asked{given.name, given.shape, given.axes};
  auto&& x = as_type<T>(e);
  auto offset = safe_offset(asked, x);
  auto result = detail::sealed(
      log_of_row_sum(asked, exp(detail::apply(op::subtract{}, x, offset))) + offset, e);
  if constexpr (KeepsDims) {
    return result;
  } else {
    auto made = make_node(asked.name, reduced_shape(asked.shape, asked.axes, false));
    made->axes = asked.axes;
    return detail::as_expression<T, marked<E>>(
        detail::combine(std::move(made), squeezing<compute_t<T>>{}, std::move(result)));
  }
}

}  // namespace detail

GPUARRAY_REDUCTION(logsumexp, log_of_sum_of_exp(asked, e))

template <operand E>
auto softmax(const E& e, const dims& axes = -1) {
  const auto asked = detail::make_request("softmax", e.shape(), axes, keepdims);
  auto weights = exp(detail::less_offset(asked, e));
  return detail::sealed(
      weights /
          detail::folded<detail::value_t<decltype(weights)>, detail::summing>(asked, weights, 0),
      e);
}

template <operand E>
auto log_softmax(const E& e, const dims& axes = -1) {
  const auto asked = detail::make_request("log_softmax", e.shape(), axes, keepdims);
  auto shifted = detail::less_offset(asked, e);
  return detail::sealed(shifted - detail::log_of_row_sum(asked, exp(shifted)), e);
}

}  // namespace GPUARRAY_NAMESPACE
