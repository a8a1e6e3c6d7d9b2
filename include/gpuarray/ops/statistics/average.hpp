#pragma once

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/array/rearrange.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Both sums stay in the type of the arithmetic, in which those of `half` do not overflow.
template <class E, class Weights, class... Options>
auto weighted_mean(const char* name, const E& e, const Weights& weights, const dims& axes,
                   Options... options) {
  using T = promoted_t<statistic_t<E>, value_t<Weights>>;
  using real = compute_t<T>;
  const auto total = [&](const auto& terms) {
    return folded<real, summing>(make_request(name, terms.shape(), axes, options...), terms, 0);
  };
  if constexpr (!is_short_float<T>) {
    return total(as_type<real>(e) * weights) / total(weights);
  } else {
    return (total(as_type<real>(e) * weights) / total(weights)).template astype<T>();
  }
}

/// Weights for `axes` alone, in that order, as a layout that broadcasts to `shape`.
inline layout weights_over(const layout& weights, const dims& shape, const dims& axes) {
  checked_axes("average", axes, shape.size());
  if (weights.shape == shape) return weights;
  layout spread = with_new_axes({{}, {}, weights.offset}, axis_set::all(max_rank), shape.size());
  bool fits = weights.rank() == axes.size();
  for (int i = 0; fits && i < axes.size(); ++i) {
    fits = weights.shape[i] == shape[axes[i]];
    spread.shape[axes[i]] = weights.shape[i];
    spread.strides[axes[i]] = weights.strides[i];
  }
  if (fits) return spread;
  throw shape_error(message("average: weights of shape ", weights.shape, " match neither shape ",
                            shape, " nor its axes ", axes));
}

}  // namespace detail

namespace since_0_2 {

/// `sum(e * weights) / sum(weights)`, lazily. `weights` has the shape of `e`, or that of its
/// `axes`, and is evaluated at once if it is an expression.
template <operand E, operand Weights, detail::keepdims_option... Options>
auto average(const E& e, const Weights& weights, const dims& axes, Options... options) {
  const auto spread = detail::rearranged(weights, [&](const detail::layout& all) {
    return detail::weights_over(all, e.shape(), axes);
  });
  return detail::weighted_mean("average", e, spread, axes, options...);
}

template <operand E, operand Weights, detail::keepdims_option... Options>
auto average(const E& e, const Weights& weights, Options... options) {
  if (weights.shape() != e.shape()) {
    throw shape_error(detail::message("average: weights of shape ", weights.shape(),
                                      " do not match shape ", e.shape(), ", so name their axis"));
  }
  return detail::weighted_mean("average", e, weights, detail::every_axis(e.ndim()), options...);
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
