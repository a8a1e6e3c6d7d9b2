#pragma once

#include <cstdint>

#include <gpuarray/functors/linalg/entries.hpp>
#include <gpuarray/functors/linalg/factors.hpp>
#include <gpuarray/functors/linalg/small/elimination.hpp>
#include <gpuarray/ops/linalg/routes.hpp>

// Solving by triangular factors, which is how every square system ends.
namespace GPUARRAY_NAMESPACE {
namespace detail::solvers {

/// The shapes of `a x = b`. As in NumPy 2, `b` is a vector only if it has one axis.
struct system_shape {
  system_shape(const char* name, const dims& a, const dims& b)
      : matrix(square_shape(name, a)), solution(matrix) {
    if (b.empty() || b[b.size() == 1 ? 0 : -2] != matrix.rows) {
      throw shape_error(message(name, ": the matrices of shape ", a,
                                " need a right side of shape (", matrix.rows, ",) or (..., ",
                                matrix.rows, ", k), not ", b));
    }
    is_vector = b.size() == 1;
    solution.cols = is_vector ? 1 : b[-1];
    if (is_vector) return;
    solution.stack = broadcast_shapes(name, matrix.stack, stack_shape(name, b).stack);
  }

  stack_shape matrix;
  stack_shape solution;
  bool is_vector;
};

/// A matrix as `lower @ upper`. Either may be left empty. With `pivots`, which are columns, both
/// are the matrix of LU factors.
struct triangles {
  region lower;
  region upper;
  region pivots;
};

/// BLAS takes either order, and any step between matrices.
template <class T>
region dense_matrices(const char* name, const region& flat) {
  if (!flat.memory) return flat;
  const region first = slice_along(flat, 0, 0, 1);
  return first.is_contiguous() || transposed(first).is_contiguous() ? flat : packed<T>(name, flat);
}

template <class T>
void substitute_by_library(const char* name, const triangles& a, const region& b, const region& x,
                           const failures& failed) {
  using cell = stored_t<T>;
  const bool is_lu = a.pivots.memory != nullptr;
  const region lower = dense_matrices<T>(name, a.lower);
  const region upper = is_lu ? lower : dense_matrices<T>(name, a.upper);
  const region& either = upper.memory ? upper : lower;
  const region sources = is_lu ? allocate(name, a.pivots.shape, sizeof(std::int32_t)) : region{};
  for_each_position(name, {x.shape[0], x.shape[1]},
                    {reading(either), reading(a.pivots), writing(sources), failed.written()},
                    inspect_row<cell>{matrices_in<T>(either), matrices_in<std::int32_t>(a.pivots),
                                      matrices_in<std::int32_t>(sources), failed.report()});
  if (is_lu) {
    for_each_entry(name, x, {writing(x), reading(b), reading(sources)},
                   gather_rows<cell>{matrices_in<T>(x), matrices_in<T>(b),
                                     matrices_in<std::int32_t>(sources)});
  } else {
    copy_strided<T>(x, b);
  }
  run_solver(name, x, {writing(x), reading(lower), reading(upper)},
             [&](backend::solver& solver, backend::workspace room, int* /*info*/) {
               const matrices<cell> sides = matrices_in<T>(x);
               if (lower.memory) solver.substitute(room, matrices_in<T>(lower), true, is_lu, sides);
               if (upper.memory)
                 solver.substitute(room, matrices_in<T>(upper), false, false, sides);
             });
}

/// What becomes of a zero on a diagonal: an error, or infinities and NaNs in that solution.
enum class if_singular : std::uint8_t { raise, go_on };

/// `a` and `b` have the user's shapes.
template <class T>
device_array<T> substituted(const char* name, const system_shape& shapes, const triangles& a,
                            const region& b, if_singular rule = if_singular::raise) {
  const stack_shape& form = shapes.solution;
  device_array<T> solution(
      uninitialized{name},
      form.of(shapes.is_vector ? dims{form.rows} : dims{form.rows, form.cols}));
  if (solution.size() == 0) return solution;

  triangles flat;
  if (a.pivots.memory) flat.pivots = flat_stack<std::int32_t>(name, a.pivots, form.stack);
  if (a.lower.memory) flat.lower = flat_stack<T>(name, a.lower, form.stack);
  if (a.upper.memory) {
    flat.upper = a.pivots.memory ? flat.lower : flat_stack<T>(name, a.upper, form.stack);
  }
  const region sides = flat_stack<T>(name, shapes.is_vector ? as_columns(b) : b, form.stack);
  const region x = flat_result(solution, sides.shape);
  const failures failed(name, shapes.matrix.stack, form.stack);

  using task = small_substitution<stored_t<T>>;
  const std::int64_t tasks_for_each = ceil_div(form.cols, task::most_cols);
  if (!try_teams(name, flat.lower.memory ? flat.lower : flat.upper, form.count() * tasks_for_each,
                 {writing(x), reading(sides), reading(flat.lower), reading(flat.upper),
                  reading(flat.pivots), failed.written()},
                 task{matrices_in<T>(flat.lower), matrices_in<T>(flat.upper),
                      matrices_in<std::int32_t>(flat.pivots), matrices_in<T>(sides),
                      matrices_in<T>(x), tasks_for_each, failed.report()})) {
    substitute_by_library<T>(name, flat, sides, x, failed);
  }
  if (rule == if_singular::raise) failed.check();
  return solution;
}

}  // namespace detail::solvers

namespace linalg {

/// Solves `a x = b`, reading only one `half` of `a`.
template <operand A, operand B>
[[nodiscard]] auto solve_triangular(const A& a, const B& b, triangle half = upper) {
  namespace solvers = detail::solvers;
  using T = solvers::common_t<A, B>;
  constexpr const char* name = "solve_triangular";
  const solvers::system_shape shapes(name, a.shape(), b.shape());
  solvers::triangles factors;
  (half == lower ? factors.lower : factors.upper) = solvers::input<T>(name, a);
  return solvers::substituted<T>(name, shapes, factors, solvers::input<T>(name, b));
}

}  // namespace linalg
}  // namespace GPUARRAY_NAMESPACE
