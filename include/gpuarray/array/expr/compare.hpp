#pragma once

#include <utility>

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/functors/closeness.hpp>

// Comparisons with a tolerance, and of whole operands. Those that give a bool wait for the device.
namespace GPUARRAY_NAMESPACE {

struct isclose_options {
  double rtol = 1e-5;
  double atol = 1e-8;
  bool equal_nan = false;
};

/// What is left of `isclose_options` once the tolerances are given by position.
struct nan_equality {
  bool equal_nan = false;
};

namespace since_0_2 {

/// Where `abs(a - b) <= atol + rtol * abs(b)`. It is lazy.
template <class A, class B>
  requires detail::arguments<A, B>
auto isclose(A&& a, B&& b, const isclose_options& options = {}) {
  return detail::apply(detail::each_close_to{{{}, options.rtol, options.atol}, options.equal_nan},
                       std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires detail::arguments<A, B>
auto isclose(A&& a, B&& b, double rtol, double atol = isclose_options{}.atol,
             nan_equality nans = {}) {
  return since_0_2::isclose(std::forward<A>(a), std::forward<B>(b), {rtol, atol, nans.equal_nan});
}

}  // namespace since_0_2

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
