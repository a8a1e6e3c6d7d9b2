#pragma once

#include <type_traits>

#include <gpuarray/functors/linalg/tridiagonal.hpp>
#include <gpuarray/ops/counting/recurrence.hpp>
#include <gpuarray/ops/linalg/stacks.hpp>

// Thomas's algorithm, as two runs of the kernel of `scan`.
namespace GPUARRAY_NAMESPACE {
namespace detail::solvers {

template <class Step>
void run_along_last_axis(const char* name, const launch_operands& operands) {
  const int axis = operands.uses.front().elements->rank() - 1;
  launch_recurrence(name, operands, region{}, axis,
                    [](const backend::queue& on, const recurrence_plan& plan) {
                      backend::run_recurrence(on, Step{}, plan);
                    });
}

template <class T>
device_array<T> tridiagonal_solution(const char* name, const dims& shape, const region& below,
                                     const region& diagonal, const region& above, const region& b) {
  using cell = stored_t<T>;
  device_array<T> solution(uninitialized{name}, shape);
  if (solution.size() == 0) return solution;
  const region rows = allocate(name, shape, sizeof(reduced_row<cell>));
  run_along_last_axis<eliminate_row<cell>>(
      name, {writing(rows), reading(below), reading(diagonal), reading(above), reading(b)});
  const auto backwards = [&](const region& all) {
    return all.with(flipped(all, axis_set{1U << (shape.size() - 1)}));
  };
  const region x = backwards(region_of(solution));
  const region from_last = backwards(rows);
  run_along_last_axis<substitute_row<cell>>(name, {writing(x), reading(from_last)});
  return solution;
}

/// As `solvable_t`, but a scalar gives way to the arrays beside it.
template <class E>
struct band_type : std::type_identity<weak<E>> {};
template <operand E>
struct band_type<E> : std::type_identity<solvable_t<value_t<E>>> {};

}  // namespace detail::solvers

namespace linalg {

/// Solves `below[k] x[k - 1] + diagonal[k] x[k] + above[k] x[k + 1] = b[k]` along the last axis of
/// the broadcast operands. It neither pivots nor waits, so a zero pivot gives infinities or NaNs.
template <class Below, class Diagonal, class Above, class B>
  requires detail::arguments<Below, Diagonal, Above, B>
[[nodiscard]] auto solve_tridiagonal(const Below& below, const Diagonal& diagonal,
                                     const Above& above, const B& b) {
  using detail::stored_as;
  using detail::solvers::band_type;
  using T = detail::promoted_t<typename band_type<Below>::type, typename band_type<Diagonal>::type,
                               typename band_type<Above>::type, typename band_type<B>::type>;
  constexpr const char* name = "solve_tridiagonal";
  const dims shape = detail::node_over(name, below, diagonal, above, b)->shape;
  if (shape.empty()) throw shape_error("solve_tridiagonal: shape () has no axis to solve along");
  return detail::solvers::tridiagonal_solution<T>(name, shape, stored_as<T>(name, below),
                                                  stored_as<T>(name, diagonal),
                                                  stored_as<T>(name, above), stored_as<T>(name, b));
}

}  // namespace linalg
}  // namespace GPUARRAY_NAMESPACE
