#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/functors/typed.hpp>

// The ways in which NumPy's functions choose their types, as bases for operations.
namespace GPUARRAY_NAMESPACE::detail::rules {

template <class T>
using boolean = bool;

template <class T>
using at_least_int8 = std::conditional_t<std::is_same_v<T, bool>, std::int8_t, T>;

template <class T>
using quotient = std::conditional_t<is_inexact<T>, T, double>;

// After failing, these two checks give `int`, so that no further errors follow their message.
template <class T>
struct checked_not_bool {
  using type = std::conditional_t<std::is_same_v<T, bool>, int, T>;
  static_assert(
      !std::is_same_v<T, bool>,
      "gpuarray: bools have no minus, unary plus or sign; use ^ or !, or astype<int>() first");
};
template <class T>
using not_bool = typename checked_not_bool<T>::type;

template <class T>
struct checked_integral {
  using type = std::conditional_t<is_floating<T>, int, T>;
  static_assert(!is_floating<T>,
                "gpuarray: & | ^ ~ << >> need integers or bools with a common integer type; "
                "use astype first");
};
template <class T>
using integral = typename checked_integral<T>::type;

template <class T>
using shiftable = at_least_int8<integral<T>>;

using promoting = uniform<true, std::type_identity_t>;
using numeric = uniform<false, at_least_int8>;
using squaring = uniform<true, at_least_int8>;
using signed_or_unsigned = uniform<true, not_bool>;
using floating = uniform<false, floating_t>;
using dividing = uniform<false, quotient>;
using bitwise = uniform<true, integral>;
using shifting = uniform<true, shiftable>;
using classifying = uniform<true, floating_t, boolean>;
using logical = uniform<true, boolean>;

/// Integers are compared as they are, so that no value is changed or refused.
struct comparing {
  static constexpr bool pure = true;
  static constexpr bool cheap = true;
  static constexpr bool is_for_reals = true;

  template <class A, class B>
  using signature = std::conditional_t<is_floating<strong_t<A>> || is_floating<strong_t<B>>,
                                       types<bool, promoted_t<A, B>, promoted_t<A, B>>,
                                       types<bool, strong_t<A>, strong_t<B>>>;
};

struct selecting {
  static constexpr bool pure = true;
  static constexpr bool cheap = true;

  template <class Condition, class A, class B>
  using signature = types<promoted_t<A, B>, bool, promoted_t<A, B>, promoted_t<A, B>>;
};

}  // namespace GPUARRAY_NAMESPACE::detail::rules
