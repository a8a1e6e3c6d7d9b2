#pragma once

#include <cmath>

#include <gpuarray/functors/linalg/entries.hpp>
#include <gpuarray/functors/linalg/small/jacobi.hpp>
#include <gpuarray/functors/linalg/spectra.hpp>
#include <gpuarray/ops/linalg/iteration.hpp>

namespace GPUARRAY_NAMESPACE {
namespace linalg {

/// Column j of `eigenvectors` has length 1, and belongs to `eigenvalues[j]`.
template <class Value, class T = Value>
struct eigen_result {
  device_array<Value> eigenvalues;
  device_array<T> eigenvectors;
};

}  // namespace linalg

namespace detail::solvers {

template <class Value, class T>
linalg::eigen_result<Value, T> new_eigen_result(const char* name, const stack_shape& form,
                                                bool wants_vectors) {
  const uninitialized fresh{name};
  return {{fresh, form.of(form.rows)},
          {fresh, wants_vectors ? form.of({form.rows, form.rows}) : dims{0}}};
}

template <class T>
linalg::eigen_result<real_t<T>, T> eigh_of(const char* name, const region& elements,
                                           linalg::triangle half, bool wants_vectors) {
  using cell = stored_t<T>;
  const stack_shape form = square_shape(name, elements.shape);
  auto result = new_eigen_result<real_t<T>, T>(name, form, wants_vectors);
  if (elements.size() == 0) return result;
  const region a = flat_stack<T>(name, elements);
  const region values = flat_result(result.eigenvalues, {form.count(), form.rows, 1});
  const region vectors = wants_vectors ? flat_result(result.eigenvectors, a.shape) : region{};
  const failures failed(name, form.stack);
  const bool is_upper = half == linalg::upper;
  if (!backend::prefers_library_eigh(form.rows) &&
      try_teams(name, a, form.count(),
                {writing(values), writing(vectors), reading(a), failed.written()},
                small_eigh<cell>{matrices_in<T>(is_upper ? transposed(a) : a), is_upper,
                                 matrices_in<real_t<T>>(values), matrices_in<T>(vectors),
                                 failed.report()})) {
    failed.check();
    return result;
  }
  const region work = new_column_major<T>(name, a.shape);
  copy_strided<T>(work, a);
  for_each_entry(name, work, {writing(work)},
                 mirror_triangle<cell>{matrices_in<T>(work), !is_upper});
  // Each step of reducing a matrix of low rank shrinks the rest, until it underflows. A shift stops
  // that, and this one is unlikely to cancel an eigenvalue.
  const real_t<T> shift = std::sqrt(epsilon_of<T> / 3);
  run_normalised<T>(name, work, values, shift, failed, {writing(work), writing(values)},
                    [&](backend::solver& solver, backend::workspace room, int* info) {
                      solver.eigh(room, matrices_in<T>(work), matrices_in<real_t<T>>(values),
                                  wants_vectors, info);
                    });
  if (wants_vectors) copy_strided<T>(vectors, work);
  return result;
}

template <class T>
linalg::eigen_result<complex_t<T>> eig_of(const char* name, const region& elements,
                                          bool wants_vectors) {
  using complex = complex_t<T>;
  const stack_shape form = square_shape(name, elements.shape);
  auto result = new_eigen_result<complex, complex>(name, form, wants_vectors);
  if (elements.size() == 0) return result;
  const region a = flat_stack<T>(name, elements);
  const region work = new_column_major<T>(name, a.shape);
  const region packed_values =
      allocate(name, {form.count(), is_complex<T> ? form.rows : 2 * form.rows, 1}, sizeof(T));
  const region packed_vectors = wants_vectors ? new_column_major<T>(name, a.shape) : region{};
  copy_strided<T>(work, a);
  const failures failed(name, form.stack);
  for_each_entry(name, work, {reading(work), failed.written()},
                 inspect_entry<stored_t<T>>{matrices_in<T>(work), {}, failed.report()});
  run_iteration(name, work, failed,
                {writing(work), writing(packed_values), writing(packed_vectors)},
                [&](backend::solver& solver, backend::workspace room, int* info) {
                  solver.eig(room, matrices_in<T>(work), matrices_in<T>(packed_values),
                             matrices_in<T>(packed_vectors), info);
                });
  const region values = flat_result(result.eigenvalues, {form.count(), form.rows, 1});
  const region vectors = wants_vectors ? flat_result(result.eigenvectors, a.shape) : region{};
  for_each_entry(
      name, wants_vectors ? vectors : transposed(values),
      {writing(values), writing(vectors), reading(packed_values), reading(packed_vectors)},
      unpack_eigenpairs<stored_t<T>, stored_t<complex>>{
          matrices_in<T>(packed_values), matrices_in<T>(packed_vectors),
          matrices_in<complex>(values), matrices_in<complex>(vectors)});
  return result;
}

}  // namespace detail::solvers

namespace linalg {

/// For a symmetric or Hermitian matrix, of which it reads one `half`. The values ascend.
template <operand A>
[[nodiscard]] auto eigh(const A& a, triangle half = lower) {
  using T = detail::solvers::common_t<A>;
  return detail::solvers::eigh_of<T>("eigh", detail::solvers::input<T>("eigh", a), half, true);
}

template <operand A>
[[nodiscard]] auto eigvalsh(const A& a, triangle half = lower) {
  using T = detail::solvers::common_t<A>;
  const detail::region elements = detail::solvers::input<T>("eigvalsh", a);
  return detail::solvers::eigh_of<T>("eigvalsh", elements, half, false).eigenvalues;
}

/// For any square matrix. The results are complex, and in no particular order.
template <operand A>
[[nodiscard]] auto eig(const A& a) {
  using T = detail::solvers::common_t<A>;
  return detail::solvers::eig_of<T>("eig", detail::solvers::input<T>("eig", a), true);
}

template <operand A>
[[nodiscard]] auto eigvals(const A& a) {
  using T = detail::solvers::common_t<A>;
  const detail::region elements = detail::solvers::input<T>("eigvals", a);
  return detail::solvers::eig_of<T>("eigvals", elements, false).eigenvalues;
}

}  // namespace linalg
}  // namespace GPUARRAY_NAMESPACE
