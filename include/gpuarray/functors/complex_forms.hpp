#pragma once

#include <cmath>
#include <type_traits>

#include <gpuarray/formula/complex_math.hpp>
#include <gpuarray/functors/elementwise.hpp>

// What each elementwise operation becomes when an operand is complex. An operation with a type rule
// must be listed here, so that no formula for real numbers takes a complex one by accident.
namespace GPUARRAY_NAMESPACE::detail {

template <class Operation>
struct complex_form {
  static_assert(
      !requires { Operation::is_for_reals; },
      "gpuarray: this function or operator needs real numbers, and complex ones have no "
      "order; pass ga::real(z) or ga::abs(z)");

  static Operation of(const Operation& operation) { return operation; }
};

template <class Operation>
  requires requires { Operation::takes_complex; }
struct complex_form<Operation> {
  static Operation of(const Operation& operation) { return operation; }
};

namespace rules {

using to_complex = uniform<false, std::type_identity_t>;
using to_real = uniform<false, std::type_identity_t, real_t>;
using to_bool = uniform<true, std::type_identity_t, boolean>;

}  // namespace rules

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUARRAY_SAME_FORM(tag)                        \
  template <>                                          \
  struct complex_form<op::tag> {                       \
    static op::tag of(op::tag /*real*/) { return {}; } \
  };

#define GPUARRAY_COMPLEX_FORM(tag, rule, parameters, ...)   \
  template <>                                               \
  struct complex_form<op::tag> : rules::rule {              \
    static constexpr const char* name = op::tag::name;      \
    static complex_form of(op::tag /*real*/) { return {}; } \
    template <class Z, class W = void>                      \
    GPUARRAY_DEVICE auto operator() parameters const {      \
      return __VA_ARGS__;                                   \
    }                                                       \
  };
// NOLINTEND(bugprone-macro-parentheses)

#define GPUARRAY_UNARY_FORM(name, rule, ...) \
  GPUARRAY_COMPLEX_FORM(name##_of, rule, (Z z), __VA_ARGS__)
#define GPUARRAY_FORM_BY_NAME(name) GPUARRAY_UNARY_FORM(name, to_complex, gpuarray::name(z))

// clang-format off
GPUARRAY_SAME_FORM(add)
GPUARRAY_SAME_FORM(subtract)
GPUARRAY_SAME_FORM(multiply)
GPUARRAY_SAME_FORM(divide)
GPUARRAY_SAME_FORM(negative)
GPUARRAY_SAME_FORM(unary_plus)
GPUARRAY_SAME_FORM(positive_of)
GPUARRAY_SAME_FORM(square_of)
GPUARRAY_SAME_FORM(reciprocal_of)
GPUARRAY_SAME_FORM(logical_and)
GPUARRAY_SAME_FORM(logical_or)
GPUARRAY_SAME_FORM(logical_not)

GPUARRAY_COMPLEX_FORM(equal, to_bool, (Z z, W w), z == w)
GPUARRAY_COMPLEX_FORM(not_equal, to_bool, (Z z, W w), !(z == w))
GPUARRAY_COMPLEX_FORM(pow_of, to_complex, (Z z, W w), arithmetic::complex_power(z, w))

GPUARRAY_FORM_BY_NAME(sqrt)
GPUARRAY_FORM_BY_NAME(exp)
GPUARRAY_FORM_BY_NAME(log)
GPUARRAY_FORM_BY_NAME(log10)
GPUARRAY_FORM_BY_NAME(sin)
GPUARRAY_FORM_BY_NAME(cos)
GPUARRAY_FORM_BY_NAME(tan)
GPUARRAY_FORM_BY_NAME(asin)
GPUARRAY_FORM_BY_NAME(acos)
GPUARRAY_FORM_BY_NAME(atan)
GPUARRAY_FORM_BY_NAME(sinh)
GPUARRAY_FORM_BY_NAME(cosh)
GPUARRAY_FORM_BY_NAME(tanh)
GPUARRAY_FORM_BY_NAME(asinh)
GPUARRAY_FORM_BY_NAME(acosh)
GPUARRAY_FORM_BY_NAME(atanh)

GPUARRAY_UNARY_FORM(abs, to_real, gpuarray::abs(z))
GPUARRAY_UNARY_FORM(sign, to_complex, arithmetic::complex_sign(z))
GPUARRAY_UNARY_FORM(rsqrt, to_complex, 1 / gpuarray::sqrt(z))
GPUARRAY_UNARY_FORM(expm1, to_complex, arithmetic::complex_expm1(z))
GPUARRAY_UNARY_FORM(log1p, to_complex, arithmetic::complex_log1p(z))
GPUARRAY_UNARY_FORM(exp2, to_complex, gpuarray::exp(arithmetic::scaled(z, arithmetic::log_of_2<decltype(z.real())>)))
GPUARRAY_UNARY_FORM(log2, to_complex, arithmetic::scaled(gpuarray::log(z), 1 / arithmetic::log_of_2<decltype(z.real())>))
GPUARRAY_UNARY_FORM(round, to_complex, decltype(z)(std::rint(z.real()), std::rint(z.imag())))
GPUARRAY_UNARY_FORM(isnan, to_bool, arithmetic::is_nan(z))
GPUARRAY_UNARY_FORM(isinf, to_bool, op::isinf_of{}(z.real()) || op::isinf_of{}(z.imag()))
GPUARRAY_UNARY_FORM(isfinite, to_bool, op::isfinite_of{}(z.real()) && op::isfinite_of{}(z.imag()))
// clang-format on

#undef GPUARRAY_FORM_BY_NAME
#undef GPUARRAY_UNARY_FORM
#undef GPUARRAY_COMPLEX_FORM
#undef GPUARRAY_SAME_FORM

}  // namespace GPUARRAY_NAMESPACE::detail
