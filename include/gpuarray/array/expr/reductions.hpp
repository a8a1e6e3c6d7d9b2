#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <gpuarray/array/eval/reduction.hpp>
#include <gpuarray/array/expr/map.hpp>
#include <gpuarray/array/expr/math.hpp>
#include <gpuarray/formula/reducers.hpp>
#include <gpuarray/functors/combining.hpp>

namespace GPUARRAY_NAMESPACE {

struct keepdims_t {};

/// Leaves the reduced axes in the shape with length 1, and lets the reduction fuse with its rows.
inline constexpr keepdims_t keepdims{};

/// `var` and `stddev` divide by the count less this.
struct ddof {
  explicit constexpr ddof(std::int64_t degrees) : value(degrees) {}
  std::int64_t value;
};

namespace detail {

template <class T>
concept keepdims_option = std::same_as<T, keepdims_t>;
template <class T>
concept variance_option = keepdims_option<T> || std::same_as<T, ddof>;

inline dims reduced_shape(const dims& shape, axis_set axes, bool keeps_dims) {
  const dims kept = select(shape, ~axes);
  return keeps_dims ? interleave(kept, axes, shape.size(), 1) : kept;
}

/// A call to a reduction, with its axes checked.
template <bool KeepsDims>
struct request {
  const char* name;
  dims shape;
  axis_set axes;
  std::int64_t lost_degrees = 0;

  [[nodiscard]] std::int64_t count() const { return select(shape, axes).product(); }

  const request& not_empty() const {
    if (count() > 0) return *this;
    throw value_error(message(name, ": the reduced axes of shape ", shape,
                              " are empty, and the reduction has no identity"));
  }

  template <class Element, class E, class Reducer>
  auto build(const E& e, const Reducer& reducer) const {
    auto made = make_node(name, reduced_shape(shape, axes, KeepsDims));
    made->axes = axes;
    return detail::as_expression<Element, marked<E>>(
        detail::combine(std::move(made), reducing<Reducer, KeepsDims>{reducer}, e));
  }
};

template <class... Options>
auto make_request(const char* name, const dims& shape, const dims& axes, Options... options) {
  request<(keepdims_option<Options> || ...)> result{name, shape,
                                                    checked_axes(name, axes, shape.size())};
  [[maybe_unused]] const auto take = [&]<class Option>([[maybe_unused]] Option option) {
    if constexpr (std::is_same_v<Option, ddof>) result.lost_degrees = option.value;
  };
  (take(options), ...);
  return result;
}

/// Integers and bools are added and multiplied in 64 bits.
template <class T>
using total_t =
    std::conditional_t<is_inexact<T>, T,
                       std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, bool>,
                                          std::int64_t, std::uint64_t>>;

template <class E>
using statistic_t = rules::quotient<value_t<E>>;

template <class Element, class Combine, class E, class Finish = as_it_is>
auto folded(const auto& asked, const E& e, compute_t<Element> identity, Finish finish = {}) {
  return asked.template build<Element>(
      e, fold<compute_t<Element>, Combine, Finish>{identity, {}, finish});
}

// `complex_parts.hpp` defines these.
template <bool TakesRoot, class E, class Variance>
auto variance_by_parts(const E& e, const Variance& variance_of);
template <class E>
auto squared_sizes(const E& e);

template <template <class> class Finish>
inline constexpr bool takes_root = std::is_same_v<Finish<float>, root_after_dividing_by<float>>;

template <template <class> class Finish, class E>
auto variance(const auto& asked, const E& e) {
  using T = compute_t<statistic_t<E>>;
  if constexpr (is_complex<T>) {
    return variance_by_parts<takes_root<Finish>>(
        e, [&](const auto& part) { return variance<divided_by>(asked, part); });
  } else {
    const std::int64_t degrees = asked.count() - asked.lost_degrees;
    const Finish<T> finish{static_cast<T>(degrees > 0 ? degrees : 0)};
    return asked.template build<statistic_t<E>>(e, deviations<T, Finish<T>>{finish});
  }
}

template <class E>
auto euclidean(const auto& asked, const E& e) {
  using T = real_t<statistic_t<E>>;
  const root_after_dividing_by<compute_t<T>> root{1};
  if constexpr (is_complex<value_t<E>>) {
    return folded<T, summing>(asked, squared_sizes(e), 0, root);
  } else {
    return folded<T, summing>(asked, detail::apply(op::square_of{}, as_type<T>(e)), 0, root);
  }
}

}  // namespace detail

// Each reduction takes an operand, then one axis, a list of them or nothing for all, then options.
// They are lazy, propagate NaN, and give the same bits on every run.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUARRAY_REDUCTION_OVER(Axes, name, option, ...)                                 \
  template <operand E, detail::option... Options>                                        \
  auto name(const E& e, Axes axes, Options... options) {                                 \
    using namespace detail;                                                              \
    using T [[maybe_unused]] = value_t<E>;                                               \
    const auto asked = make_request(#name, e.shape(), axes, options...);                 \
    return __VA_ARGS__;                                                                  \
  }                                                                                      \
  template <operand E, detail::option... Options>                                        \
  auto name(const E& e, Options... options) {                                            \
    using namespace detail;                                                              \
    using T [[maybe_unused]] = value_t<E>;                                               \
    const auto asked = make_request(#name, e.shape(), every_axis(e.ndim()), options...); \
    return __VA_ARGS__;                                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define GPUARRAY_REDUCTION(name, ...) \
  GPUARRAY_REDUCTION_OVER(const dims&, name, keepdims_option, __VA_ARGS__)

// clang-format off
GPUARRAY_REDUCTION(sum, folded<total_t<T>, summing>(asked, e, 0))
GPUARRAY_REDUCTION(prod, folded<total_t<T>, op::multiply>(asked, e, 1))
GPUARRAY_REDUCTION(min, folded<T, op::minimum_of>(asked.not_empty(), e, highest<compute_t<T>>))
GPUARRAY_REDUCTION(max, folded<T, op::maximum_of>(asked.not_empty(), e, lowest<compute_t<T>>))
GPUARRAY_REDUCTION(all, folded<bool, op::logical_and>(asked, e, true))
GPUARRAY_REDUCTION(any, folded<bool, op::logical_or>(asked, e, false))
GPUARRAY_REDUCTION(count_nonzero, folded<std::int64_t, summing>(asked, as_type<bool>(e), 0))
GPUARRAY_REDUCTION(norm, euclidean(asked, e))
GPUARRAY_REDUCTION(mean, folded<statistic_t<E>, summing>(
    asked, e, 0, divided_by<compute_t<statistic_t<E>>>{convert<compute_t<statistic_t<E>>>(asked.count())}))

GPUARRAY_REDUCTION_OVER(const dims&, var, variance_option, variance<divided_by>(asked, e))
GPUARRAY_REDUCTION_OVER(const dims&, stddev, variance_option, variance<root_after_dividing_by>(asked, e))

GPUARRAY_REDUCTION_OVER(std::int64_t, argmin, keepdims_option,
    asked.not_empty().template build<std::int64_t>(e, extreme_index<compute_t<T>, false>{}))
GPUARRAY_REDUCTION_OVER(std::int64_t, argmax, keepdims_option,
    asked.not_empty().template build<std::int64_t>(e, extreme_index<compute_t<T>, true>{}))
// clang-format on

/// Reduces by an associative, commutative `combine`, for which `identity` must change nothing.
template <operand E, class Combine, detail::scalar Identity, detail::keepdims_option... Options>
auto reduce(const E& e, Combine combine, Identity identity, const dims& axes, Options... options) {
  using namespace detail;
  using common = promoted_t<value_t<E>, weak<Identity>>;
  using T = std::conditional_t<std::is_same_v<common, bool>, bool, total_t<common>>;
  const fold<compute_t<T>, user_function<Combine>> reducer{
      convert_scalar<compute_t<T>>("reduce", identity), function_from(combine)};
  return make_request("reduce", e.shape(), axes, options...).template build<T>(e, reducer);
}

template <operand E, class Combine, detail::scalar Identity, detail::keepdims_option... Options>
auto reduce(const E& e, Combine combine, Identity identity, Options... options) {
  return gpuarray::reduce(e, combine, identity, detail::every_axis(e.ndim()), options...);
}

}  // namespace GPUARRAY_NAMESPACE
