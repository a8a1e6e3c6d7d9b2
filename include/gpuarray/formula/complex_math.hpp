#pragma once

#include <cmath>

#include <gpuarray/formula/complex_functions.hpp>

// The parts, powers and other functions of `device_complex` that follow from the elementary ones.
namespace GPUARRAY_NAMESPACE {

template <class R>
GPUARRAY_FN constexpr R real(device_complex<R> z) {
  return z.real();
}

template <class R>
GPUARRAY_FN constexpr R imag(device_complex<R> z) {
  return z.imag();
}

template <class R>
GPUARRAY_FN constexpr device_complex<R> conj(device_complex<R> z) {
  return {z.real(), -z.imag()};
}

template <class R>
GPUARRAY_FN R abs(device_complex<R> z) {
  return detail::arithmetic::hypot(z.real(), z.imag());
}

template <class R>
GPUARRAY_FN R arg(device_complex<R> z) {
  return std::atan2(z.imag(), z.real());
}

/// The square of `abs`, as in <complex>.
template <class R>
GPUARRAY_FN R norm(device_complex<R> z) {
  return detail::arithmetic::unfused_sum(z.real() * z.real(), z.imag() * z.imag());
}

namespace detail::arithmetic {

/// Unlike a complex product, it turns no infinity into NaN.
template <class R>
GPUARRAY_FN device_complex<R> scaled(device_complex<R> z, R factor) {
  return {z.real() * factor, z.imag() * factor};
}

/// As in NumPy, a small whole power is a product, and so exact where that is.
template <class R>
GPUARRAY_FN device_complex<R> complex_power(device_complex<R> base, device_complex<R> exponent) {
  if (exponent == 0) return {1};
  if (base == 0) return exponent.real() > 0 ? R{0} : device_complex<R>(NAN, NAN);
  const R count = std::fabs(exponent.real());
  if (exponent.imag() != 0 || !(count < 100) || count != std::floor(count)) {
    return gpuarray::exp(exponent * gpuarray::log(base));
  }
  auto rest = static_cast<int>(count);
  for (; rest % 2 == 0; rest /= 2) base *= base;
  device_complex<R> result = base;
  while ((rest /= 2) != 0) {
    base *= base;
    if (rest % 2 != 0) result *= base;
  }
  return exponent.real() < 0 ? 1 / result : result;
}

template <class R>
GPUARRAY_FN device_complex<R> complex_sign(device_complex<R> z) {
  const R size = gpuarray::abs(z);
  if (size != highest<R>)
    return size == 0 ? R{0} : device_complex<R>(z.real() / size, z.imag() / size);
  if (std::fabs(z.real()) == std::fabs(z.imag())) return {NAN, NAN};
  if (std::fabs(z.real()) == size) return {std::copysign(R{1}, z.real())};
  return {0, std::copysign(R{1}, z.imag())};
}

template <class R>
GPUARRAY_FN device_complex<R> complex_expm1(device_complex<R> z) {
  if (!(std::fabs(z.real()) < 1)) return gpuarray::exp(z) - 1;
  const R half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
          std::exp(z.real()) * std::sin(z.imag())};
}

template <class R>
GPUARRAY_FN device_complex<R> complex_log1p(device_complex<R> z) {
  const device_complex<R> shifted(1 + z.real(), z.imag());
  if (!(gpuarray::norm(z) < R{0.25})) return gpuarray::log(shifted);
  return {std::log1p(z.real() * (2 + z.real()) + z.imag() * z.imag()) / 2, gpuarray::arg(shifted)};
}

}  // namespace detail::arithmetic

template <class R>
GPUARRAY_FN device_complex<R> log10(device_complex<R> z) {
  return detail::arithmetic::scaled(gpuarray::log(z), 1 / detail::arithmetic::log_of_10<R>);
}

template <class A, class B>
  requires detail::complex_pair<A, B>
GPUARRAY_FN auto pow(A base, B exponent) {
  using common = detail::common_complex<A, B>;
  return detail::arithmetic::complex_power(detail::convert<common>(base),
                                           detail::convert<common>(exponent));
}

}  // namespace GPUARRAY_NAMESPACE
