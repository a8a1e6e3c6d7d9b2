#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include <gpuarray/functors/linalg/small/jacobi.hpp>
#include <gpuarray/ops/linalg/iteration.hpp>

namespace GPUARRAY_NAMESPACE {
namespace linalg {

/// The singular values `s` descend.
template <class T>
struct svd_result {
  device_array<T> u;
  device_array<detail::real_t<T>> s;
  device_array<T> vh;
};

}  // namespace linalg

namespace detail::solvers {

/// The library computes in `Work`, which may be wider than `T`.
template <class T, class Work>
void svd_by_library(const char* name, const region& a, const region& u, const region& s,
                    const region& vh, const failures& failed) {
  using real = real_t<Work>;
  const region work = new_column_major<Work>(name, a.shape);
  const region left = stand_in_for<T, Work>(name, u);
  const region values = stand_in_for<real_t<T>, real>(name, s);
  const region right = stand_in_for<T, Work>(name, vh);
  deliver<Work, T>(name, work, a);
  run_normalised<Work>(name, work, values, 0, failed,
                       {writing(work), writing(left), writing(values), writing(right)},
                       [&](backend::solver& solver, backend::workspace room, int* info) {
                         solver.svd(room, matrices_in<Work>(work), matrices_in<Work>(left),
                                    matrices_in<real>(values), matrices_in<Work>(right),
                                    epsilon_of<T>, info);
                       });
  deliver<T, Work>(name, u, left);
  deliver<real_t<T>, real>(name, s, values);
  deliver<T, Work>(name, vh, right);
}

/// All are flat stacks, and `a` is not wide. `u` and `vh` may be left empty.
template <class T>
void svd_of_tall(const char* name, const region& a, const region& u, const region& s,
                 const region& vh, const failures& failed) {
  if (try_teams(
          name, a, a.shape[0], {writing(s), writing(u), writing(vh), reading(a), failed.written()},
          small_svd<stored_t<T>>{matrices_in<T>(a), matrices_in<T>(u), matrices_in<real_t<T>>(s),
                                 matrices_in<T>(vh), failed.report()})) {
    return failed.check();
  }
  using wide = promoted_t<T, double>;
  if constexpr (!std::is_same_v<T, wide>) {
    if (u.memory && backend::prefers_wide_svd())
      return svd_by_library<T, wide>(name, a, u, s, vh, failed);
  }
  svd_by_library<T, T>(name, a, u, s, vh, failed);
}

/// Without a `mode` it finds only the values.
template <class T>
linalg::svd_result<T> svd_of(const char* name, const region& elements,
                             std::optional<linalg::basis> mode) {
  const stack_shape form(name, elements.shape);
  const uninitialized fresh{name};
  linalg::svd_result<T> result{{}, {fresh, form.of(form.shorter())}, {}};
  region u;
  region vh;
  if (mode) {
    const std::int64_t left = mode == linalg::complete ? form.rows : form.shorter();
    const std::int64_t right = mode == linalg::complete ? form.cols : form.shorter();
    result.u = device_array<T>(fresh, form.of({form.rows, left}));
    result.vh = device_array<T>(fresh, form.of({right, form.cols}));
    u = flat_result(result.u, {form.count(), form.rows, left});
    vh = flat_result(result.vh, {form.count(), right, form.cols});
  }
  if (elements.size() == 0) {
    set_identity<T>(name, u);
    set_identity<T>(name, vh);
    return result;
  }
  region a = flat_stack<T>(name, elements);
  // Aᵀ = Vhᵀ S Uᵀ. A square matrix goes this way too, since a library then writes its results in
  // place.
  if (form.rows <= form.cols) {
    a = transposed(a);
    if (mode) {
      std::swap(u, vh);
      u = transposed(u);
      vh = transposed(vh);
    }
  }
  svd_of_tall<T>(name, a, u, flat_result(result.s, {form.count(), form.shorter(), 1}), vh,
                 failures(name, form.stack));
  return result;
}

template <class T>
device_array<real_t<T>> singular_values(const char* name, const region& elements) {
  return svd_of<T>(name, elements, std::nullopt).s;
}

}  // namespace detail::solvers

namespace linalg {

/// `a = u diag(s) vh`.
template <operand A>
[[nodiscard]] auto svd(const A& a, basis mode = complete) {
  using T = detail::solvers::common_t<A>;
  return detail::solvers::svd_of<T>("svd", detail::solvers::input<T>("svd", a), mode);
}

template <operand A>
[[nodiscard]] auto svdvals(const A& a) {
  using T = detail::solvers::common_t<A>;
  return detail::solvers::singular_values<T>("svdvals", detail::solvers::input<T>("svdvals", a));
}

}  // namespace linalg
}  // namespace GPUARRAY_NAMESPACE
