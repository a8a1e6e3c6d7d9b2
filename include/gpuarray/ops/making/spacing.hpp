#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/array/creation.hpp>
#include <gpuarray/array/expr/complex_parts.hpp>
#include <gpuarray/functors/sequences.hpp>

// Values that are evenly spaced in their logarithm.
namespace GPUARRAY_NAMESPACE {

/// Along the straight line between two complex numbers.
template <int Unused = 0, detail::scalar Start, detail::scalar Stop>
  requires(detail::is_complex<Start> || detail::is_complex<Stop>)
[[nodiscard]] auto linspace(Start start, Stop stop, std::int64_t count = 50) {
  using namespace detail;
  const auto from = convert<complex128>(start);
  const auto to = convert<complex128>(stop);
  const auto along_real = even_steps<double>("linspace", from.real(), to.real(), count);
  const auto along_imag = even_steps<double>("linspace", from.imag(), to.imag(), count);
  device_array<promoted_t<weak<Start>, weak<Stop>>> result(uninitialized{"linspace"}, count);
  gpuarray::tie(gpuarray::real(result), gpuarray::imag(result))
      .assign(detail::apply(along_real, positions(count)),
              detail::apply(along_imag, positions(count)));
  return result;
}

struct logspace_options {
  double base = 10;
};

namespace since_0_2 {

/// The base to the powers `linspace(start, stop, count)`. Integer types truncate.
template <element T>
[[nodiscard]] device_array<T> logspace(double start, double stop, std::int64_t count = 50,
                                       logspace_options options = {}) {
  using namespace detail;
  const powers<T> rule{even_steps<double>("logspace", start, stop, count), options.base};
  return filled<T>("logspace", count, detail::apply(rule, positions(count)));
}

/// `count` values with one ratio between neighbours, and both ends exact.
template <element T>
[[nodiscard]] device_array<T> geomspace(double start, double stop, std::int64_t count = 50) {
  using namespace detail;
  if (start == 0 || stop == 0) {
    throw value_error(message("geomspace: no ratio leads from ", start, " to ", stop));
  }
  const double sign = std::copysign(1.0, start);
  const auto exponents =
      even_steps<double>("geomspace", std::log10(sign * start), std::log10(sign * stop), count);
  const powers_between<T> rule{{exponents, 10}, start, stop};
  return filled<T>("geomspace", count, detail::apply(rule, positions(count)));
}

// These deduce the type, as `linspace` does.

template <int Unused = 0, detail::scalar Start, detail::scalar Stop>
[[nodiscard]] auto logspace(Start start, Stop stop, std::int64_t count = 50,
                            logspace_options options = {}) {
  return since_0_2::logspace<detail::deduced_t<double, Start, Stop>>(start, stop, count, options);
}

template <int Unused = 0, detail::scalar Start, detail::scalar Stop>
[[nodiscard]] auto geomspace(Start start, Stop stop, std::int64_t count = 50) {
  return since_0_2::geomspace<detail::deduced_t<double, Start, Stop>>(start, stop, count);
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
