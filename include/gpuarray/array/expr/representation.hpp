#pragma once

#include <limits>
#include <optional>
#include <utility>

#include <gpuarray/array/expr/math.hpp>
#include <gpuarray/functors/representation.hpp>

// Elementwise functions that depend on how a floating type is stored. Those of `half` and
// `bfloat16` must know the type, since their arguments arrive as `float`.
namespace GPUARRAY_NAMESPACE {

template <class X, class Y>
  requires detail::arguments<X, Y>
auto nextafter(X&& x, Y&& y) {
  using namespace detail;
  using T =
      floating_t<promoted_t<typename argument_type<X>::type, typename argument_type<Y>::type>>;
  return detail::apply(next_after<T>{}, std::forward<X>(x), std::forward<Y>(y));
}

/// `x` times 2 to the integer power `n`, which has no part in the type.
template <class X, class N>
  requires detail::arguments<X, N>
auto ldexp(X&& x, N&& n) {
  return detail::apply(detail::times_power_of_two{}, std::forward<X>(x), std::forward<N>(n));
}

/// What takes the place of each. An infinity becomes by default the last finite value on its side.
struct nan_to_num_options {
  double nan = 0;
  std::optional<double> posinf = {};
  std::optional<double> neginf = {};
};

namespace since_0_2 {

template <operand E>
auto nan_to_num(E&& e, const nan_to_num_options& options = {}) {
  using T = detail::real_t<detail::value_t<E>>;
  const auto rounded = [](double value) {
    return detail::convert<detail::compute_t<T>>(detail::convert<T>(value));
  };
  const auto largest = detail::convert<double>(std::numeric_limits<T>::max());
  const detail::made_finite<T> rule{{},
                                    rounded(options.nan),
                                    rounded(options.posinf.value_or(largest)),
                                    rounded(options.neginf.value_or(-largest))};
  return detail::apply(rule, std::forward<E>(e));
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
