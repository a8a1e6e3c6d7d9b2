#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include <gpuarray/ops/products/vector_products.hpp>
#include <gpuarray/ops/sparse/product.hpp>

// What the iterative solvers share. Each is a *cycle*, which finds a correction for a residual of
// norm 1. So no square overflows, and only the true residual decides whether a solution is good.
namespace GPUARRAY_NAMESPACE {
namespace sparse {

template <class T>
struct solver_options {
  std::optional<device_view<const T>> x0 = {};
  double rtol = 1e-5;
  double atol = 0;
  std::optional<std::int64_t> max_iterations = {};  ///< ten times the unknowns by default
  std::int64_t restart = 20;                        ///< for `gmres`
  /// Applies an approximate inverse of the matrix.
  std::function<device_array<T>(const device_array<T>&)> preconditioner = {};
};

template <class T>
struct solver_result {
  device_array<T> x;
  std::int64_t iterations;
  bool converged;
  double residual;  ///< the norm of `b - A x`
};

}  // namespace sparse

namespace detail::csr {

template <class Matrix, class Given>
struct common_with : std::type_identity<Given> {};
template <class A, class Given>
struct common_with<sparse::csr_matrix<A>, Given> : std::type_identity<promoted_t<A, Given>> {};

/// Integers are solved for in `double`, and 16-bit types in `float`.
template <class Matrix, class B, class Common = typename common_with<Matrix, value_t<B>>::type>
using solved_t = std::conditional_t<is_inexact<Common>, host_t<compute_t<Common>>, double>;

/// A matrix or a callable, with its preconditioner.
template <class T>
class linear_system {
 public:
  using vector = device_array<T>;
  using function = std::function<vector(const vector&)>;

  linear_system(const char* name, function matrix, const function& preconditioner)
      : name_(name), matrix_(std::move(matrix)), preconditioner_(preconditioner) {}

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] bool has_preconditioner() const { return preconditioner_ != nullptr; }
  [[nodiscard]] vector times(const vector& x) const { return checked("matrix", matrix_(x), x); }
  [[nodiscard]] vector preconditioned(const vector& x) const {
    return checked("preconditioner", preconditioner_(x), x);
  }

 private:
  vector checked(const char* what, vector result, const vector& x) const {
    if (result.shape() == x.shape()) return result;
    throw shape_error(message(name_, ": the ", what, " turns a vector of shape ", x.shape(),
                              " into shape ", result.shape()));
  }

  const char* name_;
  function matrix_;
  const function& preconditioner_;
};

template <class T, class Matrix>
auto function_of(const char* /*name*/, const Matrix& callable, const dims& /*shape_of_b*/) {
  return std::cref(callable);
}

template <class T, class A>
auto function_of(const char* name, const sparse::csr_matrix<A>& matrix, const dims& shape_of_b) {
  if (matrix.shape() != dims{shape_of_b.product(), shape_of_b.product()}) {
    throw shape_error(message(name, ": shapes ", matrix.shape(), " and ", shape_of_b,
                              " are not a square matrix and a vector of its side"));
  }
  if constexpr (std::is_same_v<A, T>) {
    return [&matrix](const device_array<T>& x) { return gpuarray::matmul(matrix, x); };
  } else {
    return [converted = matrix.template astype<T>()](const device_array<T>& x) {
      return gpuarray::matmul(converted, x);
    };
  }
}

/// It waits. Scaling by the largest element keeps the squares in range.
template <class T>
double norm_of(const device_array<T>& x) {
  if (x.size() == 0) return 0;
  const real_t<T> largest = gpuarray::max(gpuarray::abs(x)).item();
  if (largest == 0 || !std::isfinite(largest)) return largest;
  const double squares = gpuarray::sum(gpuarray::square(gpuarray::abs(x) / largest)).item();
  return largest * std::sqrt(squares);
}

/// What a cycle may spend, and how far it should bring the norm of its residual.
struct cycle_goal {
  std::int64_t most_steps;
  double residual;
};

template <class T>
struct correction {
  device_array<T> change;
  std::int64_t steps;
};

template <class T>
void check_problem(const char* name, const dims& shape, const sparse::solver_options<T>& options) {
  if (shape.size() != 1) throw shape_error(message(name, ": b of shape ", shape, " is no vector"));
  if (options.x0 && options.x0->shape() != shape) {
    throw shape_error(
        message(name, ": x0 has shape ", options.x0->shape(), ", but b has shape ", shape));
  }
  if (!(options.rtol >= 0) || !(options.atol >= 0) || options.max_iterations.value_or(0) < 0) {
    throw value_error(message(name, ": rtol, atol and max_iterations must be at least 0"));
  }
  if (options.restart < 1) throw value_error(message(name, ": restart must be at least 1"));
}

/// Runs cycles until the residual is small enough, or one of them fails to lower it.
template <class T, class Cycle>
sparse::solver_result<T> iterate(const linear_system<T>& system, const device_array<T>& b,
                                 const sparse::solver_options<T>& options, const Cycle& cycle) {
  using real = real_t<T>;
  const double size = norm_of(b);
  const double tolerance = max_of(options.rtol * size, options.atol);
  const std::int64_t most_steps = options.max_iterations.value_or(10 * b.size());
  sparse::solver_result<T> best{device_array<T>(b.shape()), 0, false, size};
  device_array<T> residual = b;
  if (options.x0 && size != 0) {
    best.x = *options.x0;
    residual = b - system.times(best.x);
    best.residual = norm_of(residual);
  }
  for (bool improves = std::isfinite(best.residual);
       improves && best.residual > tolerance && best.iterations < most_steps;) {
    const auto scale = static_cast<real>(best.residual);
    residual = residual / scale;
    auto [x, steps] =
        cycle(residual, cycle_goal{most_steps - best.iterations, tolerance / best.residual});
    best.iterations += steps;
    x = best.x + x * scale;
    residual = b - system.times(x);
    const double reached = norm_of(residual);
    improves = reached < best.residual;
    // The residual of `cg` may rise while its error falls, so a run that is cut short counts.
    if (improves || (best.iterations == most_steps && std::isfinite(reached))) {
      best.x = std::move(x);
      best.residual = reached;
    }
  }
  best.converged =
      std::isfinite(size) && std::isfinite(best.residual) && best.residual <= tolerance;
  return best;
}

template <class T, class Matrix, class B, class Cycle>
sparse::solver_result<T> solve(const char* name, const Matrix& matrix, const B& b,
                               const sparse::solver_options<T>& options, Cycle cycle) {
  forbid_recording(name);
  check_problem(name, b.shape(), options);
  const linear_system<T> system(name, function_of<T>(name, matrix, b.shape()),
                                options.preconditioner);
  return iterate<T>(system, device_array<T>(b), options,
                    [&](device_array<T>& residual, const cycle_goal& goal) {
                      return cycle(system, residual, goal);
                    });
}

}  // namespace detail::csr
}  // namespace GPUARRAY_NAMESPACE
