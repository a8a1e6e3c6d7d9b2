#pragma once

#include <limits>
#include <type_traits>

#include <gpuarray/types/element_traits.hpp>

namespace GPUARRAY_NAMESPACE {

/// What an array can hold.
template <class T>
concept element = requires { detail::element_traits<T>::kind; };

template <class Real>
class device_complex;

namespace detail {

template <class T>
using host_t = typename forms_of<T>::host;
template <class T>
using stored_t = typename forms_of<T>::stored;
template <class T>
using real_t = typename forms_of<T>::part;

template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, real_t<T>>;

/// What moves the bits of a T, so that all types of one size share the code.
template <class T>
using bits_t = typename std::conditional_t<(sizeof(T) > 8), std::type_identity<stored_t<T>>,
                                           unsigned_of_size<sizeof(T)>>::type;

template <class T>
inline constexpr number_kind kind_of = element_traits<T>::kind;

template <class T>
inline constexpr bool is_floating = kind_of<T> == number_kind::floating;

template <class T>
inline constexpr bool is_inexact = kind_of<T> >= number_kind::floating;

template <class T>
GPUARRAY_FN constexpr void check_ordered() {
  static_assert(!is_complex<T>,
                "gpuarray: complex numbers have no order; compare ga::abs(z) or ga::real(z)");
}

/// Assignment narrows within a kind or moves up one; the way down needs astype.
template <class From, class To>
inline constexpr bool assignable = kind_of<From> <= kind_of<To>;

/// True, or else a compile error that says what to do.
template <class From, class To>
constexpr bool check_assignable() {
  static_assert(assignable<From, To> || !is_complex<From>,
                "gpuarray: a real array cannot hold complex numbers; write ga::real(z) or "
                "ga::abs(z), or make the array complex");
  static_assert(assignable<From, To> || is_complex<From>,
                "gpuarray: this would drop values (floating to integer, or a number to bool); "
                "write e.astype<T>(), or cast the scalar, if that is meant");
  return assignable<From, To>;
}

/// The type in which expressions of T are computed.
template <class T>
using compute_t = typename element_traits<T>::compute_type;

template <class T>
inline constexpr bool is_short_float = !std::is_same_v<stored_t<T>, compute_t<T>>;

// Variables, because device code may not call numeric_limits.
template <class T>
inline constexpr T highest =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                         : std::numeric_limits<T>::max();
template <class T>
inline constexpr T lowest =
    std::numeric_limits<T>::has_infinity ? static_cast<T>(-std::numeric_limits<double>::infinity())
                                         : std::numeric_limits<T>::min();
template <class Format>
inline constexpr short_float<Format> lowest<short_float<Format>>{
    from_bits{}, 0x8000 | highest<short_float<Format>>.bits};

template <class To, class From>
GPUARRAY_FN To convert_complex(From value);

/// static_cast, except that floating to integer saturates and turns NaN into 0.
template <class To, class From>
GPUARRAY_FN To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_complex<To> || is_complex<From>) {
    return convert_complex<To>(value);
  } else if constexpr (is_short_float<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (is_floating<From> && kind_of<To> == number_kind::integer) {
    if (value >= static_cast<From>(highest<To>)) return highest<To>;
    if (value <= static_cast<From>(lowest<To>)) return lowest<To>;
    return value == value ? static_cast<To>(value) : To{0};
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
  }
}

/// NumPy's name for T.
template <element T>
constexpr const char* dtype_name() {
  return element_traits<T>::name;
}

}  // namespace detail
}  // namespace GPUARRAY_NAMESPACE
