#pragma once

#include <cmath>

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/functors/linalg/norms.hpp>
#include <gpuarray/ops/linalg/svd.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail::solvers {

inline void check_order(const char* name, const matrix_order& order) {
  const double size = std::fabs(order.number);
  if (order.kind != norm_kind::numbered || size == 1 || size == 2 || std::isinf(size)) return;
  throw value_error(message(name, ": ", order.number,
                            " is not an order of a matrix norm; use 1, 2 ",
                            "or infinity, with either sign, or frobenius or nuclear"));
}

template <class E>
device_array<real_t<common_t<E>>> norm_over(const char* name, const E& e, double order,
                                            const dims& axes, bool keeps_dims) {
  using real = real_t<common_t<E>>;
  if (std::isnan(order)) throw value_error(message(name, ": the order is NaN"));
  const auto asked = make_request(name, e.shape(), axes);
  if (order == -highest<double>) asked.not_empty();
  device_array<real> result(uninitialized{name}, reduced_shape(e.shape(), asked.axes, keeps_dims));
  const region target = as_shape(region_of(result), reduced_shape(e.shape(), asked.axes, false));
  const auto reduce_by = [&](const auto& reducer) {
    assign<real, false>(
        name, target, asked.template build<real>(gpuarray::abs(as_type<common_t<E>>(e)), reducer));
  };
  if (order == 2) {
    reduce_by(euclidean_norm<real>{});
  } else {
    reduce_by(power_norm<real>{static_cast<real>(order)});
  }
  return result;
}

template <class T>
device_array<real_t<T>> matrix_norm_of(const char* name, const region& elements,
                                       const matrix_order& order, bool keeps_dims) {
  const stack_shape form(name, elements.shape);
  check_order(name, order);
  const device_view<const T> a(elements);
  if (order.kind == norm_kind::frobenius) return norm_over(name, a, 2, {-2, -1}, keeps_dims);

  // The others are the sum, the largest or the least of some values for each matrix.
  const bool is_nuclear = order.kind == norm_kind::nuclear;
  if (order.needs_svd()) forbid_recording(name);
  const auto values = order.needs_svd()
                          ? singular_values<T>(name, elements)
                          : norm_over(name, a, 1, std::isinf(order.number) ? -1 : -2, false);
  return norm_over(name, device_view<const real_t<T>>(as_columns(region_of(values))),
                   is_nuclear ? 1 : std::copysign(highest<double>, order.number), {-2, -1},
                   keeps_dims);
}

}  // namespace detail::solvers

namespace linalg {

/// What `ord` is for matrices: a `double`, or one of these two.
using matrix_order = detail::solvers::matrix_order;
inline constexpr matrix_order frobenius{detail::solvers::norm_kind::frobenius};
inline constexpr matrix_order nuclear{detail::solvers::norm_kind::nuclear};

/// `sum(abs(e)^ord)^(1 / ord)` over `axes`, which overflows only if the result does.
template <operand E, detail::keepdims_option... Options>
[[nodiscard]] auto vector_norm(const E& e, double ord, const dims& axes, Options... /*keepdims*/) {
  return detail::solvers::norm_over("vector_norm", e, ord, axes, sizeof...(Options) > 0);
}

template <operand E, detail::keepdims_option... Options>
[[nodiscard]] auto vector_norm(const E& e, double ord, Options... options) {
  return linalg::vector_norm(e, ord, detail::every_axis(e.ndim()), options...);
}

template <operand E, detail::keepdims_option... Options>
[[nodiscard]] auto vector_norm(const E& e, Options... options) {
  return linalg::vector_norm(e, 2, options...);
}

/// Over the last two axes. `ord` is `frobenius`, `nuclear`, or plus or minus 1, 2 or infinity.
template <operand A, detail::keepdims_option... Options>
[[nodiscard]] auto matrix_norm(const A& a, const matrix_order& ord, Options... /*keepdims*/) {
  using T = detail::solvers::common_t<A>;
  return detail::solvers::matrix_norm_of<T>("matrix_norm", detail::stored_as<T>("matrix_norm", a),
                                            ord, sizeof...(Options) > 0);
}

template <operand A, detail::keepdims_option... Options>
[[nodiscard]] auto matrix_norm(const A& a, Options... /*keepdims*/) {
  static_cast<void>(detail::solvers::stack_shape("matrix_norm", a.shape()));
  return detail::solvers::norm_over("matrix_norm", a, 2, {-2, -1}, sizeof...(Options) > 0);
}

}  // namespace linalg
}  // namespace GPUARRAY_NAMESPACE
