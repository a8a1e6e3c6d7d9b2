#pragma once

#include <gpuarray/array/expr/reductions.hpp>

// Plain expressions, which row fusion makes one kernel as it would a user's own.
namespace GPUARRAY_NAMESPACE {
namespace detail {

struct finite_or_zero {
  template <class T>
  GPUARRAY_DEVICE T operator()(T x) const {
    return std::fabs(x) < highest<T> ? x : T{0};
  }
};

/// The maximum of each row, which keeps exp from overflowing once it is subtracted. An infinite one
/// becomes 0, so that the log of the sum stays infinite instead of turning NaN.
template <class Node>
auto safe_offset(const request<true>& asked, const Node& x) {
  using T = value_t<Node>;
  return folded<T, op::maximum_of>(asked, x, lowest<compute_t<T>>, finite_or_zero{});
}

template <class E>
auto less_offset(const request<true>& asked, const E& e) {
  const auto x = as_type<floating_t<value_t<E>>>(e);
  return detail::apply(op::subtract{}, x, safe_offset(asked, x));
}

template <class Node>
auto row_sum(const request<true>& asked, const Node& x) {
  return folded<value_t<Node>, op::add>(asked, x, 0);
}

template <bool KeepsDims, class E>
auto log_of_sum_of_exp(const request<KeepsDims>& given, const E& e) {
  const request<true> asked{given.name, given.shape, given.axes};
  const auto x = as_type<floating_t<value_t<E>>>(e);
  const auto offset = safe_offset(asked, x);
  auto result = log(row_sum(asked, exp(detail::apply(op::subtract{}, x, offset)))) + offset;
  if constexpr (KeepsDims) {
    return result;
  } else {
    return squeezed<decltype(result)>(asked.name, std::move(result), asked.axes);
  }
}

}  // namespace detail

GPUARRAY_REDUCTION(logsumexp, log_of_sum_of_exp(asked, e))

template <operand E>
auto softmax(const E& e, const dims& axes = -1) {
  const auto asked = detail::make_request("softmax", e.shape(), axes, keepdims);
  const auto weights = exp(detail::less_offset(asked, e));
  return weights / detail::row_sum(asked, weights);
}

template <operand E>
auto log_softmax(const E& e, const dims& axes = -1) {
  const auto asked = detail::make_request("log_softmax", e.shape(), axes, keepdims);
  const auto shifted = detail::less_offset(asked, e);
  return shifted - log(detail::row_sum(asked, exp(shifted)));
}

}  // namespace GPUARRAY_NAMESPACE
