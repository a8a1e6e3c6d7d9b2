#pragma once

#include <cstdint>

#include <gpuarray/functors/linalg/spectra.hpp>
#include <gpuarray/ops/linalg/routes.hpp>

// What a library's iterations for eigenvalues and singular values must be kept from. Given a NaN,
// some would never end, and some end the program. And cuSOLVER squares elements without scaling
// them, so that `float`s near 1e-22, whether given or made on the way, spoil its results.
namespace GPUARRAY_NAMESPACE::detail::solvers {

/// `run_solver` for an iteration on the flat stack `a`.
template <class T>
void run_iteration(const char* name, const region& a, const failures& failed, const use_list& uses,
                   solver_call run) {
  for_each_entry(name, a, {reading(a), failed.written()},
                 inspect_entry<stored_t<T>>{matrices_in<T>(a), {}, failed.report()});
  failed.check();
  if (const auto first = run_solver(name, a, uses, run)) failed.raise(*first, flaw::unconverged);
}

/// The same, where real `values` grow in step with `a`, and small changes to it move them little.
/// `shift` is added to the normalised diagonal, and taken from the values.
template <class T>
void run_normalised(const char* name, const region& a, const region& values, real_t<T> shift,
                    const failures& failed, const use_list& uses, solver_call run) {
  using cell = stored_t<T>;
  const region exponents = allocate(name, a.shape[0], sizeof(std::int64_t));
  const matrix_scales<cell> scales{first_element<std::int64_t>(exponents)};
  zero_fresh(exponents);
  for_each_entry(name, a, {reading(a), writing(exponents), failed.written()},
                 inspect_entry<cell>{matrices_in<T>(a), scales, failed.report()});
  for_each_entry(name, a, {writing(a), reading(exponents)},
                 normalise_entry<cell>{matrices_in<T>(a), scales, shift});
  failed.check();
  if (const auto first = run_solver(name, a, uses, run)) failed.raise(*first, flaw::unconverged);
  for_each_entry(name, values, {writing(values), reading(exponents)},
                 restore_value<cell>{matrices_in<real_t<T>>(values), scales, shift});
}

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
