#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include <gpuarray/functors/linalg/flaws.hpp>
#include <gpuarray/functors/linalg/numbers.hpp>

// Checking and completing a library's LU, Cholesky and QR factors.
namespace GPUARRAY_NAMESPACE::detail::solvers {

template <class T>
struct mark_nans {
  matrices<T> a;
  std::int64_t* marks;

  GPUARRAY_DEVICE void operator()(std::int64_t k, std::int64_t i, std::int64_t j) const {
    if (has_nan(a(k, i, j))) backend::atomic_max(marks + k, 1);
  }
};

/// Counts the library's swaps from 0. cuSOLVER can lose a NaN, so this puts it on the diagonal.
template <class T>
struct finish_lu {
  matrices<T> factors;
  matrices<std::int32_t> pivots;
  const void* swaps;
  bool swaps_are_wide;
  const std::int64_t* had_nan;

  GPUARRAY_DEVICE void operator()(std::int64_t position) const {
    const std::int64_t k = position / pivots.rows;
    const std::int64_t i = position % pivots.rows;
    const std::int64_t swap = swaps_are_wide ? static_cast<const std::int64_t*>(swaps)[position]
                                             : static_cast<const std::int32_t*>(swaps)[position];
    // A search among NaNs may find no row at all.
    pivots(k, i) = small(swap > i && swap <= factors.rows ? swap - 1 : i);
    if (had_nan[k] != 0) factors(k, i, i) = from_parts<T>(not_a_number<real_t<T>>);
  }
};

/// Checks row `i` of the factors, and finds which row of the right side the pivots bring there.
template <class T>
struct inspect_row {
  matrices<T> factor;
  matrices<std::int32_t> pivots;
  matrices<std::int32_t> sources;
  flaw_report report;

  GPUARRAY_DEVICE void operator()(std::int64_t position) const {
    const std::int64_t k = position / factor.rows;
    const int i = small(position % factor.rows);
    if (is_zero(factor(k, i, i))) report(k, flaw::singular);
    if (pivots.first == nullptr) return;
    if (!is_row(pivots(k, i))) report(k, flaw::bad_pivot);
    // Undoing the swaps for each row by itself is more work, but none of it waits for other rows.
    int source = i;
    for (int c = small(factor.rows) - 1; c >= 0; --c) {
      const int other = pivots(k, c);
      source = source == c ? other : source == other ? c : source;
    }
    sources(k, i) = is_row(source) ? source : i;
  }

  [[nodiscard]] GPUARRAY_DEVICE bool is_row(int i) const { return i >= 0 && i < factor.rows; }
};

/// Multiplies a diagonal with its exponent kept apart, so that no partial product overflows.
template <class T>
struct multiply_pivots {
  using real = real_t<T>;

  matrices<T> factors;
  matrices<std::int32_t> pivots;
  T* values;         ///< the determinants, or beside `logarithms` their signs
  real* logarithms;  ///< or null

  GPUARRAY_DEVICE void operator()(std::int64_t k) const {
    int exponent = 0;
    const auto normalised = [&](T x) {
      exponent += exponent_of(larger_part(x));
      return times(x, scale_for(larger_part(x)));
    };
    T product = from_parts<T>(1);
    // What a library leaves after a pivot of 0 need not be finite.
    for (std::int64_t i = 0; i < factors.rows && !is_zero(product); ++i) {
      const T next = normalised(times(factors(k, i, i), pivots(k, i) == i ? real{1} : real{-1}));
      product = is_zero(next) ? from_parts<T>(0) : normalised(product * next);
    }
    if (logarithms == nullptr) {
      values[k] = from_parts<T>(std::ldexp(real_part(product), exponent),
                                std::ldexp(imaginary_part(product), exponent));
      return;
    }
    const real size = modulus(product);
    const bool is_real_infinity = !is_complex<T> && size == highest<real>;
    values[k] = is_real_infinity ? from_parts<T>(std::copysign(real{1}, real_part(product)))
                                 : over(product, size == 0 ? real{1} : size);
    logarithms[k] =
        static_cast<real>(std::log(static_cast<double>(size)) + exponent * std::numbers::ln2);
  }
};

/// Clears the upper triangle, and finds the NaNs that some libraries let pass.
template <class T>
struct finish_cholesky {
  matrices<T> lower;
  flaw_report report;

  GPUARRAY_DEVICE void operator()(std::int64_t k, std::int64_t i, std::int64_t j) const {
    if (i < j) lower(k, i, j) = from_parts<T>(0);
    if (i != j) return;
    const real_t<T> root = real_part(lower(k, i, i));
    lower(k, i, i) = from_parts<T>(root);
    if (!(root > 0)) report(k, flaw::indefinite);
  }
};

/// cuSOLVER's norm of a column can miss a NaN, and then leaves it below the diagonal.
template <class T>
struct spread_nans {
  matrices<T> factors;
  matrices<T> tau;

  GPUARRAY_DEVICE void operator()(std::int64_t k, std::int64_t i, std::int64_t j) const {
    if (i <= j || !has_nan(factors(k, i, j))) return;
    factors(k, j, j) = tau(k, j) = from_parts<T>(not_a_number<real_t<T>>);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
