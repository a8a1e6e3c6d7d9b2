#pragma once

#include <cmath>

#include <gpuarray/array/expr/reductions.hpp>

// Comparisons of whole operands. They give a bool, so they wait for the device.
namespace GPUARRAY_NAMESPACE {
namespace detail {

struct close_to : uniform<false, rules::quotient, rules::boolean> {
  static constexpr const char* name = "allclose";

  double relative;
  double absolute;

  template <class T>
  GPUARRAY_DEVICE bool operator()(T a, T b) const {
    const T tolerance = static_cast<T>(absolute) + static_cast<T>(relative) * std::fabs(b);
    return a == b || (std::fabs(b) < highest<T> && std::fabs(a - b) <= tolerance);
  }
};

}  // namespace detail

/// Whether `abs(a - b) <= atol + rtol * abs(b)` everywhere. NaN is close to nothing.
template <class A, class B>
  requires detail::arguments<A, B>
[[nodiscard]] bool allclose(const A& a, const B& b, double rtol = 1e-5, double atol = 1e-8) {
  return gpuarray::all(detail::apply(detail::close_to{{}, rtol, atol}, a, b)).item();
}

/// Whether the shapes and all elements are equal.
template <operand A, operand B>
[[nodiscard]] bool array_equal(const A& a, const B& b) {
  return a.shape() == b.shape() && gpuarray::all(a == b).item();
}

}  // namespace GPUARRAY_NAMESPACE
