#pragma once

#include <cstdint>

#include <gpuarray/functors/typed.hpp>

// What a transform needs beside the library: frequencies, scaling and symmetry.
namespace GPUARRAY_NAMESPACE::detail {

template <class T>
struct frequency {
  static constexpr const char* name = "fftfreq";
  static constexpr bool pure = true;
  template <class Index>
  using signature = types<T, Index>;

  std::int64_t length;
  std::int64_t first_negative;
  double step;

  GPUARRAY_DEVICE T operator()(std::int64_t i) const {
    return convert<T>(static_cast<double>(i < first_negative ? i : i - length) * step);
  }
};

struct fft_factor {
  double scale = 1;
  bool conjugates = false;
};

template <class T>
struct fft_scaling {
  static constexpr const char* name = "scale";
  static constexpr bool pure = true;
  static constexpr bool cheap = true;
  template <class From>
  using signature = types<T, T>;

  real_t<T> of_real;
  real_t<T> of_imag;

  explicit fft_scaling(fft_factor factor)
      : of_real(static_cast<real_t<T>>(factor.scale)),
        of_imag(factor.conjugates ? -of_real : of_real) {}

  GPUARRAY_DEVICE stored_t<T> operator()(stored_t<T> value) const {
    if constexpr (is_complex<T>) {
      return {value.real() * of_real, value.imag() * of_imag};
    } else {
      return value * of_real;
    }
  }
};

/// Gives an element and the one at the opposite frequency their Hermitian part.
template <class Real>
struct averaging_opposites {
  Real* parts;
  int rank;
  unsigned reflected_axes;
  std::int64_t extents[max_rank];
  std::int64_t strides[max_rank];

  GPUARRAY_DEVICE void operator()(std::int64_t position) const {
    Real* own = parts;
    Real* opposite = parts;
    for (int axis = rank - 1; axis >= 0; --axis) {
      const std::int64_t k = position % extents[axis];
      const bool is_reflected = k > 0 && (reflected_axes >> axis & 1U) != 0;
      own += 2 * strides[axis] * k;
      opposite += 2 * strides[axis] * (is_reflected ? extents[axis] - k : k);
      position /= extents[axis];
    }
    if (own == opposite) own[1] = 0;
    if (own >= opposite) return;
    opposite[0] = own[0] = own[0] / 2 + opposite[0] / 2;
    own[1] = own[1] / 2 - opposite[1] / 2;
    opposite[1] = -own[1];
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
