#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/array/expr/apply.hpp>
#include <gpuarray/functors/elementwise.hpp>

// The lazy operators and functions of functors/elementwise_list.inc, and `clip`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUARRAY_FUNCTION_1(functor, function)                       \
  template <operand X>                                               \
  auto function(X&& x) {                                             \
    return detail::apply(detail::op::functor{}, std::forward<X>(x)); \
  }

#define GPUARRAY_FUNCTION_2(functor, function)                                           \
  template <class X, class Y>                                                            \
    requires detail::arguments<X, Y>                                                     \
  auto function(X&& x, Y&& y) {                                                          \
    return detail::apply(detail::op::functor{}, std::forward<X>(x), std::forward<Y>(y)); \
  }

#define GPUARRAY_FUNCTION_3(functor, function)                                          \
  template <class X, class Y, class Z>                                                  \
    requires detail::arguments<X, Y, Z>                                                 \
  auto function(X&& x, Y&& y, Z&& z) {                                                  \
    return detail::apply(detail::op::functor{}, std::forward<X>(x), std::forward<Y>(y), \
                         std::forward<Z>(z));                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define GPUARRAY_ELEMENTWISE(arity, functor, function, ...) \
  GPUARRAY_FUNCTION_##arity(functor, function)
#define GPUARRAY_NESTED(...)        \
  namespace since_0_2 {             \
  GPUARRAY_ELEMENTWISE(__VA_ARGS__) \
  }

namespace GPUARRAY_NAMESPACE {

#include <gpuarray/functors/elementwise_list.inc>

namespace detail {

/// An integer bound that no `T` could pass becomes the last `T` on its side.
template <class T, bool IsUpper, class E>
decltype(auto) as_bound(E&& bound) {
  if constexpr (integer<T> && integer<std::remove_cvref_t<E>>) {
    // Unary plus turns char into an integer that cmp_less takes.
    const bool is_idle =
        IsUpper ? std::cmp_less(+highest<T>, +bound) : std::cmp_less(+bound, +lowest<T>);
    return !is_idle ? convert_scalar<T>("clip", bound) : IsUpper ? T{highest<T>} : T{lowest<T>};
  } else {
    return std::forward<E>(bound);
  }
}

}  // namespace detail

template <class X, class Low, class High>
  requires detail::arguments<X, Low, High>
auto clip(X&& x, Low&& low, High&& high) {
  using namespace detail;
  using T = promoted_t<typename argument_type<X>::type, typename argument_type<Low>::type,
                       typename argument_type<High>::type>;
  return detail::apply(op::clip_of{}, std::forward<X>(x),
                       as_bound<T, false>(std::forward<Low>(low)),
                       as_bound<T, true>(std::forward<High>(high)));
}

}  // namespace GPUARRAY_NAMESPACE
