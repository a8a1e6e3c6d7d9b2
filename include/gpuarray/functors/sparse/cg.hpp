#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/types/element.hpp>

// The part of `cg` that runs on scalars, which stay on the device.
namespace GPUARRAY_NAMESPACE::detail::csr {

/// The scalars of conjugate gradients, which are real for a Hermitian matrix.
enum cg_scalar : std::uint8_t { squares, rho, last_rho, curvature, alpha, beta, cg_scalar_count };

/// Decides on a step. Once the goal is met or the method breaks down, every later step has an
/// `alpha` of 0 and changes nothing, so the host need not look each time.
template <class Real>
struct choose_step {
  Real* scalars;
  std::int64_t* steps;
  std::int64_t step;
  Real least_squares;
  cg_scalar numerator;

  GPUARRAY_DEVICE void operator()(std::int64_t /*only*/) const {
    const Real length = scalars[numerator] / scalars[curvature];
    const bool goes_on = *steps == step && scalars[squares] > least_squares && length != 0 &&
                         std::fabs(length) < highest<Real>;
    scalars[alpha] = goes_on ? length : 0;
    scalars[last_rho] = scalars[numerator];
    if (goes_on) ++*steps;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::csr
