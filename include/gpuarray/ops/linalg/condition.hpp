#pragma once

#include <gpuarray/functors/linalg/norms.hpp>
#include <gpuarray/ops/linalg/lu.hpp>
#include <gpuarray/ops/linalg/norms.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail::solvers {

template <class T>
device_array<real_t<T>> condition_of(const region& a, const matrix_order& order) {
  using real = real_t<T>;
  constexpr const char* name = "cond";
  check_order(name, order);
  const stack_shape form =
      order.is_spectral() ? stack_shape(name, a.shape) : square_shape(name, a.shape);
  if (form.shorter() == 0) {
    throw shape_error(message(name, ": the matrices of shape ", a.shape, " are empty"));
  }
  const triangles lu = form.rows == form.cols ? lu_of<T>(name, a) : triangles{};
  const region factors = lu.lower.memory ? flat_stack<T>(name, lu.lower) : region{};
  device_array<real> norms;
  device_array<real> inverse_norms;
  if (order.needs_svd()) {
    norms = singular_values<T>(name, a);
  } else {
    norms = matrix_norm_of<T>(name, a, order, false);
    inverse_norms =
        matrix_norm_of<T>(name, region_of(inverse<T>(name, lu, if_singular::go_on)), order, false);
  }
  device_array<real> result(uninitialized{name}, form.stack);
  const region listed =
      flat_result(norms, {form.count(), order.needs_svd() ? form.shorter() : 1, 1});
  for_each_position(
      name, form.stack,
      {writing(region_of(result)), reading(listed), reading(region_of(inverse_norms)),
       reading(factors)},
      condition_number<stored_t<T>>{order, matrices_in<real>(listed), inverse_norms.data(),
                                    matrices_in<T>(factors), result.data()});
  return result;
}

}  // namespace detail::solvers

namespace linalg {

/// The norm of `a` times that of its inverse, or infinity if it has none.
template <operand A>
[[nodiscard]] auto cond(const A& a, const matrix_order& ord = 2) {
  using T = detail::solvers::common_t<A>;
  return detail::solvers::condition_of<T>(detail::solvers::input<T>("cond", a), ord);
}

}  // namespace linalg
}  // namespace GPUARRAY_NAMESPACE
