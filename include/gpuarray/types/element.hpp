#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <gpuarray/types/half.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

template <class T>
inline constexpr bool is_short_float = std::is_same_v<T, half> || std::is_same_v<T, bfloat16>;

template <class T>
inline constexpr bool is_floating = std::is_floating_point_v<T> || is_short_float<T>;

}  // namespace detail

/// What an array can hold.
template <class T>
concept element = std::is_same_v<T, std::remove_cv_t<T>> &&
                  (std::is_integral_v<T> || detail::is_floating<T>) && sizeof(T) <= 8;

namespace detail {

enum class number_kind : std::uint8_t { boolean, integer, floating };

template <class T>
inline constexpr number_kind kind_of = std::is_same_v<T, bool> ? number_kind::boolean
                                       : is_floating<T>        ? number_kind::floating
                                                               : number_kind::integer;

/// Assignment narrows within a kind or moves up one; the way down needs astype.
template <class From, class To>
inline constexpr bool assignable = kind_of<From> <= kind_of<To>;

/// The type in which expressions of T are computed.
template <class T>
using compute_t = std::conditional_t<is_short_float<T>, float, T>;

template <std::size_t Bytes>
using unsigned_of = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

// Variables, because device code may not call numeric_limits.
template <class T>
inline constexpr T highest =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                         : std::numeric_limits<T>::max();
template <class T>
inline constexpr T lowest =
    std::numeric_limits<T>::has_infinity ? static_cast<T>(-std::numeric_limits<double>::infinity())
                                         : std::numeric_limits<T>::min();

/// static_cast, except that floating to integer saturates and turns NaN into 0.
template <class To, class From>
GPUARRAY_FN To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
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
  constexpr const char* names[3][4] = {{"uint8", "uint16", "uint32", "uint64"},
                                       {"int8", "int16", "int32", "int64"},
                                       {"", "float16", "float32", "float64"}};
  if (std::is_same_v<T, bool>) return "bool";
  if (std::is_same_v<T, bfloat16>) return "bfloat16";
  return names[is_floating<T> ? 2 : int{std::is_signed_v<T>}][__builtin_ctz(sizeof(T))];
}

}  // namespace detail
}  // namespace GPUARRAY_NAMESPACE
