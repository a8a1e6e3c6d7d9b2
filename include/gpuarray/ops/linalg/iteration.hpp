#pragma once

#include <cstdint>

#include <gpuarray/functors/linalg/spectra.hpp>
#include <gpuarray/ops/linalg/routes.hpp>

// Guards the libraries' iterations for eigenvalues and singular values. Given a NaN, some never end
// and some end the program. cuSOLVER also squares elements without scaling them, so `float`s near
// 1e-22 spoil its results, whether they are given or arise on the way.
namespace GPUARRAY_NAMESPACE::detail::solvers {

/// Throws if `inspect_entry` has reported to `failed`. Otherwise it runs the iteration on the flat
/// stack `a`, and throws unless that converges.
inline void run_iteration(const char* name, const region& a, const failures& failed,
                          const use_list& uses, solver_call run) {
  failed.check();
  if (const auto first = run_solver(name, a, uses, run)) failed.raise(*first, flaw::unconverged);
}

/// Inspects and scales `a`, runs the iteration, and scales the real `values` back. They must be
/// proportional to `a`, and insensitive to small changes in it.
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
  run_iteration(name, a, failed, uses, run);
  for_each_entry(name, values, {writing(values), reading(exponents)},
                 restore_value<cell>{matrices_in<real_t<T>>(values), scales, shift});
}

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
