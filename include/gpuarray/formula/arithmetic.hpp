#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <gpuarray/formula/extrema.hpp>
#include <gpuarray/formula/hypot.hpp>
#include <gpuarray/formula/rounding.hpp>
#include <gpuarray/types/promotion.hpp>

// Arithmetic on single values, where NumPy's differs from that of C++ or C++ leaves it undefined.
namespace GPUARRAY_NAMESPACE::detail::arithmetic {

/// Integers become unsigned, and too wide to be promoted to int, so that they wrap.
template <class T>
GPUARRAY_DEVICE auto wrapping(T x) {
  if constexpr (std::is_integral_v<T>) {
    return convert<unsigned_of<(sizeof(T) < 4 ? 4 : sizeof(T))>>(x);
  } else {
    return x;
  }
}

template <class T>
GPUARRAY_DEVICE bool is_negative([[maybe_unused]] T x) {
  if constexpr (std::is_signed_v<T>) {
    return x < 0;
  } else {
    return false;
  }
}

template <class T>
GPUARRAY_DEVICE bool is_nan([[maybe_unused]] T x) {
  if constexpr (std::is_floating_point_v<T> || is_complex<T>) {
    return x != x;  // NOLINT(misc-redundant-expression)
  } else {
    return false;
  }
}

template <class T>
GPUARRAY_DEVICE T negate(T x) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(0U - wrapping(x));
  } else {
    return -x;
  }
}

template <class T>
GPUARRAY_DEVICE auto add(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    return wrapping(x) + wrapping(y);
  } else if constexpr (is_complex<T>) {
    return x + y;
  } else {
    return unfused_sum(x, y);
  }
}

template <class T>
GPUARRAY_DEVICE T absolute(T x) {
  if constexpr (std::is_integral_v<T>) {
    return is_negative(x) ? negate(x) : x;
  } else {
    return std::fabs(x);
  }
}

template <class T>
GPUARRAY_DEVICE T sign(T x) {
  return is_nan(x) ? x : static_cast<T>(int{x > T{0}} - int{is_negative(x)});
}

/// Exact for any two integer types.
template <class A, class B>
GPUARRAY_DEVICE bool less(A a, B b) {
  if constexpr (std::is_signed_v<A> == std::is_signed_v<B>) {
    return convert<promoted_t<A, B>>(a) < convert<promoted_t<A, B>>(b);
  } else {
    using bits = decltype(wrapping(a) + wrapping(b));
    return is_negative(a) || (!is_negative(b) && convert<bits>(a) < convert<bits>(b));
  }
}

template <class A, class B>
GPUARRAY_DEVICE bool equal(A a, B b) {
  if constexpr (std::is_signed_v<A> == std::is_signed_v<B>) {
    return convert<promoted_t<A, B>>(a) == convert<promoted_t<A, B>>(b);
  } else {
    return !less(a, b) && !less(b, a);
  }
}

template <class T>
struct division {
  T quotient;
  T remainder;
};

/// Rounds the quotient down, so that the remainder has the sign of `b`.
template <class T>
GPUARRAY_DEVICE division<T> divide_down(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (b == 0) return {0, 0};
    if (is_negative(b) && b == static_cast<T>(-1)) return {negate(a), 0};  // the lowest would trap
    const division<T> toward_zero{static_cast<T>(a / b), static_cast<T>(a % b)};
    if (toward_zero.remainder == 0 || is_negative(a) == is_negative(b)) return toward_zero;
    return {static_cast<T>(toward_zero.quotient - 1), static_cast<T>(toward_zero.remainder + b)};
  } else {
    const T exact = std::fmod(a, b);
    if (b == 0) return {a / b, exact};
    const bool crosses = exact != 0 && (exact < 0) != (b < 0);
    // A whole number but for the rounding of the division. As in NumPy, a tie goes down.
    const T nearly = unfused_sum(a, -exact) / b - (crosses ? T{1} : T{0});
    const T below = std::floor(nearly);
    const T quotient = nearly - below > T{0.5} ? below + 1 : below;
    return {quotient != 0 ? quotient : std::copysign(T{0}, a / b),
            exact != 0 ? exact + (crosses ? b : T{0}) : std::copysign(T{0}, b)};
  }
}

/// Has the sign of `a`.
template <class T>
GPUARRAY_DEVICE T truncated_remainder(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return b == 0 || absolute(b) == 1 ? T{0} : static_cast<T>(a % b);  // the lowest % -1 would trap
  } else {
    return std::fmod(a, b);
  }
}

template <class T>
GPUARRAY_DEVICE T reciprocal(T x) {
  if constexpr (std::is_integral_v<T>) {
    return absolute(x) == 1 ? x : T{0};
  } else {
    return 1 / x;
  }
}

template <class T>
GPUARRAY_DEVICE T power(T base, T exponent) {
  if constexpr (std::is_integral_v<T>) {
    // A negative power truncates to 0 unless the base is 1 or -1, for which only its parity counts.
    if (is_negative(exponent) && absolute(base) != 1) return 0;
    auto result = wrapping(T{1});
    auto factor = wrapping(base);
    for (auto rest = convert<std::make_unsigned_t<T>>(exponent); rest != 0; rest /= 2) {
      if (rest % 2 != 0) result *= factor;
      factor *= factor;
    }
    return static_cast<T>(result);
  } else {
    // Squares and cubes are the commonest powers, and many times faster as products.
    if (exponent == 2) return base * base;
    return exponent == 3 ? base * base * base : real_power(base, exponent);
  }
}

/// A count that is negative or too large shifts every bit out.
template <class T>
GPUARRAY_DEVICE T shift_left(T x, T count) {
  return wrapping(count) < 8 * sizeof(T) ? static_cast<T>(wrapping(x) << count) : T{0};
}

template <class T>
GPUARRAY_DEVICE T shift_right(T x, T count) {
  return static_cast<T>(wrapping(count) < 8 * sizeof(T) ? x >> count : is_negative(x) ? ~T{0} : 0);
}

template <class T>
GPUARRAY_DEVICE T invert(T x) {
  if constexpr (std::is_same_v<T, bool>) {
    return !x;
  } else {
    return static_cast<T>(~x);
  }
}

/// Integers are whole already, and may be too large for `round` to see exactly.
template <class T, class Round>
GPUARRAY_DEVICE T whole(T x, [[maybe_unused]] Round round) {
  if constexpr (std::is_integral_v<T>) {
    return x;
  } else {
    return round(x);
  }
}

template <class T>
GPUARRAY_DEVICE T log_add_exp(T x, T y) {
  const T gap = x == y ? T{0} : std::fabs(add(x, -y));  // equal infinities would give NaN
  return add(maximum(x, y), std::log1p(std::exp(-gap)));
}

// NOLINTBEGIN(modernize-use-std-numbers): core.hpp does without <numbers> on the GPU
template <class T>
inline constexpr T pi = static_cast<T>(3.141592653589793);
// NOLINTEND(modernize-use-std-numbers)

template <class T>
GPUARRAY_DEVICE T sinc(T x) {
  const T angle = pi<T> * x;
  return angle == 0 ? T{1} : std::sin(angle) / angle;
}

/// The tanh approximation, with 1 + tanh(u) as 2 / (1 + exp(-2u)), which does not cancel.
template <class T>
GPUARRAY_DEVICE T gelu(T x) {
  constexpr auto linear = static_cast<T>(-2 * 0.7978845608028654);
  constexpr auto cubic = static_cast<T>(-2 * 0.7978845608028654 * 0.044715);
  return (x == lowest<T> ? T{-1} : x) / (1 + std::exp(x * (linear + cubic * x * x)));
}

}  // namespace GPUARRAY_NAMESPACE::detail::arithmetic
