#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/ops/linalg/routes.hpp>

// What a library's iterations for eigenvalues and singular values must be kept from. Given a NaN,
// some would never end, and some end the program. And cuSOLVER squares elements without scaling
// them, so that `float`s near 1e-22, whether given or made on the way, spoil its results.
namespace GPUARRAY_NAMESPACE::detail::solvers {

/// For each matrix of a stack, the power of two that brings its largest part near 1.
template <class T>
struct matrix_scales {
  using real = real_t<T>;
  /// It makes every stored exponent positive, and leaves 0 for a matrix of zeros.
  static constexpr int bias = safe_exponent<real> + 1;

  std::int64_t* exponents;

  GPUARRAY_DEVICE void include(std::int64_t k, T element) const {
    const std::int64_t own = is_zero(element) ? 0 : exponent_of(larger_part(element)) + bias;
    // The read may be stale, which only costs an atomic that changes nothing.
    if (own > exponents[k]) backend::atomic_max(exponents + k, own);
  }

  GPUARRAY_DEVICE real operator[](std::int64_t k) const {
    return exponents[k] == 0 ? 1 : std::ldexp(real{1}, bias - static_cast<int>(exponents[k]));
  }
};

template <class T>
struct inspect_entry {
  matrices<T> a;
  matrix_scales<T> scales;  ///< may be null
  flaw_report report;

  GPUARRAY_DEVICE void operator()(std::int64_t k, std::int64_t i, std::int64_t j) const {
    if (!is_finite(a(k, i, j))) return report(k, flaw::not_finite);
    if (scales.exponents != nullptr) scales.include(k, a(k, i, j));
  }
};

/// Dropping an element below the square of epsilon changes far less than rounding does.
template <class T>
struct normalise_entry {
  matrices<T> a;
  matrix_scales<T> scales;
  real_t<T> shift;

  GPUARRAY_DEVICE void operator()(std::int64_t k, std::int64_t i, std::int64_t j) const {
    const T scaled = times(a(k, i, j), scales[k]);
    const bool is_negligible = larger_part(scaled) < epsilon_of<T> * epsilon_of<T>;
    a(k, i, j) = i == j ? scaled + from_parts<T>(shift) : is_negligible ? from_parts<T>(0) : scaled;
  }
};

template <class T>
struct restore_value {
  matrices<real_t<T>> values;
  matrix_scales<T> scales;
  real_t<T> shift;

  GPUARRAY_DEVICE void operator()(std::int64_t k, std::int64_t i, std::int64_t /*only*/) const {
    values(k, i) = (values(k, i) - shift) / scales[k];
  }
};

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
