#pragma once

#include <cmath>
#include <type_traits>

#include <gpuarray/formula/arithmetic.hpp>
#include <gpuarray/types/complex.hpp>

// The operators of `device_complex`. They round as NumPy's do, the same in every kernel.
namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Two numbers, of which one or both are a `device_complex`.
template <class A, class B>
concept complex_pair = element<A> && element<B> && (is_complex<A> || is_complex<B>) &&
                       (!std::is_same_v<A, host_t<A>> || !std::is_same_v<B, host_t<B>>);

/// A real number takes the precision of the complex one beside it.
template <class T>
using yielding_t = std::conditional_t<is_complex<T>, T, weak<T>>;
template <class A, class B>
using common_complex = stored_t<promoted_t<yielding_t<A>, yielding_t<B>>>;

namespace arithmetic {

template <class R>
GPUARRAY_FN device_complex<R> complex_sum(device_complex<R> z, device_complex<R> w) {
  return {unfused_sum(z.real(), w.real()), unfused_sum(z.imag(), w.imag())};
}

/// With no multiply-add, a number times its conjugate is exactly real.
template <class R>
GPUARRAY_FN device_complex<R> complex_product(device_complex<R> z, device_complex<R> w) {
  return {unfused_sum(z.real() * w.real(), -(z.imag() * w.imag())),
          unfused_sum(z.real() * w.imag(), z.imag() * w.real())};
}

/// Smith's method, which squares nothing, so that only the largest operands overflow on the way.
template <class R>
GPUARRAY_FN device_complex<R> complex_quotient(device_complex<R> z, device_complex<R> w) {
  // Turning both by a right angle makes the divisor's real part its larger one.
  if (std::fabs(w.real()) < std::fabs(w.imag())) {
    z = {z.imag(), -z.real()};
    w = {w.imag(), -w.real()};
  }
  if (w.real() == 0 && w.imag() == 0) return {z.real() * highest<R>, z.imag() * highest<R>};
  const R ratio = w.imag() / w.real();
  const R size = unfused_sum(w.real(), w.imag() * ratio);
  return {unfused_sum(z.real(), z.imag() * ratio) / size,
          unfused_sum(z.imag(), -(z.real() * ratio)) / size};
}

}  // namespace arithmetic
}  // namespace detail

template <class R>
GPUARRAY_FN constexpr device_complex<R> operator+(device_complex<R> z) {
  return z;
}

template <class R>
GPUARRAY_FN constexpr device_complex<R> operator-(device_complex<R> z) {
  return {-z.real(), -z.imag()};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUARRAY_COMPLEX_OPERATOR(symbol, compound, ...)                        \
  template <class A, class B>                                                   \
    requires detail::complex_pair<A, B>                                         \
  GPUARRAY_FN auto operator symbol(A a, B b) {                                  \
    using namespace detail::arithmetic;                                         \
    const auto z = detail::convert<detail::common_complex<A, B>>(a);            \
    const auto w = detail::convert<detail::common_complex<A, B>>(b);            \
    return __VA_ARGS__;                                                         \
  }                                                                             \
  template <class R, element B>                                                 \
  GPUARRAY_FN device_complex<R>& operator compound(device_complex<R>& z, B b) { \
    return z = detail::convert<device_complex<R>>(z symbol b);                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

GPUARRAY_COMPLEX_OPERATOR(+, +=, complex_sum(z, w))
GPUARRAY_COMPLEX_OPERATOR(-, -=, complex_sum(z, -w))
GPUARRAY_COMPLEX_OPERATOR(*, *=, complex_product(z, w))
GPUARRAY_COMPLEX_OPERATOR(/, /=, complex_quotient(z, w))

#undef GPUARRAY_COMPLEX_OPERATOR

template <class A, class B>
  requires detail::complex_pair<A, B>
GPUARRAY_FN bool operator==(A a, B b) {
  const auto z = detail::convert<detail::common_complex<A, B>>(a);
  const auto w = detail::convert<detail::common_complex<A, B>>(b);
  return z.real() == w.real() && z.imag() == w.imag();
}

/// Every comparison, `min`, `max` and sort of complex numbers ends here.
template <class A, class B>
  requires detail::complex_pair<A, B>
GPUARRAY_FN int operator<=>(A /*a*/, B /*b*/) {
  detail::check_ordered<detail::common_complex<A, B>>();
  return 0;
}

}  // namespace GPUARRAY_NAMESPACE
