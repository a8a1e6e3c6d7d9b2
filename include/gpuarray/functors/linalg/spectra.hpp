#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/functors/linalg/flaws.hpp>
#include <gpuarray/functors/linalg/numbers.hpp>

// Before and after the iterations that find eigenvalues and singular values.
namespace GPUARRAY_NAMESPACE::detail::solvers {

/// For each matrix of a stack, the power of two that brings its largest part near 1.
template <class T>
struct matrix_scales {
  using real = real_t<T>;
  /// The bias makes every stored exponent positive, so that 0 can stand for a matrix of zeros.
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

/// Writes the library's results as complex numbers. Without vectors it is called for one row.
template <class T, class Complex>
struct unpack_eigenpairs {
  matrices<T> packed_values;
  matrices<T> packed_vectors;
  matrices<Complex> values;
  matrices<Complex> vectors;

  GPUARRAY_DEVICE void operator()(std::int64_t k, std::int64_t i, std::int64_t j) const {
    if constexpr (is_complex<T>) {
      if (i == 0) values(k, j) = packed_values(k, j);
      if (vectors.first != nullptr) vectors(k, i, j) = packed_vectors(k, i, j);
    } else {
      const T imaginary = packed_values(k, values.rows + j);
      if (i == 0) values(k, j) = Complex(packed_values(k, j), imaginary);
      if (vectors.first == nullptr) return;
      // Of a conjugate pair, the value with the positive imaginary part comes first.
      const T own = packed_vectors(k, i, j);
      vectors(k, i, j) = imaginary > 0   ? Complex(own, packed_vectors(k, i, j + 1))
                         : imaginary < 0 ? Complex(packed_vectors(k, i, j - 1), -own)
                                         : Complex(own, 0);
    }
  }
};

template <class Real>
struct significance {
  matrices<Real> values;
  double absolute;
  double relative;

  GPUARRAY_DEVICE bool operator()(std::int64_t k, std::int64_t i) const {
    return values(k, i) > absolute + relative * values(k, 0);
  }
};

template <class Real>
struct count_significant {
  significance<Real> counts;
  std::int64_t* ranks;

  GPUARRAY_DEVICE void operator()(std::int64_t k) const {
    std::int64_t rank = 0;
    while (rank < counts.values.rows && counts(k, rank)) ++rank;
    ranks[k] = rank;
  }
};

/// Conjugates singular vectors, which are rows, and drops those that do not count.
template <class T>
struct invert_vectors {
  matrices<T> vectors;
  significance<real_t<T>> counts;
  bool divides;  ///< by the singular value

  GPUARRAY_DEVICE void operator()(std::int64_t k, std::int64_t i, std::int64_t j) const {
    T& entry = vectors(k, i, j);
    entry = counts(k, i) ? over(conjugate(entry), divides ? counts.values(k, i) : real_t<T>{1})
                         : from_parts<T>(0);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
