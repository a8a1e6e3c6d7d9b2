#pragma once

// NVRTC has no standard library, so every standard header that device code includes stands for this
// one. It holds only what that code uses. libcu++ would add a second to each compilation, and would
// have to be on the machine. NVRTC itself has `std::move`, `std::forward` and `initializer_list`.

#define INT32_MAX 2147483647
#define INT64_MAX 9223372036854775807L

// NVRTC 12.2 has no built-in for NaN, infinity or a cast of bits. It folds a division by zero, but
// only in a constant. Elsewhere the GPU would divide, and choose the NaN's sign.
#define NAN (float{std::positive_nan})
#define __builtin_bit_cast(To, from) std::with_bits_of<To>(from)

namespace std {

// <cstddef> and <cstdint>, as on 64-bit Linux.
using size_t = unsigned long;
using ptrdiff_t = long;
using intptr_t = long;
using uintptr_t = unsigned long;
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
enum class byte : unsigned char {};

inline constexpr float positive_nan = -(0.0F / 0.0F);

template <class To, class From>
To with_bits_of(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// clang-format off
// <type_traits>
template <class T> struct type_identity { using type = T; };
template <class T> using type_identity_t = typename type_identity<T>::type;

template <bool, class A, class> struct conditional : type_identity<A> {};
template <class A, class B> struct conditional<false, A, B> : type_identity<B> {};
template <bool First, class A, class B> using conditional_t = typename conditional<First, A, B>::type;

template <class T> struct remove_const : type_identity<T> {};
template <class T> struct remove_const<const T> : type_identity<T> {};
template <class T> using remove_const_t = typename remove_const<T>::type;
template <class T> using remove_cv_t = remove_const_t<T>;
template <class T> struct remove_cvref : remove_const<T> {};
template <class T> struct remove_cvref<T&> : remove_const<T> {};
template <class T> struct remove_cvref<T&&> : remove_const<T> {};
template <class T> using remove_cvref_t = typename remove_cvref<T>::type;

template <class T> T&& declval();
template <class A, class B> using common_type_t = remove_cvref_t<decltype(true ? declval<A>() : declval<B>())>;

template <class A, class B> inline constexpr bool is_same_v = false;
template <class T> inline constexpr bool is_same_v<T, T> = true;
template <class T> inline constexpr bool is_class_v = __is_class(T);
template <class Base, class T> inline constexpr bool is_base_of_v = __is_base_of(Base, T);

template <class T, class... Ts> inline constexpr bool is_among = (is_same_v<remove_cv_t<T>, Ts> || ...);
template <class T> inline constexpr bool is_floating_point_v = is_among<T, float, double>;
template <class T> inline constexpr bool is_integral_v =
    is_among<T, bool, char, wchar_t, char8_t, char16_t, char32_t, signed char, short, int, long, long long,
             unsigned char, unsigned short, unsigned, unsigned long, unsigned long long>;
template <class T> inline constexpr bool is_arithmetic_v = is_integral_v<T> || is_floating_point_v<T>;
template <class T> inline constexpr bool is_signed_v = false;
template <class T> requires is_arithmetic_v<T> inline constexpr bool is_signed_v<T> = T(-1) < T(1);
template <class T> inline constexpr bool is_unsigned_v = is_integral_v<T> && !is_signed_v<T>;

template <class T, class One, class Two, class Four, class Long, class LongLong>
using of_same_rank = conditional_t<sizeof(T) == 1, One, conditional_t<sizeof(T) == 2, Two,
    conditional_t<sizeof(T) == 4, Four, conditional_t<is_among<T, long, unsigned long>, Long, LongLong>>>>;
template <class T> using make_signed_t = of_same_rank<T, int8_t, int16_t, int32_t, int64_t, long long>;
template <class T> using make_unsigned_t = of_same_rank<T, uint8_t, uint16_t, uint32_t, uint64_t, unsigned long long>;

// <utility>
template <class T, T... I> struct integer_sequence {};
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <size_t... I, size_t... J> index_sequence<I..., (sizeof...(I) + J)...> joined(index_sequence<I...>, index_sequence<J...>);
template <size_t N> struct indices_below {
  using type = decltype(joined(typename indices_below<N / 2>::type{}, typename indices_below<N - N / 2>::type{}));
};
template <> struct indices_below<0> : type_identity<index_sequence<>> {};
template <> struct indices_below<1> : type_identity<index_sequence<0>> {};
template <size_t N> using make_index_sequence = typename indices_below<N>::type;
template <class... Ts> using index_sequence_for = make_index_sequence<sizeof...(Ts)>;

// <limits>
template <class T> struct numeric_limits {
  static constexpr bool has_infinity = false;
  static constexpr T infinity() { return 0; }
  static constexpr T min() { return is_signed_v<T> ? -max() - 1 : 0; }
  static constexpr T max() { return T(~0UL >> (64 - 8 * sizeof(T) + is_signed_v<T>)); }
};
template <class T> requires is_floating_point_v<T> struct numeric_limits<T> {
  static constexpr bool is_single = sizeof(T) == 4;
  static constexpr bool has_infinity = true;
  static constexpr int digits = is_single ? 24 : 53;
  static constexpr int min_exponent = is_single ? -125 : -1021;
  static constexpr int max_exponent = is_single ? 128 : 1024;
  static constexpr T infinity() { return T(1.0F / 0.0F); }
  static constexpr T quiet_NaN() { return T(NAN); }
  static constexpr T epsilon() { return T(is_single ? 0x1p-23 : 0x1p-52); }
  static constexpr T min() { return T(is_single ? 0x1p-126 : 0x1p-1022); }
  static constexpr T max() { return T(is_single ? 0x1.fffffep127 : 0x1.fffffffffffffp1023); }
};

// <numbers>
namespace numbers {
inline constexpr double ln2 = 0.6931471805599453;
inline constexpr double log2e = 1.4426950408889634;
}  // namespace numbers

// <cmath>. NVRTC has the overloads for `float` and `double` at file scope. Its `isfinite`, `isinf`,
// `isnan` and `signbit` give `int`, not `bool`.
using ::abs, ::acos, ::acosh, ::asin, ::asinh, ::atan, ::atan2, ::atanh, ::cbrt, ::ceil, ::copysign,
      ::cos, ::cosh, ::erf, ::erfc, ::exp, ::exp2, ::expm1, ::fabs, ::floor, ::fma, ::fmax, ::fmin,
      ::fmod, ::frexp, ::hypot, ::isfinite, ::isinf, ::isnan, ::ldexp, ::lgamma, ::log, ::log10, ::log1p,
      ::log2, ::nextafter, ::pow, ::remainder, ::rint, ::round, ::signbit, ::sin, ::sinh, ::sqrt, ::tan,
      ::tanh, ::tgamma, ::trunc;

// <complex>. Device code takes its bytes, and computes with `device_complex`.
template <class R> struct complex {
  R parts[2];
  constexpr R real() const { return parts[0]; }
  constexpr R imag() const { return parts[1]; }
};
// clang-format on

}  // namespace std
