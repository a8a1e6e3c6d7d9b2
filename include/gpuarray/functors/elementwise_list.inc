// NumPy's operators and elementwise functions. A new one takes one line here: its name, a rule from
// type_rules.hpp, and a formula in x, y and z.
//
// The list is read twice. functors/elementwise.hpp makes a functor of each line, and
// array/expr/math.hpp the lazy function that applies it. Each defines these two macros for that:
//
//   GPUARRAY_ELEMENTWISE(arity, functor, function, rule, formula)
//   GPUARRAY_NESTED(...)   the same, but hidden from argument-dependent lookup. It is for a name
//                          that neither <cmath> nor version 0.1 has, since a user may have taken it

#define GPUARRAY_UNARY(name, ...) GPUARRAY_ELEMENTWISE(1, name##_of, name, __VA_ARGS__)
#define GPUARRAY_BINARY(name, ...) GPUARRAY_ELEMENTWISE(2, name##_of, name, __VA_ARGS__)
#define GPUARRAY_TERNARY(name, ...) GPUARRAY_ELEMENTWISE(3, name##_of, name, __VA_ARGS__)
#define GPUARRAY_NESTED_UNARY(name, ...) GPUARRAY_NESTED(1, name##_of, name, __VA_ARGS__)
#define GPUARRAY_NESTED_BINARY(name, ...) GPUARRAY_NESTED(2, name##_of, name, __VA_ARGS__)

GPUARRAY_ELEMENTWISE(2, add, operator+, promoting, arithmetic::add(x, y))
GPUARRAY_ELEMENTWISE(2, subtract, operator-, signed_or_unsigned, arithmetic::add(x, arithmetic::negate(y)))
GPUARRAY_ELEMENTWISE(2, multiply, operator*, promoting, wrapping(x) * wrapping(y))
GPUARRAY_ELEMENTWISE(2, divide, operator/, dividing, x / y)
GPUARRAY_ELEMENTWISE(2, remainder, operator%, numeric, arithmetic::divide_down(x, y).remainder)
GPUARRAY_ELEMENTWISE(1, negative, operator-, signed_or_unsigned, arithmetic::negate(x))
GPUARRAY_ELEMENTWISE(1, unary_plus, operator+, signed_or_unsigned, x)

GPUARRAY_ELEMENTWISE(2, equal, operator==, comparing, arithmetic::equal(x, y))
GPUARRAY_ELEMENTWISE(2, not_equal, operator!=, comparing, !arithmetic::equal(x, y))
GPUARRAY_ELEMENTWISE(2, less, operator<, comparing, arithmetic::less(x, y))
GPUARRAY_ELEMENTWISE(2, greater, operator>, comparing, arithmetic::less(y, x))
GPUARRAY_ELEMENTWISE(2, less_equal, operator<=, comparing, arithmetic::less(x, y) || arithmetic::equal(x, y))
GPUARRAY_ELEMENTWISE(2, greater_equal, operator>=, comparing, arithmetic::less(y, x) || arithmetic::equal(x, y))

GPUARRAY_ELEMENTWISE(2, logical_and, operator&&, logical, x && y)
GPUARRAY_ELEMENTWISE(2, logical_or, operator||, logical, x || y)
GPUARRAY_ELEMENTWISE(1, logical_not, operator!, logical, !x)

GPUARRAY_ELEMENTWISE(2, bitwise_and, operator&, bitwise, x & y)
GPUARRAY_ELEMENTWISE(2, bitwise_or, operator|, bitwise, x | y)
GPUARRAY_ELEMENTWISE(2, bitwise_xor, operator^, bitwise, x ^ y)
GPUARRAY_ELEMENTWISE(1, invert, operator~, bitwise, arithmetic::invert(x))
GPUARRAY_ELEMENTWISE(2, left_shift, operator<<, shifting, arithmetic::shift_left(x, y))
GPUARRAY_ELEMENTWISE(2, right_shift, operator>>, shifting, arithmetic::shift_right(x, y))

GPUARRAY_UNARY(abs, promoting, arithmetic::absolute(x))
GPUARRAY_UNARY(sign, signed_or_unsigned, arithmetic::sign(x))
GPUARRAY_UNARY(square, squaring, wrapping(x) * wrapping(x))
GPUARRAY_BINARY(pow, numeric, arithmetic::power(x, y))
GPUARRAY_BINARY(floor_divide, numeric, arithmetic::divide_down(x, y).quotient)
GPUARRAY_BINARY(fmod, numeric, arithmetic::truncated_remainder(x, y))
GPUARRAY_BINARY(copysign, floating, std::copysign(x, y))
GPUARRAY_NESTED_UNARY(positive, signed_or_unsigned, x)
GPUARRAY_NESTED_UNARY(reciprocal, numeric, arithmetic::reciprocal(x))

GPUARRAY_UNARY(sqrt, floating, backend::square_root(x))
GPUARRAY_UNARY(rsqrt, floating, backend::reciprocal_root(x))
GPUARRAY_UNARY(cbrt, floating, std::cbrt(x))
GPUARRAY_BINARY(hypot, floating, arithmetic::hypot(x, y))
GPUARRAY_UNARY(exp, floating, backend::exponential(x))
GPUARRAY_UNARY(exp2, floating, std::exp2(x))
GPUARRAY_UNARY(expm1, floating, std::expm1(x))
GPUARRAY_UNARY(log, floating, std::log(x))
GPUARRAY_UNARY(log2, floating, std::log2(x))
GPUARRAY_UNARY(log10, floating, std::log10(x))
GPUARRAY_UNARY(log1p, floating, std::log1p(x))
GPUARRAY_NESTED_BINARY(logaddexp, floating, arithmetic::log_add_exp(x, y))
GPUARRAY_UNARY(erf, floating, std::erf(x))
GPUARRAY_UNARY(erfc, floating, std::erfc(x))
GPUARRAY_UNARY(lgamma, floating, backend::log_gamma(x))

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
GPUARRAY_UNARY(asinh, floating, std::asinh(x))
GPUARRAY_UNARY(acosh, floating, std::acosh(x))
GPUARRAY_UNARY(atanh, floating, std::atanh(x))
GPUARRAY_NESTED_UNARY(sinc, dividing, arithmetic::sinc(x))
GPUARRAY_NESTED_UNARY(deg2rad, floating, x * (arithmetic::pi<decltype(x)> / 180))
GPUARRAY_NESTED_UNARY(rad2deg, floating, x * (180 / arithmetic::pi<decltype(x)>))

GPUARRAY_UNARY(floor, promoting, arithmetic::whole(x, [](auto v) { return std::floor(v); }))
GPUARRAY_UNARY(ceil, promoting, arithmetic::whole(x, [](auto v) { return std::ceil(v); }))
GPUARRAY_UNARY(trunc, promoting, arithmetic::whole(x, [](auto v) { return std::trunc(v); }))
GPUARRAY_UNARY(round, promoting, arithmetic::whole(x, [](auto v) { return std::rint(v); }))

GPUARRAY_UNARY(isnan, classifying, arithmetic::is_nan(x))
GPUARRAY_UNARY(isinf, classifying, std::fabs(x) == highest<decltype(x)>)
GPUARRAY_UNARY(isfinite, classifying, std::fabs(x) < highest<decltype(x)>)
GPUARRAY_UNARY(signbit, classifying, std::signbit(x))

GPUARRAY_BINARY(maximum, promoting, arithmetic::maximum(x, y))
GPUARRAY_BINARY(minimum, promoting, arithmetic::minimum(x, y))
GPUARRAY_BINARY(fmax, promoting, x >= y || arithmetic::is_nan(y) ? x : y)
GPUARRAY_BINARY(fmin, promoting, x <= y || arithmetic::is_nan(y) ? x : y)
GPUARRAY_TERNARY(where, selecting, backend::selected(x, y, z))

GPUARRAY_UNARY(relu, promoting, arithmetic::maximum(x, decltype(x){0}))
GPUARRAY_UNARY(sigmoid, floating, 1 / (1 + backend::exponential(-x)))
GPUARRAY_UNARY(gelu, floating, arithmetic::gelu(x))

#undef GPUARRAY_ELEMENTWISE
#undef GPUARRAY_NESTED
