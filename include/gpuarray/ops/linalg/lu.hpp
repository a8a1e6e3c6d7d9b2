#pragma once

#include <cstdint>

#include <gpuarray/functors/linalg/factors.hpp>
#include <gpuarray/ops/linalg/substitution.hpp>

namespace GPUARRAY_NAMESPACE {
namespace linalg {

/// As in SciPy: `lu` holds U, and L without its diagonal of ones. Row i was swapped with
/// `pivots[i]`.
template <class T>
struct lu_result {
  device_array<T> lu;
  device_array<std::int32_t> pivots;
};

}  // namespace linalg

namespace detail::solvers {

/// All are flat stacks.
template <class T>
void factor_lu(const char* name, const region& a, const region& factors, const region& pivots) {
  using cell = stored_t<T>;
  if (a.size() == 0) return;
  if (try_teams(name, a, a.shape[0], {writing(factors), writing(pivots), reading(a)},
                small_lu<cell>{matrices_in<T>(a), matrices_in<T>(factors),
                               matrices_in<std::int32_t>(pivots)})) {
    return;
  }
  const region work = stand_in_for<T>(name, factors);
  const region swaps = allocate(name, pivots.shape, sizeof(std::int64_t));
  const region had_nan = allocate(name, a.shape[0], sizeof(std::int64_t));
  zero_fresh(had_nan);
  copy_strided<T>(work, a);
  for_each_entry(name, work, {reading(work), writing(had_nan)},
                 mark_nans<cell>{matrices_in<T>(work), first_element<std::int64_t>(had_nan)});
  bool swaps_are_wide = false;
  // A singular matrix has factors too. Their users look at the diagonal.
  run_solver(name, work, {writing(work), writing(swaps)},
             [&](backend::solver& solver, backend::workspace room, int* info) {
               swaps_are_wide = solver.factor_lu(room, matrices_in<T>(work), swaps.data(), info);
             });
  for_each_position(
      name, pivots.shape, {writing(pivots), writing(work), reading(swaps), reading(had_nan)},
      finish_lu<cell>{matrices_in<T>(work), matrices_in<std::int32_t>(pivots), swaps.data(),
                      swaps_are_wide, first_element<std::int64_t>(had_nan)});
  deliver<T>(name, factors, work);
}

/// The factors of square matrices, column-major and in the shape of `a`.
template <class T>
triangles lu_of(const char* name, const region& a) {
  const stack_shape form(name, a.shape);
  const region factors = transposed(allocate(name, a.shape, sizeof(T)));
  const region pivots = allocate(name, form.of({form.rows, 1}), sizeof(std::int32_t));
  factor_lu<T>(name, flat_stack<T>(name, a), flat_stack<T>(name, factors),
               flat_stack<std::int32_t>(name, pivots));
  return {factors, factors, pivots};
}

template <class T>
device_array<T> inverse(const char* name, const triangles& factors,
                        if_singular rule = if_singular::raise) {
  const dims& shape = factors.lower.shape;
  const std::int64_t n = factors.lower.size() == 0 ? 0 : shape[-1];
  const region identity = allocate(name, {1, n, n}, sizeof(T));
  set_identity<T>(name, identity);
  return substituted<T>(name, system_shape(name, shape, shape), factors, as_shape(identity, {n, n}),
                        rule);
}

}  // namespace detail::solvers

namespace linalg {

/// The `x` of `a x = b`, by LU with partial pivoting. `b` is one vector, or a stack of matrices.
template <operand A, operand B>
[[nodiscard]] auto solve(const A& a, const B& b) {
  namespace solvers = detail::solvers;
  using T = solvers::common_t<A, B>;
  const solvers::system_shape shapes("solve", a.shape(), b.shape());
  const solvers::triangles factors = solvers::lu_of<T>("solve", solvers::input<T>("solve", a));
  return solvers::substituted<T>("solve", shapes, factors, solvers::input<T>("solve", b));
}

template <operand A>
[[nodiscard]] auto inv(const A& a) {
  namespace solvers = detail::solvers;
  using T = solvers::common_t<A>;
  solvers::square_shape("inv", a.shape());
  return solvers::inverse<T>("inv", solvers::lu_of<T>("inv", solvers::input<T>("inv", a)));
}

/// A singular matrix is no error until `lu_solve`.
template <operand A>
[[nodiscard]] auto lu_factor(const A& a) {
  namespace solvers = detail::solvers;
  using T = solvers::common_t<A>;
  constexpr const char* name = "lu_factor";
  const solvers::stack_shape form(name, a.shape());
  const detail::region flat = solvers::flat_stack<T>(name, solvers::input<T>(name, a));
  const detail::uninitialized fresh{name};
  lu_result<T> result{{fresh, a.shape()}, {fresh, form.of(form.shorter())}};
  solvers::factor_lu<T>(name, flat, solvers::flat_result(result.lu, flat.shape),
                        solvers::flat_result(result.pivots, {form.count(), form.shorter(), 1}));
  return result;
}

template <class Element, operand B>
[[nodiscard]] auto lu_solve(const lu_result<Element>& factors, const B& b) {
  namespace solvers = detail::solvers;
  using T = solvers::common_t<device_array<Element>, B>;
  constexpr const char* name = "lu_solve";
  const solvers::system_shape shapes(name, factors.lu.shape(), b.shape());
  if (factors.pivots.shape() != shapes.matrix.of(shapes.matrix.rows)) {
    throw shape_error(detail::message(name, ": pivots of shape ", factors.pivots.shape(),
                                      " do not belong to factors of shape ", factors.lu.shape()));
  }
  const detail::region lu = solvers::input<T>(name, factors.lu);
  return solvers::substituted<T>(name, shapes,
                                 {lu, lu, solvers::as_columns(region_of(factors.pivots))},
                                 solvers::input<T>(name, b));
}

}  // namespace linalg
}  // namespace GPUARRAY_NAMESPACE
