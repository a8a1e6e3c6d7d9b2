#pragma once

#include <cmath>
#include <limits>

#include <gpuarray/formula/complex_arithmetic.hpp>

// The elementary functions of <complex>, for `device_complex`. Thrust's would need the toolkit's
// headers at run time. The formulas are from Kahan's "Branch cuts for complex elementary
// functions", and zeros, infinities and NaNs give what Annex G of the C standard says.
namespace GPUARRAY_NAMESPACE {
namespace detail::arithmetic {

// NOLINTBEGIN(modernize-use-std-numbers): device code may not read those
template <class R>
inline constexpr R log_of_2 = static_cast<R>(0.6931471805599453);
template <class R>
inline constexpr R log_of_10 = static_cast<R>(2.302585092994046);
// NOLINTEND(modernize-use-std-numbers)

/// Beyond this size, adding 1 changes nothing.
template <class R>
inline constexpr R beyond_one = 4 / std::numeric_limits<R>::epsilon();

/// Up to here `exp` is finite, with some room.
template <class R>
inline constexpr R safe_power = sizeof(R) == 4 ? 80 : 700;

template <class R>
GPUARRAY_FN bool is_bounded(R x) {
  return std::fabs(x) < highest<R>;
}

/// A part that is NaN is ignored.
template <class R>
GPUARRAY_FN R largest_part(device_complex<R> z) {
  return std::fmax(std::fabs(z.real()), std::fabs(z.imag()));
}

/// A power of two, whose square brings `z` away from overflow and from subnormals.
template <class R>
GPUARRAY_FN R root_of_safe_scale(device_complex<R> z) {
  constexpr R far = static_cast<R>(sizeof(R) == 4 ? 0x1p100 : 0x1p1000);
  const R size = largest_part(z);
  return size > far ? R{0.5} : size < 1 / far ? R{0x1p30} : R{1};
}

/// Exchanging the parts turns a hyperbolic function into its circular one, and back.
template <class R>
GPUARRAY_FN device_complex<R> swapped(device_complex<R> z) {
  return {z.imag(), z.real()};
}

/// `exp(x) * factor`, which may be finite where `exp(x)` is not.
template <class R>
GPUARRAY_FN R exp_times(R x, R factor) {
  if (!(x > safe_power<R>)) return std::exp(x) * factor;
  const R quarter = std::exp(x / 4);
  return factor * quarter * quarter * quarter * quarter;
}

/// `sinh(x) * a` and `cosh(x) * b`.
template <class R>
GPUARRAY_FN device_complex<R> hyperbolic_times(R x, R a, R b) {
  const R size = std::fabs(x);
  if (!(size > safe_power<R>)) return {std::sinh(x) * a, std::cosh(x) * b};
  const R quarter = std::exp(size / 4);
  const auto grown = [&](R factor) { return factor * quarter * quarter * quarter * (quarter / 2); };
  return {grown(x < 0 ? -a : a), grown(b)};
}

template <class R>
GPUARRAY_FN R log_of_size(device_complex<R> z) {
  const R large = largest_part(z);
  if (large > static_cast<R>(0.7) && large < static_cast<R>(1.4)) {
    // Near the unit circle the squares cancel the 1, so their rounding errors count too.
    const R small = large == std::fabs(z.real()) ? z.imag() : z.real();
    const R first = large * large;
    const R second = small * small;
    const R errors = std::fma(large, large, -first) + std::fma(small, small, -second);
    // The 1 is split between the squares, so that both differences are exact.
    const R share = second < R{0.25} ? R{0} : R{0.5};
    const R excess = unfused_sum(first, share - 1) + unfused_sum(second, -share);
    return std::log1p(excess + errors) / 2;
  }
  const R root = root_of_safe_scale(z);
  const R size = std::log(hypot(z.real() * root * root, z.imag() * root * root));
  return root == 1 ? size : size - 2 * std::log(root);
}

}  // namespace detail::arithmetic

template <class R>
GPUARRAY_FN device_complex<R> proj(device_complex<R> z) {
  if (detail::arithmetic::largest_part(z) != detail::highest<R>) return z;
  return {detail::highest<R>, std::copysign(R{0}, z.imag())};
}

template <class R>
GPUARRAY_FN device_complex<R> sqrt(device_complex<R> z) {
  using namespace detail::arithmetic;
  const R y = z.imag();
  if (std::fabs(y) == detail::highest<R> || (z.real() == 0 && y == 0)) return {std::fabs(y), y};
  const R root = root_of_safe_scale(z);
  const R x = std::fabs(z.real()) * root * root;
  const R larger = std::sqrt((x + detail::arithmetic::hypot(x, y * root * root)) / 2) / root;
  const R smaller = y / (2 * larger);
  if (z.real() < 0) return {std::fabs(smaller), std::copysign(larger, y)};
  return {larger, smaller};
}

template <class R>
GPUARRAY_FN device_complex<R> exp(device_complex<R> z) {
  using namespace detail::arithmetic;
  const R x = z.real();
  const R y = z.imag();
  if (y == 0) return {std::exp(x), y};
  if (!is_bounded(y) && x == detail::highest<R>) return {x, NAN};
  if (!is_bounded(y) && x == detail::lowest<R>) return {0, std::copysign(R{0}, y)};
  return {exp_times(x, std::cos(y)), exp_times(x, std::sin(y))};
}

template <class R>
GPUARRAY_FN device_complex<R> log(device_complex<R> z) {
  return {detail::arithmetic::log_of_size(z), std::atan2(z.imag(), z.real())};
}

template <class R>
GPUARRAY_FN device_complex<R> sinh(device_complex<R> z) {
  using namespace detail::arithmetic;
  const R x = z.real();
  const R y = z.imag();
  if (y == 0) return {std::sinh(x), y};
  if (!is_bounded(y) && (x == 0 || !is_bounded(x))) return {x == 0 ? x : std::fabs(x), NAN};
  return hyperbolic_times(x, std::cos(y), std::sin(y));
}

template <class R>
GPUARRAY_FN device_complex<R> cosh(device_complex<R> z) {
  using namespace detail::arithmetic;
  const R x = z.real();
  const R y = z.imag();
  if (y == 0) return {std::cosh(x), std::copysign(R{1}, x) * y};
  if (!is_bounded(y) && x == 0) return {NAN, 0};
  if (!is_bounded(y) && !is_bounded(x)) return {std::fabs(x), NAN};
  return swapped(hyperbolic_times(x, std::sin(y), std::cos(y)));
}

template <class R>
GPUARRAY_FN device_complex<R> tanh(device_complex<R> z) {
  using namespace detail::arithmetic;
  const R x = z.real();
  const R y = z.imag();
  if (y == 0) return {std::tanh(x), y};
  if (!is_bounded(y)) {
    if (std::fabs(x) == detail::highest<R>) return {std::copysign(R{1}, x), std::copysign(R{0}, y)};
    return {x == 0 ? x : R{NAN}, NAN};
  }
  if (std::fabs(x) > (sizeof(R) == 4 ? 11 : 22)) {  // from where the real part rounds to 1
    const R decay = std::exp(-std::fabs(x));
    return {std::copysign(R{1}, x), 4 * std::sin(y) * std::cos(y) * decay * decay};
  }
  const R tangent = std::tan(y);
  const R sine = std::sinh(x);
  const R scaled_sine = (1 + tangent * tangent) * sine;
  const R divisor = 1 + scaled_sine * sine;
  return {scaled_sine * std::sqrt(1 + sine * sine) / divisor, tangent / divisor};
}

template <class R>
GPUARRAY_FN device_complex<R> asin(device_complex<R> z) {
  using namespace detail::arithmetic;
  const R x = z.real();
  const R y = z.imag();
  if (x == 0) return {x, std::asinh(y)};
  if (largest_part(z) > beyond_one<R>) {
    return {std::atan2(x, std::fabs(y)), std::copysign(log_of_size(z) + log_of_2<R>, y)};
  }
  const auto below = gpuarray::sqrt(device_complex<R>(1 - x, -y));
  const auto above = gpuarray::sqrt(device_complex<R>(1 + x, y));
  return {std::atan2(x, below.real() * above.real() - below.imag() * above.imag()),
          std::asinh(below.real() * above.imag() - below.imag() * above.real())};
}

template <class R>
GPUARRAY_FN device_complex<R> acos(device_complex<R> z) {
  using namespace detail::arithmetic;
  const R x = z.real();
  const R y = z.imag();
  const R imaginary = -gpuarray::asin(z).imag();
  if (x == 0) return {pi<R> / 2, imaginary};
  if (largest_part(z) > beyond_one<R>) return {std::atan2(std::fabs(y), x), imaginary};
  const auto below = gpuarray::sqrt(device_complex<R>(1 - x, -y));
  const auto above = gpuarray::sqrt(device_complex<R>(1 + x, y));
  return {2 * std::atan2(below.real(), above.real()), imaginary};
}

template <class R>
GPUARRAY_FN device_complex<R> atanh(device_complex<R> z) {
  using namespace detail::arithmetic;
  const R x = std::fabs(z.real());
  const R y = z.imag();
  if (x == 0) return {z.real(), std::atan(y)};
  if (largest_part(z) > beyond_one<R>) {
    const R half_size = detail::arithmetic::hypot(x / 2, y / 2);
    const R inverse = half_size == detail::highest<R> ? 0 : x / 4 / half_size / half_size;
    const bool has_angle = y == y && (x == x || !is_bounded(y));
    return {std::copysign(inverse, z.real()), has_angle ? std::copysign(pi<R> / 2, y) : R{NAN}};
  }
  const R to_pole = detail::arithmetic::hypot(1 - x, y);
  const R real = to_pole < 1 / beyond_one<R> ? (log_of_2<R> - std::log(to_pole)) / 2
                                             : std::log1p(4 * x / to_pole / to_pole) / 4;
  return {std::copysign(real, z.real()), std::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

template <class R>
GPUARRAY_FN device_complex<R> acosh(device_complex<R> z) {
  const device_complex<R> angle = gpuarray::acos(z);
  const R side = z.imag() == z.imag() ? z.imag() : R{1};
  return {std::fabs(angle.imag()), std::copysign(angle.real(), side)};
}

template <class R>
GPUARRAY_FN device_complex<R> cos(device_complex<R> z) {
  return gpuarray::cosh(device_complex<R>(-z.imag(), z.real()));
}

#define GPUARRAY_BY_SWAPPING(name, other)                   \
  template <class R>                                        \
  GPUARRAY_FN device_complex<R> name(device_complex<R> z) { \
    using detail::arithmetic::swapped;                      \
    return swapped(gpuarray::other(swapped(z)));            \
  }

GPUARRAY_BY_SWAPPING(sin, sinh)
GPUARRAY_BY_SWAPPING(tan, tanh)
GPUARRAY_BY_SWAPPING(asinh, asin)
GPUARRAY_BY_SWAPPING(atan, atanh)

#undef GPUARRAY_BY_SWAPPING

}  // namespace GPUARRAY_NAMESPACE
