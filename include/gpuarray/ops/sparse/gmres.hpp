#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpuarray/ops/sparse/iteration.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail::csr {

/// The least-squares problem of GMRES, on the host. Rotations keep its matrix triangular.
template <class T>
class hessenberg_problem {
 public:
  [[nodiscard]] std::int64_t size() const { return std::ssize(columns_); }
  [[nodiscard]] double residual() const { return std::abs(right_.back()); }

  /// Takes a column and the element below it, unless it is no more than noise beside the others.
  bool add(const std::vector<T>& given, double below) {
    std::vector<number> column(given.begin(), given.end());
    double length = below;
    for (const number& element : column) length = std::hypot(length, std::abs(element));
    for (std::size_t i = 0; i < rotations_.size(); ++i)
      rotations_[i].turn(column[i], column[i + 1]);
    const double diagonal = std::hypot(std::abs(column.back()), below);
    if (!(diagonal > length * std::numeric_limits<real_t<T>>::epsilon())) return false;
    rotations_.push_back({column.back() / diagonal, below / diagonal});
    column.back() = diagonal;
    columns_.push_back(std::move(column));
    right_.emplace_back();
    rotations_.back().turn(right_[right_.size() - 2], right_.back());
    return true;
  }

  [[nodiscard]] std::vector<T> solution() const {
    std::vector<number> rest = right_;
    std::vector<T> weights(columns_.size());
    for (std::size_t j = columns_.size(); j-- > 0;) {
      const number weight = rest[j] / columns_[j][j];
      for (std::size_t i = 0; i < j; ++i) rest[i] -= columns_[j][i] * weight;
      if constexpr (is_complex<T>) {
        weights[j] = static_cast<T>(weight);
      } else {
        weights[j] = static_cast<T>(weight.real());
      }
    }
    return weights;
  }

 private:
  using number = std::complex<double>;

  struct rotation {
    number cosine;
    double sine;

    void turn(number& upper, number& lower) const {
      const number turned = std::conj(cosine) * upper + sine * lower;
      lower = cosine * lower - sine * upper;
      upper = turned;
    }
  };

  std::vector<std::vector<number>> columns_;
  std::vector<rotation> rotations_;
  std::vector<number> right_{1.0};
};

/// The sum of the rows of `basis`, each times its weight.
template <class T>
auto combined(const device_view<const T>& basis, const device_array<T>& weights) {
  return gpuarray::sum(basis * weights(_, newaxis), 0);
}

/// Takes from `w` its parts along the rows of `basis`, and returns their sizes. One pass would
/// leave it far from orthogonal where it loses most of its length.
template <class T>
std::vector<T> orthogonalise(const device_view<const T>& basis, device_array<T>& w) {
  device_array<T> total(dims{basis.shape(0)});
  for (int pass = 0; pass < 2; ++pass) {
    const device_array<T> parts = gpuarray::vecdot(basis, w);
    w -= combined(basis, parts);
    total += parts;
  }
  return total.to_host();
}

/// It preconditions on the right, so that it minimises the true residual.
template <class T>
correction<T> minimal_residual(const linear_system<T>& system, device_array<T>& v,
                               const cycle_goal& goal, std::int64_t restart) {
  const std::int64_t most_steps = min_of(min_of(goal.most_steps, restart), v.size());
  device_array<T> basis(uninitialized{system.name()}, {most_steps, v.size()});
  hessenberg_problem<T> problem;
  std::int64_t steps = 0;
  while (steps < most_steps && problem.residual() > goal.residual) {
    basis(steps++) = v;
    v = system.has_preconditioner() ? system.times(system.preconditioned(v)) : system.times(v);
    const std::vector<T> column = orthogonalise<T>(basis(slice(steps)), v);
    const double length = norm_of(v);
    if (!problem.add(column, length) || length == 0) break;
    v = v / static_cast<real_t<T>>(length);
  }
  device_array<T> change =
      combined<T>(basis(slice(problem.size())), gpuarray::to_device(problem.solution()));
  return {system.has_preconditioner() ? system.preconditioned(change) : std::move(change), steps};
}

}  // namespace detail::csr

namespace sparse {

/// Solves `A x = b` by restarted GMRES. `matrix` is square, or a callable that multiplies a vector
/// by such a matrix. Check `converged` in the result.
template <class Matrix, operand B, class T = detail::csr::solved_t<Matrix, B>>
[[nodiscard]] solver_result<T> gmres(const Matrix& matrix, const B& b,
                                     const std::type_identity_t<solver_options<T>>& options = {}) {
  return detail::csr::solve<T>("gmres", matrix, b, options, [&](auto& system, auto& r, auto& goal) {
    return detail::csr::minimal_residual<T>(system, r, goal, options.restart);
  });
}

}  // namespace sparse
}  // namespace GPUARRAY_NAMESPACE
