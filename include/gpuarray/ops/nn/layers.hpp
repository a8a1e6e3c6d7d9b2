#pragma once

#include <gpuarray/array/expr/math.hpp>
#include <gpuarray/array/expr/reductions.hpp>

// Lazy layers, which fuse with what surrounds them.
namespace GPUARRAY_NAMESPACE {
namespace detail {

/// `x` over the root mean square of its last axis.
template <class E>
auto unit_rows(const char* name, const E& x, double epsilon) {
  if (!(epsilon >= 0)) throw value_error(message(name, ": epsilon must be at least 0"));
  using T = value_t<E>;
  // A plain `+` would round epsilon to 16 bits, in which 1e-8 is 0.
  return x * gpuarray::rsqrt(apply_as(types<T, T, compute_t<T>>{}, op::add{},
                                      gpuarray::mean(gpuarray::square(x), -1, keepdims), epsilon));
}

template <class E, class... Parameters>
void check_rows(const char* name, const E& x, const Parameters&... parameters) {
  static_assert(is_floating<value_t<E>>, "gpuarray: a norm needs floating elements; use astype");
  if (x.ndim() == 0) throw shape_error(message(name, ": shape () has no axes"));
  const auto check = [&]<class Parameter>([[maybe_unused]] const Parameter& parameter) {
    if constexpr (operand<Parameter>) check_broadcasts_to(name, parameter.shape(), x.shape());
  };
  (check(parameters), ...);
}

}  // namespace detail

namespace nn {

/// Brings each row of the last axis to a mean of 0 and a variance of 1, and then scales and shifts.
template <operand E, detail::operand_or_scalar Gain, detail::operand_or_scalar Bias>
[[nodiscard]] auto layer_norm(const E& x, const Gain& gain, const Bias& bias,
                              double epsilon = 1e-5) {
  detail::check_rows("layer_norm", x, gain, bias);
  auto centered = x - gpuarray::mean(x, -1, keepdims);
  return detail::sealed(detail::unit_rows("layer_norm", centered, epsilon), x) * gain + bias;
}

/// Divides each row of the last axis by its root mean square, and then scales.
template <operand E, detail::operand_or_scalar Gain>
[[nodiscard]] auto rms_norm(const E& x, const Gain& gain, double epsilon = 1e-5) {
  detail::check_rows("rms_norm", x, gain);
  return detail::sealed(detail::unit_rows("rms_norm", x, epsilon), x) * gain;
}

template <operand E>
[[nodiscard]] auto silu(const E& x) {
  return detail::sealed(x * gpuarray::sigmoid(x), x);
}

}  // namespace nn
}  // namespace GPUARRAY_NAMESPACE
