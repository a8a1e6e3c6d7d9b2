#pragma once

#include <cmath>

#include <gpuarray/array/expr/operators.hpp>

// NumPy's elementwise functions. A new one takes one line here.
#define GPUARRAY_UNARY(name, rule, ...) GPUARRAY_ELEMENTWISE_1(name##_of, name, rule, __VA_ARGS__)
#define GPUARRAY_BINARY(name, rule, ...) GPUARRAY_ELEMENTWISE_2(name##_of, name, rule, __VA_ARGS__)
#define GPUARRAY_TERNARY(name, rule, ...) GPUARRAY_ELEMENTWISE_3(name##_of, name, rule, __VA_ARGS__)

namespace GPUARRAY_NAMESPACE {

// clang-format off
GPUARRAY_UNARY(abs, promoting, arithmetic::absolute(x))
GPUARRAY_UNARY(sign, signed_or_unsigned, arithmetic::sign(x))
GPUARRAY_UNARY(square, squaring, wrapping(x) * wrapping(x))
GPUARRAY_BINARY(pow, numeric, arithmetic::power(x, y))
GPUARRAY_BINARY(floor_divide, numeric, arithmetic::divide_down(x, y).quotient)

GPUARRAY_UNARY(sqrt, floating, backend::square_root(x))
GPUARRAY_UNARY(rsqrt, floating, 1 / backend::square_root(x))
GPUARRAY_UNARY(cbrt, floating, std::cbrt(x))
GPUARRAY_BINARY(hypot, floating, arithmetic::hypot(x, y))
GPUARRAY_UNARY(exp, floating, backend::exponential(x))
GPUARRAY_UNARY(exp2, floating, std::exp2(x))
GPUARRAY_UNARY(expm1, floating, std::expm1(x))
GPUARRAY_UNARY(log, floating, std::log(x))
GPUARRAY_UNARY(log2, floating, std::log2(x))
GPUARRAY_UNARY(log10, floating, std::log10(x))
GPUARRAY_UNARY(log1p, floating, std::log1p(x))
GPUARRAY_UNARY(erf, floating, std::erf(x))
GPUARRAY_UNARY(erfc, floating, std::erfc(x))

GPUARRAY_UNARY(sin, floating, std::sin(x))
GPUARRAY_UNARY(cos, floating, std::cos(x))
GPUARRAY_UNARY(tan, floating, std::tan(x))
GPUARRAY_UNARY(asin, floating, std::asin(x))
GPUARRAY_UNARY(acos, floating, std::acos(x))
GPUARRAY_UNARY(atan, floating, std::atan(x))
GPUARRAY_BINARY(atan2, floating, std::atan2(x, y))
GPUARRAY_UNARY(sinh, floating, std::sinh(x))
GPUARRAY_UNARY(cosh, floating, std::cosh(x))
GPUARRAY_UNARY(tanh, floating, std::tanh(x))

GPUARRAY_UNARY(floor, promoting, arithmetic::whole(x, [](auto v) { return std::floor(v); }))
GPUARRAY_UNARY(ceil, promoting, arithmetic::whole(x, [](auto v) { return std::ceil(v); }))
GPUARRAY_UNARY(trunc, promoting, arithmetic::whole(x, [](auto v) { return std::trunc(v); }))
GPUARRAY_UNARY(round, promoting, arithmetic::whole(x, [](auto v) { return std::rint(v); }))

GPUARRAY_UNARY(isnan, classifying, arithmetic::is_nan(x))
GPUARRAY_UNARY(isinf, classifying, std::fabs(x) == highest<decltype(x)>)
GPUARRAY_UNARY(isfinite, classifying, std::fabs(x) < highest<decltype(x)>)

GPUARRAY_BINARY(maximum, promoting, arithmetic::maximum(x, y))
GPUARRAY_BINARY(minimum, promoting, arithmetic::minimum(x, y))
GPUARRAY_TERNARY(clip, promoting, arithmetic::minimum(arithmetic::maximum(x, y), z))
GPUARRAY_TERNARY(where, selecting, x ? y : z)

GPUARRAY_UNARY(relu, promoting, arithmetic::maximum(x, decltype(x){0}))
GPUARRAY_UNARY(sigmoid, floating, 1 / (1 + backend::exponential(-x)))
GPUARRAY_UNARY(gelu, floating, arithmetic::gelu(x))
// clang-format on

namespace detail {
template <class T>
inline constexpr root root_in<typed<op::sqrt_of, T, T>> = root::plain;
template <class T>
inline constexpr root root_in<typed<op::rsqrt_of, T, T>> = root::reciprocal;
}  // namespace detail

}  // namespace GPUARRAY_NAMESPACE
