#pragma once

#include <cstdint>

#include <gpuarray/functors/typed.hpp>
#include <gpuarray/types/complex.hpp>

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

/// Copies and scales half a spectrum, or some planes of it onto themselves. In the planes that hold
/// pairs of opposite frequencies, it keeps only their Hermitian part.
template <class Real>
struct averaging_opposites {
  struct axis {
    std::int64_t extent;
    std::int64_t from_stride;
    std::int64_t to_stride;
  };

  const Real* from;
  Real* to;
  fft_scaling<device_complex<Real>> scaling;
  int rank;
  unsigned reflected_axes;
  int halved;
  std::int64_t last_plane;  ///< beside the first; or else 0
  axis axes[max_rank];

  GPUARRAY_DEVICE void operator()(std::int64_t position) const {
    const Real* given[2] = {from, from};
    Real* results[2] = {to, to};
    bool is_paired = true;
    for (int at = rank - 1; at >= 0; --at) {
      const auto [extent, from_stride, to_stride] = axes[at];
      const std::int64_t k = position % extent;
      const std::int64_t places[2] = {k,
                                      k > 0 && (reflected_axes >> at & 1U) != 0 ? extent - k : k};
      for (int side = 0; side < 2; ++side) {
        given[side] += 2 * from_stride * places[side];
        results[side] += 2 * to_stride * places[side];
      }
      if (at == halved) is_paired = k == 0 || k == last_plane;
      position /= extent;
    }
    if (!is_paired) return put(results[0], scaled(given[0]));
    if (results[0] == results[1]) return put(results[0], {scaled(given[0]).real(), 0});
    if (results[0] > results[1]) return;  // one task takes both
    const complex own = scaled(given[0]);
    const complex opposite = scaled(given[1]);
    const complex mean{own.real() / 2 + opposite.real() / 2, own.imag() / 2 - opposite.imag() / 2};
    put(results[0], mean);
    put(results[1], {mean.real(), -mean.imag()});
  }

 private:
  using complex = device_complex<Real>;

  GPUARRAY_DEVICE complex scaled(const Real* parts) const { return scaling({parts[0], parts[1]}); }

  GPUARRAY_DEVICE static void put(Real* parts, complex value) {
    parts[0] = value.real();
    parts[1] = value.imag();
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
