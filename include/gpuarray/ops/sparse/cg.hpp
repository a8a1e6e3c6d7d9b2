#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include <gpuarray/array/expr/complex_parts.hpp>
#include <gpuarray/functors/sparse/cg.hpp>
#include <gpuarray/ops/sparse/iteration.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail::csr {

template <class T>
auto real_inner(const device_array<T>& a, const device_array<T>& b) {
  if constexpr (is_complex<T>) {
    return gpuarray::sum(gpuarray::real(gpuarray::conj(a) * b));
  } else {
    return gpuarray::sum(a * b);
  }
}

template <class T>
correction<T> conjugate_gradients(const linear_system<T>& system, device_array<T>& r,
                                  const cycle_goal& goal) {
  using real = real_t<T>;
  // Stop at epsilon: below it the updated residual still falls, but the true one does not.
  const auto least = max_of<double>(goal.residual, std::numeric_limits<real>::epsilon());
  const cg_scalar numerator = system.has_preconditioner() ? rho : squares;
  device_array<real> scalars(dims{int{cg_scalar_count}});
  device_array<std::int64_t> steps(dims{});
  const auto at = [&](cg_scalar which) { return scalars(int{which}); };
  device_array<T> x(r.shape());
  device_array<T> p;
  for (std::int64_t step = 0; step < goal.most_steps; ++step) {
    if (step % tuning::cg_steps_per_wait == 0 && step > 0 && steps.item() < step) break;
    at(squares) = real_inner(r, r);
    const device_array<T> applied =
        system.has_preconditioner() ? system.preconditioned(r) : device_array<T>();
    const device_array<T>& z = system.has_preconditioner() ? applied : r;
    if (system.has_preconditioner()) at(rho) = real_inner(r, z);
    if (step == 0) {
      p = z;
    } else {
      at(beta) = gpuarray::where(at(alpha) != 0, at(numerator) / at(last_rho), real{0});
      p = z + at(beta) * p;
    }
    const device_array<T> q = system.times(p);
    at(curvature) = real_inner(p, q);
    for_each_position(system.name(), 1, {writing(region_of(scalars)), writing(region_of(steps))},
                      choose_step<real>{scalars.data(), steps.data(), step,
                                        static_cast<real>(least * least), numerator});
    const auto length = at(alpha);
    gpuarray::tie(x, r).assign(gpuarray::where(length != 0, x + length * p, x),
                               gpuarray::where(length != 0, r - length * q, r));
  }
  return {std::move(x), steps.item()};
}

}  // namespace detail::csr

namespace sparse {

/// Solves `A x = b` by conjugate gradients. `matrix` is Hermitian and positive definite, or a
/// callable that multiplies a vector by such a matrix. Check `converged` in the result.
template <class Matrix, operand B, class T = detail::csr::solved_t<Matrix, B>>
[[nodiscard]] solver_result<T> cg(const Matrix& matrix, const B& b,
                                  const std::type_identity_t<solver_options<T>>& options = {}) {
  return detail::csr::solve<T>("cg", matrix, b, options, detail::csr::conjugate_gradients<T>);
}

}  // namespace sparse
}  // namespace GPUARRAY_NAMESPACE
