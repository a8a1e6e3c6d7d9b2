#pragma once

#include <cstdint>

#include <gpuarray/functors/fft.hpp>
#include <gpuarray/ops/fft/scaled_copy.hpp>
#include <gpuarray/plan/fft_route.hpp>

// The spectrum of a real signal is Hermitian: at the opposite frequency it has the conjugate.
namespace GPUARRAY_NAMESPACE::detail {

/// `to` is the conjugate of `from`, reflected along each of `axes` about its first element.
template <class Complex>
void copy_reflected(const char* name, const region& to, const region& from, axis_set axes) {
  if (axes.bits == 0) return copy_scaled<Complex>(name, to, from, {1, true});
  const int axis = __builtin_ctz(axes.bits);
  const axis_set others{axes.bits & ~(1U << axis)};
  const std::int64_t rest = to.shape[axis] - 1;
  region reversed = slice_along(from, axis, rest, rest);
  reversed.strides[axis] *= -1;
  copy_reflected<Complex>(name, slice_along(to, axis, 0, 1), slice_along(from, axis, 0, 1), others);
  copy_reflected<Complex>(name, slice_along(to, axis, 1, rest), reversed, others);
}

/// Fills in the negative frequencies along the halved axis from the others.
template <class Complex>
void complete_spectrum(const char* name, const fft_job& job, const region& spectrum) {
  const std::int64_t length = job.lengths[job.halved];
  const std::int64_t missing = (length - 1) / 2;
  if (missing == 0) return;
  region known = slice_along(spectrum, job.halved, missing, missing);
  known.strides[job.halved] *= -1;
  copy_reflected<Complex>(name, slice_along(spectrum, job.halved, length - missing, missing), known,
                          {job.axes.bits & ~(1U << job.halved)});
}

/// Half a spectrum still holds pairs of opposites: at frequency 0 of the halved axis, and at the
/// highest if its length is even. NumPy reads only their Hermitian part, but cuFFT's result is
/// undefined unless the rest is zero, so this zeroes it.
/// It copies `from`, which is `to` or lies apart from it.
template <class Real>
void make_hermitian(const char* name, const fft_job& job, region to, region from,
                    fft_factor factor = {}) {
  const std::int64_t length = job.lengths[job.halved];
  std::int64_t last_plane = length % 2 == 0 ? length / 2 : 0;
  if (from.data() == to.data()) {  // Only those planes change.
    to.strides[job.halved] *= last_plane;
    last_plane = min_of<std::int64_t>(last_plane, 1);
    to.shape[job.halved] = 1 + last_plane;
    from = to;
  }
  averaging_opposites<Real> task{first_element<Real>(from),
                                 first_element<Real>(to),
                                 fft_scaling<device_complex<Real>>(factor),
                                 to.rank(),
                                 job.axes.bits & ~(1U << job.halved),
                                 job.halved,
                                 last_plane,
                                 {}};
  for (int axis = 0; axis < to.rank(); ++axis) {
    task.axes[axis] = {to.shape[axis], from.strides[axis], to.strides[axis]};
  }
  for_each_position(name, to.shape, {writing(to), reading(from)}, task);
}

}  // namespace GPUARRAY_NAMESPACE::detail
