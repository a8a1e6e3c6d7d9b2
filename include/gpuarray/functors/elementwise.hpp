#pragma once

#include <cmath>

#include <gpuarray/backend/intrinsics.hpp>
#include <gpuarray/formula/arithmetic.hpp>
#include <gpuarray/functors/type_rules.hpp>

// Makes a functor of each line of elementwise_list.inc, and marks those that kernels treat apart.
#define GPUARRAY_PARAMETERS_1 X x
#define GPUARRAY_PARAMETERS_2 X x, Y y
#define GPUARRAY_PARAMETERS_3 X x, Y y, Z z

#define GPUARRAY_ELEMENTWISE(arity, functor, function, rule, ...)        \
  struct functor : rules::rule {                                         \
    static constexpr const char* name = #function;                       \
    template <class X, class Y = void, class Z = void>                   \
    GPUARRAY_DEVICE auto operator()(GPUARRAY_PARAMETERS_##arity) const { \
      return __VA_ARGS__;                                                \
    }                                                                    \
  };
#define GPUARRAY_NESTED GPUARRAY_ELEMENTWISE

namespace GPUARRAY_NAMESPACE::detail {
namespace op {

using arithmetic::wrapping;

// `clip` is not in the list, since its public function first brings the bounds into range.
GPUARRAY_ELEMENTWISE(3, clip_of, clip, promoting, arithmetic::minimum(arithmetic::maximum(x, y), z))

#include <gpuarray/functors/elementwise_list.inc>

}  // namespace op

template <class T>
inline constexpr bool is_division<typed<op::divide, T, T, T>> = true;
template <class T, class Indices, class X, class Y>
inline constexpr bool is_difference<indexed_call<typed<op::subtract, T, T, T>, Indices, X, Y>> =
    true;
template <class T>
inline constexpr bool is_float_sum<typed<op::add, T, T, T>> = is_floating<T>;
template <class T, class Indices, class X, class Y>
inline constexpr bool is_float_product<indexed_call<typed<op::multiply, T, T, T>, Indices, X, Y>> =
    is_floating<T>;
template <class T>
inline constexpr root root_in<typed<op::sqrt_of, T, T>> = root::plain;
template <class T>
inline constexpr root root_in<typed<op::rsqrt_of, T, T>> = root::reciprocal;
template <class T, class Indices, class X>
inline constexpr bool is_float_product<indexed_call<typed<op::square_of, T, T>, Indices, X>> =
    is_floating<T>;

}  // namespace GPUARRAY_NAMESPACE::detail
