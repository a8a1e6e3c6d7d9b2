#pragma once

#include <cstdint>

#include <gpuarray/functors/linalg/entries.hpp>
#include <gpuarray/functors/linalg/factors.hpp>
#include <gpuarray/functors/linalg/small/householder.hpp>
#include <gpuarray/ops/linalg/routes.hpp>

namespace GPUARRAY_NAMESPACE {
namespace linalg {

template <class T>
struct qr_result {
  device_array<T> q;
  device_array<T> r;
};

}  // namespace linalg

namespace detail::solvers {

template <class T>
void qr_by_library(const char* name, const region& a, const region& q, const region& r) {
  const std::int64_t count = a.shape[0];
  const std::int64_t cols = a.shape[2];
  const region work = new_column_major<T>(name, {count, a.shape[1], max_of(cols, q.shape[2])});
  const region factors = slice_along(work, 2, 0, cols);
  const region vectors = slice_along(work, 2, 0, q.shape[2]);
  const region tau = allocate(name, {count, min_of(a.shape[1], cols), 1}, sizeof(T));
  if (q.shape[2] > cols) zero_fresh(work);  // so that the library never meets unset memory
  copy_strided<T>(factors, a);
  run_solver(name, factors, {writing(factors), writing(tau)},
             [&](backend::solver& solver, backend::workspace room, int* info) {
               solver.factor_qr(room, matrices_in<T>(factors), matrices_in<T>(tau), info);
             });
  for_each_entry(name, factors, {writing(factors), writing(tau)},
                 spread_nans<stored_t<T>>{matrices_in<T>(factors), matrices_in<T>(tau)});
  copy_strided<T>(r, slice_along(factors, 1, 0, r.shape[1]));
  for_each_entry(name, r, {writing(r)}, clear_below_diagonal<stored_t<T>>{matrices_in<T>(r)});
  run_solver(name, vectors, {writing(vectors), reading(tau)},
             [&](backend::solver& solver, backend::workspace room, int* info) {
               solver.form_q(room, matrices_in<T>(vectors), matrices_in<T>(tau), info);
             });
  copy_strided<T>(q, vectors);
}

template <class T>
linalg::qr_result<T> qr_of(const stack_shape& form, const region& elements, linalg::basis mode) {
  constexpr const char* name = "qr";
  const std::int64_t inner = mode == linalg::complete ? form.rows : form.shorter();
  const uninitialized fresh{name};
  linalg::qr_result<T> result{{fresh, form.of({form.rows, inner})},
                              {fresh, form.of({inner, form.cols})}};
  const region a = flat_stack<T>(name, elements);
  const region q = flat_result(result.q, {form.count(), form.rows, inner});
  const region r = flat_result(result.r, {form.count(), inner, form.cols});
  if (a.size() == 0) {
    set_identity<T>(name, q);
  } else if (!try_teams(
                 name, a, form.count(), {writing(q), writing(r), reading(a)},
                 small_qr<stored_t<T>>{matrices_in<T>(a), matrices_in<T>(q), matrices_in<T>(r)})) {
    qr_by_library<T>(name, a, q, r);
  }
  return result;
}

}  // namespace detail::solvers

namespace linalg {

/// `a = q r`, where `q` has orthonormal columns and `r` is upper triangular.
template <operand A>
[[nodiscard]] auto qr(const A& a, basis mode = reduced) {
  namespace solvers = detail::solvers;
  using T = solvers::common_t<A>;
  const solvers::stack_shape form("qr", a.shape());
  return solvers::qr_of<T>(form, solvers::input<T>("qr", a), mode);
}

}  // namespace linalg
}  // namespace GPUARRAY_NAMESPACE
