#pragma once

#include <type_traits>

#include <gpuarray/types/element.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// The type of a C++ scalar in an expression, where it gives way to the arrays beside it.
template <class T>
struct weak {};

template <class T>
struct strong_type : std::type_identity<T> {};
template <class T>
struct strong_type<weak<T>> : std::type_identity<T> {};
template <class T>
using strong_t = typename strong_type<T>::type;

template <class T>
inline constexpr bool is_weak = !std::is_same_v<T, strong_t<T>>;

/// What math functions of T give: float for 8- and 16-bit integers, double for wider ones.
template <class T>
using floating_t =
    std::conditional_t<is_inexact<T>, T, std::conditional_t<sizeof(T) <= 2, float, double>>;

/// The smallest complex type that holds a T. It exists once `complex.hpp` is included.
template <class T>
using complex_t = host_t<device_complex<real_t<compute_t<floating_t<T>>>>>;

/// NumPy 2's rule for two arrays: a value of the smallest type that holds both.
template <class A, class B>
constexpr auto promote_arrays() {
  if constexpr (std::is_same_v<A, B> || std::is_same_v<B, bool>) {
    return A{};
  } else if constexpr (kind_of<A> < kind_of<B>) {
    return promote_arrays<B, A>();
  } else if constexpr (is_complex<A>) {
    return complex_t<decltype(promote_arrays<real_t<A>, real_t<B>>())>{};
  } else if constexpr (is_floating<A> && !is_floating<B>) {
    return promote_arrays<A, std::conditional_t<sizeof(B) == 1, A, floating_t<B>>>();
  } else if constexpr (is_short_float<A> && is_short_float<B>) {
    return float{};
  } else if constexpr (is_floating<A> || std::is_signed_v<A> == std::is_signed_v<B>) {
    return std::conditional_t<(sizeof(A) >= sizeof(B)), A, B>{};
  } else if constexpr (std::is_unsigned_v<A>) {
    return promote_arrays<B, A>();
  } else if constexpr (sizeof(A) > sizeof(B)) {
    return A{};
  } else if constexpr (sizeof(B) == 8) {
    return double{};
  } else {
    return std::make_signed_t<unsigned_of<2 * sizeof(B)>>{};
  }
}

/// A scalar that has no array of its kind to adopt: integers count as int64, as in NumPy.
template <class T>
using unadopted_t =
    std::conditional_t<kind_of<T> == number_kind::integer && !std::is_same_v<T, std::uint64_t>,
                       std::int64_t, T>;

template <class A, class B>
constexpr auto promote() {
  using a = strong_t<A>;
  using b = strong_t<B>;
  if constexpr (is_weak<A> && is_weak<B> && kind_of<a> != kind_of<b>) {
    return std::conditional_t<(kind_of<a> > kind_of<b>), A, B>{};
  } else if constexpr (is_weak<A> && is_weak<B>) {
    return weak<std::conditional_t<(sizeof(a) >= sizeof(b)), a, b>>{};
  } else if constexpr (is_weak<A>) {
    return promote<B, A>();
  } else if constexpr (is_weak<B> && is_floating<a> && is_complex<b>) {
    return complex_t<a>{};
  } else if constexpr (is_weak<B>) {
    return std::conditional_t<(kind_of<b> <= kind_of<a>), a, unadopted_t<b>>{};
  } else {
    return promote_arrays<A, B>();
  }
}

// nvcc 12.2 spells an inherited `type` by its base, even in users' code, and g++ then refuses it.
template <class A, class... Rest>
struct promoted {
  using type = std::conditional_t<is_weak<A>, unadopted_t<strong_t<A>>, A>;
};
template <class A, class B, class... Rest>
struct promoted<A, B, Rest...> : promoted<decltype(promote<A, B>()), Rest...> {};

/// The type that element types and weak scalars have in common.
template <class... Types>
using promoted_t = typename promoted<Types...>::type;

}  // namespace detail

/// The element type of a sum of arrays of A and B.
template <element A, element B>
using result_type_t = detail::promoted_t<A, B>;

/// NumPy's "safe" casting: whether From promotes to To.
template <element From, element To>
inline constexpr bool can_cast_v = std::is_same_v<result_type_t<To, From>, To>;

}  // namespace GPUARRAY_NAMESPACE
