#pragma once

#include <cmath>

#include <gpuarray/functors/elementwise.hpp>

// What reductions fold by, and finish with.
namespace GPUARRAY_NAMESPACE {

// Operations for `reduce`, spelled like the standard library's.
// clang-format off
template <class = void> struct plus : detail::op::add {};
template <class = void> struct multiplies : detail::op::multiply {};
template <class = void> struct logical_and : detail::op::logical_and {};
template <class = void> struct logical_or : detail::op::logical_or {};
template <class = void> struct bit_and : detail::op::bitwise_and {};
template <class = void> struct bit_or : detail::op::bitwise_or {};
template <class = void> struct bit_xor : detail::op::bitwise_xor {};
template <class = void> struct greatest : detail::op::maximum_of {};
template <class = void> struct least : detail::op::minimum_of {};
// clang-format on

namespace detail {

struct finite_or_zero {
  template <class T>
  GPUARRAY_DEVICE T operator()(T x) const {
    return std::fabs(x) < highest<T> ? x : T{0};
  }
};

}  // namespace detail
}  // namespace GPUARRAY_NAMESPACE
