#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <gpuarray/functors/linalg/spectra.hpp>
#include <gpuarray/ops/linalg/products.hpp>
#include <gpuarray/ops/linalg/svd.hpp>

// Least squares, the pseudo-inverse and the rank, which all drop negligible singular values.
namespace GPUARRAY_NAMESPACE {
namespace linalg {

// A singular value counts if it exceeds `rtol` or `rcond` times the largest, or else `tol`. By
// default the share is the type's epsilon times the longer side.

struct pinv_options {
  std::optional<double> rtol = std::nullopt;
};

struct matrix_rank_options {
  std::optional<double> tol = std::nullopt;
  std::optional<double> rtol = std::nullopt;
};

struct lstsq_options {
  std::optional<double> rcond = std::nullopt;
};

template <class T>
struct lstsq_result {
  device_array<T> solution;
  /// The squared error of each column, if the matrix is tall and of full rank. Otherwise empty.
  device_array<detail::real_t<T>> residuals;
  std::int64_t rank;
  device_array<detail::real_t<T>> singular_values;
};

}  // namespace linalg

namespace detail::solvers {

template <class Real>
significance<Real> significance_of(const char* name, const stack_shape& form,
                                   const device_array<Real>& values, std::optional<double> relative,
                                   std::optional<double> absolute = std::nullopt) {
  if (relative && absolute) throw value_error(message(name, ": give tol or rtol, not both"));
  const double usual = static_cast<double>(max_of(form.rows, form.cols)) * epsilon_of<Real>;
  const double given = absolute.value_or(relative.value_or(usual));
  if (!(given >= 0))
    throw value_error(message(name, ": the tolerance ", given, " is not 0 or more"));
  return {matrices_in<Real>(flat_result(values, {form.count(), form.shorter(), 1})),
          absolute ? given : 0, absolute ? 0 : given};
}

template <class Real>
device_array<std::int64_t> ranks_of(const char* name, const stack_shape& form,
                                    const device_array<Real>& values,
                                    const significance<Real>& counts) {
  device_array<std::int64_t> ranks(uninitialized{name}, form.stack);
  for_each_position(name, form.stack, {writing(region_of(ranks)), reading(region_of(values))},
                    count_significant<Real>{counts, ranks.data()});
  return ranks;
}

/// The pseudo-inverse as `left @ right`, which are V S⁺ and Uᴴ.
template <class T>
struct pseudo_inverse {
  pseudo_inverse(const char* name, const region& a, std::optional<double> relative)
      : form(name, a.shape),
        svd(svd_of<T>(name, a, linalg::reduced)),
        counts(significance_of(name, form, svd.s, relative)),
        left(transposed(region_of(svd.vh))),
        right(transposed(region_of(svd.u))) {
    for (const bool is_v : {true, false}) {
      const region rows = flat_stack<T>(name, is_v ? region_of(svd.vh) : region_of(right));
      for_each_entry(name, rows, {writing(rows), reading(region_of(svd.s))},
                     invert_vectors<stored_t<T>>{matrices_in<T>(rows), counts, is_v});
    }
  }

  stack_shape form;
  linalg::svd_result<T> svd;
  significance<real_t<T>> counts;
  device_view<const T> left;
  device_view<const T> right;
};

template <class T>
linalg::lstsq_result<T> least_squares(const region& matrix, const region& sides,
                                      std::optional<double> rcond) {
  constexpr const char* name = "lstsq";
  pseudo_inverse<T> inverse(name, matrix, rcond);
  const device_view<const T> b(sides);
  linalg::lstsq_result<T> result{product_of<T>(inverse.left, product_of<T>(inverse.right, b)),
                                 {},
                                 ranks_of(name, inverse.form, inverse.svd.s, inverse.counts).item(),
                                 std::move(inverse.svd.s)};
  if (result.rank == inverse.form.cols && inverse.form.rows > inverse.form.cols) {
    const device_array<T> fitted = product_of<T>(device_view<const T>(matrix), result.solution);
    result.residuals = device_array<real_t<T>>(uninitialized{name}, b.ndim() == 1 ? 1 : b.shape(1));
    result.residuals.assign(gpuarray::sum(gpuarray::square(gpuarray::abs(b - fitted)), 0));
  }
  return result;
}

}  // namespace detail::solvers

namespace linalg {

/// The shortest `x` that makes `a x - b` least. `a` is one matrix, and `b` a vector or a matrix.
template <operand A, operand B>
[[nodiscard]] auto lstsq(const A& a, const B& b, const lstsq_options& options = {}) {
  namespace solvers = detail::solvers;
  using T = solvers::common_t<A, B>;
  if (a.ndim() != 2 || b.ndim() < 1 || b.ndim() > 2 || a.shape(0) != b.shape(0)) {
    throw shape_error(detail::message("lstsq: shapes ", a.shape(), " and ", b.shape(),
                                      " are not (m, n) and either (m,) or (m, k)"));
  }
  return solvers::least_squares<T>(solvers::input<T>("lstsq", a), solvers::input<T>("lstsq", b),
                                   options.rcond);
}

/// Moore and Penrose's pseudo-inverse.
template <operand A>
[[nodiscard]] auto pinv(const A& a, const pinv_options& options = {}) {
  namespace solvers = detail::solvers;
  using T = solvers::common_t<A>;
  const solvers::pseudo_inverse<T> inverse("pinv", solvers::input<T>("pinv", a), options.rtol);
  return solvers::product_of<T>(inverse.left, inverse.right);
}

/// How many singular values count. A vector or a scalar is a matrix of one column.
template <operand A>
[[nodiscard]] device_array<std::int64_t> matrix_rank(const A& a,
                                                     const matrix_rank_options& options = {}) {
  namespace solvers = detail::solvers;
  using T = solvers::common_t<A>;
  constexpr const char* name = "matrix_rank";
  detail::region elements = solvers::input<T>(name, a);
  while (elements.rank() < 2) elements = solvers::as_columns(elements);
  const solvers::stack_shape form(name, elements.shape);
  const auto values = solvers::singular_values<T>(name, elements);
  return solvers::ranks_of(name, form, values,
                           solvers::significance_of(name, form, values, options.rtol, options.tol));
}

}  // namespace linalg
}  // namespace GPUARRAY_NAMESPACE
